"""Which recording a call finds, and what is said when it finds none."""

import numpy as np
import pandas as pd
import pytest

from rtwin import RtwinError, dataset, r, settings
from rtwin.bridge import recordings
from rtwin.bridge.recordings import keys


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: r("mean(x) + 2", x=[0.1, 731.0]),
            r"the code has changed\n +- mean\(x\) \+ 1\n +\+ mean\(x\) \+ 2",
        ),
        (lambda: r("1+mean(x,trim=0)", x=[0.1, 731.0]), "the code has changed"),
        (lambda: r("mean(x) + 1", x=[0.2, 731.0]), "the input x has changed"),
        (
            lambda: r("mean(x) + 1", x=[np.nextafter(0.1, 1), 731.0]),
            "only past the sixth digit\n.*the last bit",
        ),
        (lambda: r("mean(x) + 1", x=[0.1, 731.0], y=1), "the input y is new"),
        (lambda: r.options(collation="C")("mean(x) + 1", x=[0.1, 731.0]), "collation was en_US, and is C"),
        (lambda: dataset("iris"), "no recording of iris in fixtures/recordings.\nRecord it"),
    ],
)
def test_a_missing_recording_says_what_changed(record, call, message, stored):
    record(r, "mean(x) + 1", x=[0.1, 731.0])
    with pytest.raises(RtwinError, match=message) as raised:
        call()
    assert "--rtwin-mode=record" in str(raised.value)
    assert "731" not in str(raised.value).replace(next(iter(stored())), "")


def test_inputs_count_by_value_and_limits_do_not_count(record):
    frame = pd.DataFrame({"n": [1, 2], "s": ["a", None], "x": [0.5, np.nan]})
    record(r, "nrow(d) + k", d=frame, k=1)
    other_dtypes = frame.convert_dtypes(dtype_backend="pyarrow")
    assert r.options(timeout=5, fork=False)("nrow(d) + k", k=np.int8(1), d=other_dtypes) == 3


def test_until_and_skip_are_part_of_the_key(project, record):
    project.write("a.Rmd", "```{r a}\nx <- 1\n```\n```{r b}\nx <- 2\n```")
    assert [record(r.script, "a.Rmd", until=label)["x"] for label in "ab"] == [1, 2]
    assert [r.script("a.Rmd", until=label)["x"] for label in "ab"] == [1, 2]
    with pytest.raises(RtwinError, match="skip was not given"):
        r.script("a.Rmd", until="b", skip=["b"])


def test_a_recording_under_another_calls_name_is_refused(record):
    record(r, "1")
    record(r, "2")
    first, second = recordings.files(settings.current())
    first.write_bytes(second.read_bytes())
    with pytest.raises(RtwinError, match="holds another call"):
        r("1") + r("2")


def test_a_recording_whose_key_lacks_paths_replays_under_those_paths_alone(project, record, monkeypatch):
    """Earlier releases left the setting out of the key."""
    project.write("a.R", 'x <- readLines("C:/old/x.txt")')
    for folder in "one", "two":
        project.write(f"{folder}/x.txt", f"{folder}\n")
    one, two = (r.options(paths={"C:/old": folder}) for folder in ("one", "two"))
    identity = keys.identity
    with monkeypatch.context() as patch:
        patch.setattr(keys, "identity", lambda request: keys.without_paths(identity(request)))
        record(one.script, "a.R")
    assert one.script("a.R")["x"] == "one"
    with pytest.raises(RtwinError, match="the setting paths has changed"):
        two.script("a.R")
