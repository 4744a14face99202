import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, reject, settings
from hypothesis import strategies as st

DEFINED = runpy.run_path(str(Path(__file__).with_name("properties.py")))
PROPERTIES = DEFINED["PROPERTIES"]
EXAMPLES = 15


@pytest.mark.parametrize("name", PROPERTIES)
@pytest.mark.slow
def test_r_and_rtwin_agree_on_generated_inputs(name):
    held, set_aside = [], []

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # Shrinking a tree's data through R takes minutes.
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.filter_too_much],
    )
    @given(st.fixed_dictionaries(PROPERTIES[name].inputs))
    def holds(inputs):
        try:
            PROPERTIES[name](**inputs)
        except DEFINED["SetAside"] as reason:
            set_aside.append(reason)
            reject()
        held.append(inputs)

    holds()
    # An input that is set aside is no example. About half of the logistic ones are.
    assert len(held) >= EXAMPLES
    assert len(set_aside) <= 4 * EXAMPLES, set_aside
