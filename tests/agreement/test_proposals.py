"""A proposal is checked, says what it overlooks, and can be pasted."""

import numpy as np
import pandas as pd
import pytest

from rtwin import RtwinError, compare
from rtwin.diagnose.comparing import compare_and_diagnose
from rtwin.results.describe import describe
from rtwin.strict import compare_strictly

D = pd.DataFrame({"parcel": [4, 9, 2, 7], "zone": list("aabb"), "kg": [1.5, 1.5, 3.5, 0.25]})
BACKWARDS = D[::-1].reset_index(drop=True)
LONG = pd.DataFrame({"zone": list("aabb"), "year": [1, 2, 1, 2], "kg": [1.5, 2.5, 3.5, 0.25]})
AXES = np.array([[0.6, -0.8], [0.8, 0.6], [0.1, 0.3]])
MEANS = pd.Series({"North": 1.5, "South": 2.5})


def proposals(in_r, in_python, **options):
    try:
        found = compare_and_diagnose(in_r, in_python, **options)
    except RtwinError as error:
        return error.proposals
    assert not found.agrees
    return found.proposals


@pytest.mark.parametrize(
    ("in_r", "in_python", "keywords", "flags"),
    [
        (D, BACKWARDS, 'key="parcel"', "--key parcel"),
        (LONG, LONG[::-1], 'key=["zone", "year"]', "--key zone --key year"),
        ({"d": D, "n": 4}, {"d": BACKWARDS, "n": 4}, 'key={"d": "parcel"}', "--key d:parcel"),
        ([D] * 9, [BACKWARDS] * 9, 'key="parcel"', "--key parcel"),
        (D[["kg"]], BACKWARDS[["kg"]], 'up_to="order"', "--up-to order"),
        (D.set_axis(list("wxyz")), D.set_axis(list("wxyz"))[::-1], 'up_to="order"', "--up-to order"),
        (["a", "b"], {"b", "a"}, 'up_to="order"', "--up-to order"),
        (
            D,
            D.rename(columns={"kg": "net weight"}),
            'rename={"kg": "net weight"}',
            "--rename 'kg=net weight'",
        ),
        (
            {"a": 1.5, "b": 2.5},
            {"y": 2.5, "x": 1.5},
            'rename={"a": "x", "b": "y"}',
            "--rename a=x --rename b=y",
        ),
        (MEANS[:1], MEANS[:1].rename(str.lower), 'rename={"North": "north"}', "--rename North=north"),
        (D, BACKWARDS.rename(columns={"parcel": "id"}), 'rename={"parcel": "id"}, key="parcel"', None),
        (
            D.set_index("parcel").rename_axis(None).rename(str),
            D[["zone", "kg", "parcel"]],
            'key="parcel"',
            None,
        ),
        (D.set_axis([3, 5, 7, 9]), D.set_axis([1, 2, 4, 8]), "by_position=True", "--by-position"),
        ([0.5, 1e-17], [0.5, 0.0], "atol=1e-15", "--atol 1e-15"),
        (AXES, AXES * [1, -1], 'up_to="sign"', "--up-to sign"),
        (D, D.assign(zone=[1, 1, 0, 0]), 'up_to={"zone": "labels"}', "--up-to zone:labels"),
    ],
)
def test_a_proposal_can_be_pasted(in_r, in_python, keywords, flags):
    (proposal,) = proposals(in_r, in_python)
    assert (proposal.keywords, proposal.agrees) == (keywords, True)
    assert flags in (proposal.flags, None)
    assert compare(in_r, in_python, **eval(f"dict({proposal.keywords})")).agrees


def test_it_is_printed_as_a_keyword_or_as_a_flag():
    found = compare(D, BACKWARDS)
    assert str(found).endswith('With key="parcel" they agree. That ignores the order of the rows.')
    assert describe(found, flags=True).endswith(
        "With --key parcel they agree. That ignores the order of the rows."
    )


def test_it_keeps_the_options_that_were_given():
    in_python = D.rename(columns={"kg": "weight", "zone": "area"})
    (proposal,) = proposals(D, in_python, rename={"zone": "area"})
    assert proposal.keywords == 'rename={"zone": "area", "kg": "weight"}'


def test_a_key_that_shows_a_missing_row_is_proposed_though_they_still_differ():
    found = compare(D, D.drop(index=1).reset_index(drop=True))
    assert [(one.keywords, one.agrees) for one in found.proposals] == [('key="parcel"', False)]
    assert found.differences[0].examples == ("1 row is only in R: parcel=9",)


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        (D, D.assign(kg=D.kg + 1)),
        (D, D.assign(parcel=D.parcel + 1)),
        (D, D.drop(columns="kg").assign(price=[9.5, 8.5, 7.5, 6.25])),
        (MEANS, MEANS.set_axis(["South", "North"])),
        (1.39e-53, 1.55e-53),
        (2.5, -2.5),
    ],
)
def test_a_plain_bug_gets_none(in_r, in_python):
    assert proposals(in_r, in_python) == ()


def test_the_strict_comparison_has_the_same_verdict_and_no_diagnosis():
    found = compare_strictly(D, BACKWARDS)
    assert (found.agrees, found.proposals, found.hints) == (False, (), ())


def factor(values, levels, ordered=False):
    return pd.Series(pd.Categorical(list(values), list(levels), ordered))


def with_attribute(**attributes):
    value = pd.Series([1.5, 2.5])
    value.attrs["r"] = attributes
    return value


TIMES = pd.Series(pd.date_range("2024-01-01", periods=2, tz="UTC"))
BOTH, FUNCTIONS = ("files", "functions"), ("functions",)


@pytest.mark.parametrize(
    ("in_r", "in_python", "counts_for", "keywords"),
    [
        (factor("ab", "ba"), factor("ab", "ab"), BOTH, 'ignore=["levels"]'),
        (factor("ab", "abc").to_frame("g"), factor("ab", "ab").to_frame("g"), BOTH, 'ignore=["g.levels"]'),
        (TIMES.dt.tz_convert("Asia/Tokyo"), TIMES, BOTH, 'ignore=["tzone"]'),
        (TIMES[0].tz_convert("Asia/Tokyo"), TIMES[0], FUNCTIONS, 'ignore=["tzone"]'),
        (TIMES.dt.tz_convert("Etc/UTC"), TIMES, (), None),
        (TIMES, TIMES.dt.tz_localize(None), (), None),
        (factor("ab", "ba"), ["a", "b"], FUNCTIONS, 'ignore=["levels"]'),
        (factor("ab", "ab"), ["a", "b"], (), None),
        (factor("ab", "ab", ordered=True), factor("ab", "ab"), FUNCTIONS, 'ignore=["levels"]'),
        (MEANS, MEANS[::-1], FUNCTIONS, 'up_to="order"'),
        (MEANS, MEANS[::-1].to_dict(), FUNCTIONS, 'up_to="order"'),
        (D, D.iloc[:, ::-1], FUNCTIONS, 'up_to="order"'),
        (with_attribute(se=[0.5]), [1.5, 2.5], FUNCTIONS, 'ignore=["se"]'),
        (with_attribute(se=[0.5]), with_attribute(se=0.7), FUNCTIONS, 'ignore=["se"]'),
        (with_attribute(se=[0.5]), with_attribute(se=0.5), (), None),
    ],
)
def test_what_counts_for_files_and_for_functions(in_r, in_python, counts_for, keywords):
    for profile in ("values", *BOTH):
        found = compare_and_diagnose(in_r, in_python, profile=profile)
        assert found.agrees == (profile not in counts_for), profile
        assert [one.keywords for one in found.proposals] == ([] if found.agrees else [keywords])


def test_other_spellings_and_the_order_of_columns_are_listed_as_data():
    in_python = D.rename(columns={"parcel": "Parcel", "kg": "weight"})[["zone", "Parcel", "weight"]]
    assert [(one.kind, one.pairs) for one in compare(D, in_python, rename={"kg": "weight"}).alignments] == [
        ("names", (("parcel", "Parcel"),)),
        ("column order", (("parcel", "zone"), ("zone", "Parcel"))),
    ]


def test_a_rename_that_falls_short_does_not_hide_by_position():
    values = [1.5, 2.5, 4.0]
    found = compare(pd.Series(values, ["Min.", "1st Qu.", "Max."]), pd.Series(values, ["min", "25%", "max"]))
    assert found.proposals[0].options == {"by_position": True}


def test_doubtful_labels_in_another_order_get_one_proposal():
    found = compare(pd.Series([1.5, 2.5], ["3", "7"]), pd.Series([2.5, 1.5], [6, 2]))
    assert found.proposals[0].options == {"by_position": True, "up_to": "order"}
