import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rtwin import RtwinError, check_differs, check_runs
from rtwin.agreement.seeded import equivalence
from rtwin.strict import compare_runs


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def verdict(r_runs, python_runs, **options):
    try:
        return "agrees" if compare_runs(list(r_runs), list(python_runs), **options) else "differs"
    except RtwinError as error:
        if "neither agreement nor a difference" not in str(error):
            raise
        return "open"


def test_the_same_distribution_agrees_statistically(rng):
    found = compare_runs(rng.normal(5, 1, 80), rng.normal(5, 1, 60))
    assert found.agreement == "statistical"
    assert found.digits is None
    assert str(found) == "AGREES  1 field, 80 runs in R and 60 in Python"


def test_a_shift_is_shown_with_both_means_and_their_noise():
    noise = np.tile([-1.0, 1.0], 10)
    found = compare_runs([{"error": 10 + e} for e in noise], [{"error": 14 + e} for e in np.sort(noise)])
    assert str(found).splitlines() == [
        "DIFFERS  1 of 1 field, 20 runs in R and 20 in Python",
        "  error: the value differs",
        "    R 10 ± 1, Python 14 ± 1 (allowed 1)",
    ]


def test_with_no_margin_it_is_the_two_one_sided_t_tests(rng):
    a, b = rng.normal(0, 1, (15, 1)), rng.normal(0.2, 1, (15, 1))
    interval = stats.ttest_ind(b[:, 0], a[:, 0]).confidence_interval(0.9)
    assert equivalence.gaps(a, b, 0, np.zeros(1)).most == pytest.approx(max(map(abs, interval)))


class TestNoEvidenceIsNoAgreement:
    @pytest.mark.parametrize("runs", [0, 1, 9])
    def test_too_few_runs(self, rng, runs):
        with pytest.raises(RtwinError, match=f"Python has {runs} run.*at least 10"):
            compare_runs(rng.normal(size=50), rng.normal(size=runs), atol=100)

    def test_runs_that_settle_nothing_say_how_many_would(self, rng):
        noise = stats.norm.ppf(np.linspace(0.05, 0.95, 10))
        with pytest.raises(
            RtwinError, match=r"neither agreement nor a difference.\n  value: .* try \d\d runs"
        ):
            compare_runs(noise, rng.permutation(noise) + 0.3)

    @pytest.mark.parametrize("jitter", [0, 1e-15])
    @pytest.mark.parametrize("language", ["R", "Python"])
    def test_a_side_that_never_varies(self, rng, language, jitter):
        sides = [rng.normal(3, 1, 30), rng.normal(3, jitter, 30)]
        with pytest.raises(RtwinError, match=f"{language}'s runs are all the same"):
            compare_runs(*(sides[::-1] if language == "R" else sides), atol=100)

    def test_equal_constants(self):
        with pytest.raises(RtwinError, match="all the same"):
            compare_runs([0.1] * 30, [0.1] * 30)

    def test_one_field_that_varies_on_one_side_only(self, rng):
        in_r = [{"a": rng.normal(), "b": rng.normal()} for _ in range(60)]
        with pytest.raises(RtwinError, match="b: it varies only in R"):
            compare_runs(in_r, [{"a": rng.normal(), "b": 0.0} for _ in range(60)])

    @pytest.mark.parametrize("cells", [1, 5, 100])
    @pytest.mark.parametrize("noise", [0.01, 10, 1e6])
    def test_a_port_with_the_right_mean_and_the_wrong_noise(self, rng, cells, noise):
        python = rng.normal(0, noise, (20, cells))
        found = compare_runs(list(rng.normal(size=(20, cells))), list(python - python.mean(axis=0)))
        assert f"{'Python' if noise > 1 else 'R'}'s runs vary" in str(found)
        assert not found.agrees

    @pytest.mark.parametrize("run", [None, [], {}, np.nan, {"a": [np.nan, np.nan]}])
    def test_runs_that_hold_nothing(self, run):
        with pytest.raises(RtwinError, match="Nothing to compare"):
            compare_runs([run] * 10, [run] * 10)

    def test_one_runs_rows_are_not_runs(self, rng):
        predictions = rng.normal(size=200)
        with pytest.raises(RtwinError, match="not independent runs"):
            compare_runs(predictions, predictions + rng.normal(0, 0.5, 200))

    def test_open_runs_are_no_difference_either(self, rng):
        noise = stats.norm.ppf(np.linspace(0.05, 0.95, 10))
        with pytest.raises(RtwinError, match="neither"):
            check_differs(noise, rng.permutation(noise) + 1, "a shift", runs=True)


class TestLongFields:
    def test_a_small_gap_in_every_cell(self, rng):
        found = compare_runs(list(rng.normal(size=(12, 300))), list(rng.normal(0.8, 1, (12, 300))))
        assert re.match(
            r"the values are typically 0.[78]\d? standard deviations from R \(allowed 0.5",
            found.differences[0].summary,
        )

    @pytest.mark.parametrize("scale", [1, 1e-9])
    @pytest.mark.parametrize(
        "fault", [(4, 7), (-100, 100), (0, 70), (5, 5)], ids=["shifted", "noisy", "both", "stuck"]
    )
    def test_one_bad_cell_is_not_averaged_away(self, rng, fault, scale):
        in_r, python = rng.normal(size=(2, 12, 1000))
        assert verdict(in_r, python) == "agrees"
        python[:, 17] = np.linspace(*fault, 12)
        in_r[:, 17] *= scale
        python[:, 17] *= scale
        assert "[17]: R " in str(compare_runs(list(in_r), list(python)))

    def test_one_cell_that_blows_up_in_one_run(self, rng):
        in_r, python = rng.normal(size=(2, 12, 1000))
        python[3, 17] = 1e4
        assert verdict(in_r, python) == "differs"

    def test_large_cells_do_not_hide_small_ones(self, rng):
        in_r, python = rng.normal(size=(2, 12, 100))
        python[:, 1:] += 1
        scales = np.r_[1e6, np.ones(99)]
        assert verdict(in_r * scales, python * scales) == "differs"

    def test_cells_that_move_as_one_count_as_one(self, rng):
        def side(gap):
            return rng.normal(gap, 1, (10, 1)) + rng.normal(0, 0.05, (10, 200))

        assert "agrees" not in {verdict(side(0), side(0.5)) for _ in range(30)}

    def test_cells_that_no_seed_moves_must_be_equal(self, rng):
        in_r, python = rng.normal(size=(2, 12, 200))
        in_r[:, :50] = python[:, :50] = 0.1
        assert verdict(in_r, python) == "agrees"
        python[:, 0] = 0.1001
        assert verdict(in_r, python) == "differs"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(1e9, 100, size),
        lambda rng, size: rng.lognormal(0, 1.5, size),
        lambda rng, size: rng.standard_t(3, size),
        lambda rng, size: rng.binomial(1, np.linspace(0.02, 0.98, size[1]), size),
        lambda rng, size: rng.binomial(100, np.geomspace(0.5, 1e-4, size[1]), size) / 100,
    ],
    ids=["offset", "skewed", "heavy tails", "two-valued", "rare votes"],
)
def test_a_true_port_is_not_refused_whatever_its_distribution(rng, draw):
    verdicts = [verdict(draw(rng, (12, 150)), draw(rng, (12, 150))) for _ in range(20)]
    assert "differs" not in verdicts
    assert verdicts.count("agrees") >= 17


@pytest.mark.parametrize(
    ("right", "wrong", "feature"),
    [
        (lambda g, n: g.integers(1, 7, n), lambda g, n: g.integers(1, 6, n), "level"),
        (lambda g, n: g.normal(0, 3, n), lambda g, n: g.normal(0, 3**0.5, n), "spread"),
        (lambda g, n: g.normal(0, 1, n), lambda g, n: g.uniform(-(3**0.5), 3**0.5, n), "tails"),
        (lambda g, n: g.exponential(1, n), lambda g, n: 2 - g.exponential(1, n), "skewness"),
        (lambda g, n: g.normal(0, 1, n), lambda g, n: g.normal(0, 1, n // 2).repeat(2), "dependence"),
    ],
)
@pytest.mark.parametrize("runs", [(15, 15), (60, 20)])
def test_a_bias_that_all_cells_share(rng, right, wrong, feature, runs):
    in_r = [right(rng, 1000) for _ in range(runs[0])]
    assert compare_runs(in_r, [right(rng, 1000) for _ in range(runs[1])]).agrees
    assert f"differ in {feature}" in str(compare_runs(in_r, [wrong(rng, 1000) for _ in range(runs[1])]))


def pair(g, correlation):
    x, noise = g.normal(size=(2, 200))
    return {"x": x, "y": correlation * x + (1 - correlation**2) ** 0.5 * noise}


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (lambda g: g.choice(100, 60, replace=False), lambda g: g.choice(100, 60), "repeat within Python's"),
        (lambda g: g.choice(100, 60), lambda g: g.choice(100, 60, replace=False), "repeat within R's"),
        (lambda g: g.normal(size=99).cumsum(), lambda g: g.normal(0, np.arange(1, 100) ** 0.5), "neighbours"),
        (lambda g: pair(g, 0.5), lambda g: pair(g, 0), "its dependence on y differs"),
    ],
)
def test_values_that_are_each_right_may_go_together_wrongly(rng, right, wrong, words):
    in_r = [right(rng) for _ in range(40)]
    assert compare_runs(in_r, [right(rng) for _ in range(40)]).agrees
    found = compare_runs(in_r, [wrong(rng) for _ in range(40)])
    assert words in str(found)
    assert found.quantities[0].status == "differs"


def test_repeats_that_come_of_rounding_are_no_difference(rng):
    assert verdict(rng.normal(size=(20, 200)).round(2), rng.normal(size=(20, 200))) == "agrees"


def test_a_shared_bias_within_the_users_tolerance(rng):
    in_r, python = rng.normal(0, 1, (30, 500)), rng.normal(0.25, 1, (12, 500))
    assert (verdict(in_r, python), verdict(in_r, python, atol=0.3)) == ("differs", "agrees")


@pytest.mark.parametrize("cells", [1, 100])
@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_the_unit_does_not_matter(rng, cells, unit):
    in_r, python = rng.normal(size=(2, 60, cells))
    assert verdict(in_r * unit, python * unit) == "agrees"
    assert verdict(in_r * unit, (python + 2) * unit) == "differs"


@pytest.mark.parametrize(("cells", "gap"), [(1, 1.0), (100, 0.5)])
def test_a_gap_at_the_limit_is_seldom_called_either_way(rng, cells, gap):
    def measure():
        sides = rng.normal(0, 1, (20, cells)), rng.normal(gap, 1, (20, cells))
        return (equivalence.gaps if cells == 1 else equivalence.overall_gap)(*sides, gap, np.zeros(cells))

    trials = [measure() for _ in range(500)]
    assert 0.01 < np.mean([trial.within for trial in trials]) < 0.075
    assert np.mean([trial.beyond for trial in trials]) < 0.025


class TestOptions:
    @pytest.fixture
    def sides(self, rng):
        def run(size):
            return {"size": rng.normal(size, 0.1), "score": rng.normal()}

        return [run(100) for _ in range(60)], [run(103) for _ in range(60)]

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ({}, "differs"),
            ({"rtol": {"size": 0.05}}, "agrees"),
            ({"rtol": {"size": 0.02}}, "differs"),
            ({"atol": {"size": 4}}, "agrees"),
            ({"atol": {"score": 4}}, "differs"),
            ({"margin": 60}, "agrees"),
            ({"only": "score"}, "agrees"),
        ],
    )
    def test_what_is_allowed(self, sides, options, expected):
        assert verdict(*sides, **options) == expected

    def test_an_ignored_field_is_listed(self, sides):
        assert [entry.field for entry in compare_runs(*sides, ignore="size").not_compared] == ["size"]

    def test_a_field_left_open_is_listed_beside_a_difference(self, sides):
        found = compare_runs(*sides, margin=0)
        assert [quantity.field for quantity in found.quantities] == ["size"]
        assert "score (these runs leave it open)" in str(found)

    def test_a_misspelt_field(self, sides):
        with pytest.raises(RtwinError, match="Did you mean 'size'"):
            compare_runs(*sides, rtol={"sise": 0.05})

    @pytest.mark.parametrize("margin", [-1, np.inf, np.nan, "1", True, {"size": 1}])
    def test_a_bad_margin(self, sides, margin):
        with pytest.raises(RtwinError, match="margin is a number"):
            compare_runs(*sides, margin=margin)


class TestLayout:
    def test_labels_beat_positions(self, rng):
        in_r = [pd.Series(rng.normal([0, 50]), ["(Intercept)", "start.date"]) for _ in range(80)]
        python = [{"start_date": rng.normal(50), "const": rng.normal()} for _ in range(80)]
        assert "(Intercept) = const" in str(check_runs(in_r, python))

    def test_rows_go_by_key(self, rng):
        def run(ids):
            return pd.DataFrame({"id": ids, "score": rng.normal(ids)})

        in_r, python = (
            [run(np.arange(100)) for _ in range(12)],
            [run(rng.permutation(100)) for _ in range(12)],
        )
        assert compare_runs(in_r, python, key="id").agrees

    def test_a_frame_has_a_row_for_each_run(self, rng):
        in_r = pd.DataFrame({"a": rng.normal(size=60), "b": rng.normal(size=60)})
        found = compare_runs(in_r, ({"b": rng.normal(4), "a": rng.normal()} for _ in range(60)))
        assert [difference.field for difference in found.differences] == ["b"]

    @pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
    def test_a_matrix_is_ambiguous(self, rng, kind):
        with pytest.raises(RtwinError, match="rows or its columns"):
            compare_runs(kind(rng.normal(size=(20, 20))), list(rng.normal(size=(20, 20))))

    @pytest.mark.parametrize("runs", [None, 1.5, "0123456789", set(range(20)), {"a": list(range(20))}])
    def test_what_is_no_list_of_runs(self, runs):
        with pytest.raises(RtwinError, match="one entry for each seed"):
            compare_runs(runs, list(range(20)))

    @pytest.mark.parametrize(
        ("extra", "summary"),
        [
            ({"b": [1, 2], "c": 1}, "only Python has it"),
            ({}, "only R has it"),
            ({"b": [1, 2, 3]}, "R has 2 values, and Python has 3 values"),
            ({"b": [1, np.nan]}, "1 value is NA on one side only"),
        ],
    )
    def test_structure_differs(self, rng, extra, summary):
        in_r = [{"a": rng.normal(), "b": [1, 2]} for _ in range(10)]
        found = compare_runs(in_r, [{"a": rng.normal(), **extra} for _ in range(10)])
        assert [difference.summary for difference in found.differences] == [summary]

    @pytest.mark.parametrize(
        ("side", "odd", "message"),
        [
            (1, pd.Series([1.0], ["a"]), "Run 12 is not laid out as run 1"),
            (1, pd.Series([1.0, 2.0, 3.0], ["a", "b", "c"]), "Run 12 is not laid out as run 1"),
            (0, pd.Series([1.0, 2.0], ["b", "a"]), "Run 12 is not laid out as run 1"),
            (1, pd.Series([1.0, np.nan], ["a", "b"]), "missing in some of Python's runs"),
            (0, pd.Series([1.0, np.inf], ["a", "b"]), "infinite in one of R's runs"),
            (1, pd.Series(["yes", "no"], ["a", "b"]), "does not hold real numbers in Python"),
        ],
    )
    def test_one_odd_run_is_an_error(self, rng, side, odd, message):
        sides = [[pd.Series(rng.normal(size=2), ["a", "b"]) for _ in range(11)] for _ in range(2)]
        sides[side].append(odd)
        with pytest.raises(RtwinError, match=message):
            compare_runs(*sides)


def test_the_manuals_example_passes_and_a_wrong_port_of_it_fails():
    page = (Path(__file__).parents[2] / "docs" / "seeded-runs.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]

    def run(source):
        names = {}
        exec(source, names)
        names["test_bootstrap"]()

    run(code)
    with pytest.raises(AssertionError) as caught:
        run(code.replace("len(rain))", "len(rain) // 2)"))
    assert str(caught.value).splitlines()[0] in page


def test_a_polars_frame_has_a_row_for_each_run(rng):
    polars = pytest.importorskip("polars")
    in_r, python = ({"a": rng.normal(size=80), "b": rng.normal(5, 1, 80)} for _ in range(2))
    assert "80 in Python" in str(compare_runs(pd.DataFrame(in_r), polars.DataFrame(python)))
