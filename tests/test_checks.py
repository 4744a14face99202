import pytest

from rtwin import RtwinError, check, check_differs, dataset, r, settings
from rtwin.results import journal


@pytest.fixture
def entries(monkeypatch):
    """Failures made on purpose stay out of this run's own report."""
    monkeypatch.setattr(journal, "_open", [])
    with journal.listening() as heard:
        yield heard


def test_a_check_is_reported_whatever_its_outcome(entries):
    assert check(1.5, 1.5, name="same").agrees
    with pytest.raises(AssertionError, match=r"other\nDIFFERS"):
        check(1.5, 2.5, name="other")
    with pytest.raises(RtwinError, match="Nothing to compare"):
        check([], [], name="empty")
    assert [(entry.name, entry.passed, bool(entry.error)) for entry in entries] == [
        ("same", True, False),
        ("other", False, False),
        ("empty", False, True),
    ]


def test_check_differs_passes_only_on_a_difference(entries):
    assert not check_differs(1.5, 2.5, reason="a wrong port").agrees
    with pytest.raises(AssertionError, match="Expected a difference"):
        check_differs(1.5, 1.5, reason="a wrong port")
    with pytest.raises(RtwinError):
        check_differs(1.5, None, reason="a wrong port")
    assert [entry.passed for entry in entries] == [True, False, False]


@pytest.mark.usefixtures("entries")
@pytest.mark.filterwarnings("ignore::rtwin.RWarning")
def test_unseeded_draws_are_named():
    with pytest.raises(AssertionError, match="no seed set"):
        check(r("rnorm(3)"), [0.1, 0.7, -1.3])
    with pytest.raises(AssertionError) as failure:
        check(r("set.seed(1); rnorm(3)"), [0.1, 0.7, -1.3])
    assert "no seed set" not in str(failure.value)
    assert "calls rnorm()" in str(failure.value)
    assert "import RRandom" in str(failure.value)
    for code, port in (
        ("sample(10)", list(range(1, 11))),
        ("women[sample(15, 5), ]", dataset("women").set_axis(list("abcdefghijklmno"))[:5]),
    ):
        with pytest.raises(AssertionError, match="calls sample"):
            check(r(f"set.seed(1); rownames(women) <- letters[1:15]; {code}"), port)


def test_confidential_values_reach_neither_the_message_nor_the_report(entries, monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "_active", settings.load(tmp_path, confidential=True))
    with pytest.raises(AssertionError, match="DIFFERS") as failure:
        check(["Secret"], ["Hidden"])
    assert "Secret" not in str(failure.value)
    assert entries[0].comparison.quantities[0].shown == ()
