import pickle
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from rtwin import r
from rtwin.strategies import as_code, frames, model_data, vectors
from rtwin.strategies.columns import KINDS
from rtwin.strategies.responses import RESPONSES

# Only the check on speed is off, which a busy machine would trip.
QUICK = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
EVERY_KIND = {kind: kind for kind in KINDS}
TRAPS = {
    "missing": lambda d: d.isna().any(axis=None),
    "length one": lambda d: len(d) == 1,
    "ties": lambda d: 1 < d.x.nunique() < d.x.count(),
    "constant": lambda d: len(d) > 4 and d.x.nunique() == 1,
    "unused level": lambda d: len(d) > 4 and d.g.nunique() < len(d.g.cat.categories),
    "mixed case": lambda d: {"a", "B"} <= set(d.g),
    "large": lambda d: d.x.abs().max() > 1e9,
    "small": lambda d: 0 < d.x.abs().max() < 1e-5,
    "offset": lambda d: d.x.min() > 1e5 * d.x.std() > 0,
}


def pasted(value):
    return eval(as_code(value), {"pd": pd})


@pytest.mark.parametrize("trap", TRAPS)
def test_frames_carry_each_trap(trap):
    found = find(frames(), TRAPS[trap], settings=settings(QUICK, max_examples=3000, phases=[Phase.generate]))
    assert TRAPS[trap](found)


@QUICK
@given(frames(EVERY_KIND, missing=False, constant=False, wide=False, unused_levels=False, max_rows=6))
def test_traps_can_be_switched_off(d):
    assert 2 <= len(d) <= 6
    assert d.notna().all(axis=None)
    assert (d.nunique() > 1).all()
    assert set(d.factor) == set(d.factor.cat.categories)
    assert d[["numeric", "integer"]].abs().max(axis=None) <= 1000


@QUICK
@given(frames({**EVERY_KIND, "own": st.floats()}, min_rows=0), st.sampled_from(KINDS).flatmap(vectors))
def test_the_printed_code_builds_the_very_value(d, x):
    for frame in d, d[::-2]:
        pd.testing.assert_frame_equal(pasted(frame), frame, check_exact=True)
    for series in x, x[::-2].rename("x"):
        pd.testing.assert_series_equal(pasted(series), series, check_exact=True)
    assert type(pickle.loads(pickle.dumps(d))) is type(d) is pd.DataFrame


@settings(QUICK, max_examples=8)
@pytest.mark.parametrize("response", RESPONSES)
@given(data=st.data())
def test_r_can_fit_all_model_data(response, data):
    d = data.draw(model_data({kind: kind for kind in KINDS}, response))
    assert d.dropna().y.nunique() > 1
    assert r("lm(as.numeric(y) ~ ., d)$df.residual", d=d) > 0


def test_the_response_depends_on_the_predictors():
    strategy = model_data({"x": "numeric"}, min_rows=50, missing=False, constant=False)
    search = settings(QUICK, phases=[Phase.generate], max_examples=2000)
    d = find(strategy, lambda d: d.x.nunique() > 20 and abs(d.x.rank().corr(d.y)) > 0.5, settings=search)
    assert np.isfinite(d.y).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_an_example_shrinks_to_what_matters(seed):
    shrinking = settings(QUICK, phases=[Phase.generate, Phase.shrink])
    d = find(frames(), lambda d: d.x.isna().any() and len(d) > 1, settings=shrinking, random=Random(seed))
    assert sorted(d.x.fillna(9)) == [0, 9]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (vectors("float"), "one of numeric"),
        (frames(["x"]), "each column's kind"),
        (frames(min_rows=5, max_rows=2), "At least 5 rows"),
        (model_data(max_rows=4), "rows are needed"),
        (model_data(response="time"), "not a kind of response"),
        (model_data({"y": "numeric"}), "name of the response"),
    ],
)
def test_a_bad_argument_is_named(strategy, message):
    with pytest.raises(InvalidArgument, match=message):
        find(strategy, lambda _: True, settings=QUICK)


@pytest.mark.slow
def test_the_documented_example_finds_the_missing_value(tmp_path):
    page = (Path(__file__).parents[2] / "docs/generated-inputs.md").read_text("utf-8")
    code = re.findall(r"```py\n(.*?)```", page, re.DOTALL)[0]
    (tmp_path / "test_port.py").write_text(code, "utf-8")
    command = [sys.executable, "-m", "pytest", "--hypothesis-seed=1", "--tb=short", "-p", "no:cacheprovider"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed" in said

    # What it prints fails again when pasted, is small, and passes without its missing values.
    printed = "\n".join(line[4:] for line in said.splitlines() if line.startswith("E   "))
    call = re.search(r"test_centred\(\n(.*?)\n\)", printed, re.DOTALL)[1]
    names = {"pd": pd}
    exec(code, names)
    d = eval(f"dict({call}\n)", names)["d"]
    assert len(d) <= 3
    test = names["test_centred"].hypothesis.inner_test
    with pytest.raises(AssertionError, match="DIFFERS"):
        test(d)
    test(d.fillna({"x": 1.0}).dropna())
