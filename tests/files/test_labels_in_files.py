"""Row labels and value labels in result files."""

import pandas as pd
import pyreadstat
import pytest

from rtwin import compare, r


@pytest.mark.parametrize(
    ("in_r", "in_python", "flags"),
    [
        ('"","v"\n"1001",1.5\n"1005",2.5\n"1009",3.5\n', ",v\n7,1.5\n70,2.5\n700,3.5\n", "--by-position"),
        ('"","m"\n"c",9\n"a",8.5\n"b",5\n', "g,m\na,8.5\nb,5\nc,9\n", "--key g"),
    ],
    ids=["ids against other ids", "a ranking that the port never sorted"],
)
def test_labels_that_disagree_are_refused_with_a_proposal(diff, in_r, in_python, flags):
    found = diff(in_r, in_python)
    assert not found.passed
    assert [one.flags for one in found.proposals or found.comparison.proposals] == [flags]


def test_value_labels(diff, tmp_path):
    made = r(
        """
        sex <- haven::labelled(c(1, 2, 2), c(male = 1, female = 2))
        saveRDS(data.frame(sex), file <- tempfile())
        list(sex = sex, file = readBin(file, "raw", 1e4))
        """
    )
    assert compare(made["sex"], pd.Categorical(["male", "female", "female"])).agrees
    assert compare(made["sex"], [1, 2, 2]).agrees
    (tmp_path / "o.rds").write_bytes(made["file"])
    for labels, agrees in ({1: "male", 2: "female"}, True), ({1: "female", 2: "male"}, False):
        frame = pd.DataFrame({"sex": [1, 2, 2]})
        pyreadstat.write_sav(frame, tmp_path / "o.sav", variable_value_labels={"sex": labels})
        assert diff(tmp_path / "o.rds", tmp_path / "o.sav").passed == agrees
