import pytest
import totals

from rtwin import check, r


@pytest.fixture(scope="module")
def in_r():
    return r.script("totals.R")


@pytest.mark.parametrize("name", ["bands", "regions", "sales"])
def test_result(in_r, name):
    check(in_r[name], getattr(totals, name))
