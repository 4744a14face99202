import pytest

from rtwin import RtwinError
from rtwin.labels import match_labels


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ("(Intercept)", "Intercept"),
        ("(Intercept)", "const"),
        ("cyl6", "C(cyl)[T.6]"),
        ("factor(cyl)6", "C(cyl)[T.6.0]"),
        ("cyl6", "cyl_6"),
        ("dose0.5", "C(dose)[0.5]"),
        ('relevel(g, ref = "b")a', "C(g, Treatment(reference='b'))[T.a]"),
        ("ga", "C(g, levels=['b', 'a'])[T.a]"),
        ("cyl1", "C(cyl, Sum)[S.4]"),
        ("cyl1", "C(cyl, Helmert)[H.6]"),
        ("cyl6", "cyl::6"),
        ("pmax(wt, 3)", "np.maximum(wt, 3)"),
        ("I(hp * qsec)", "qsec:hp"),
        ("d$wt", "wt"),
        ("bs(wt, df = 1)1", "bs(wt, df=1)[0]"),
        ("g.L", "C(g, Poly).Linear"),
        ("flagTRUE", "flag[T.True]"),
        ("band(18,25]", "band[T.Interval(18, 25, closed='right')]"),
        ("band(1e+03,2e+03]", "band[T.(1000.0, 2000.0]]"),
        ("band[18,25)", "band[T.[18, 25)]"),
        ("sexM:log(start.age)", "np.log(start_age):C(sex)[T.M]"),
        ("I(x^2)", "I(x ** 2)"),
        ("Sepal.Length", "Q('Sepal.Length')"),
        ("Sepal.Length", "sepal_length"),
        ("`my var`", "my_var"),
        ("X2020", "2020"),
        ("price....", "price ($)"),
        ("(18,25]", "(18, 25]"),
        ("33.33333%", 1 / 3),
        ("Residuals", "Residual"),
    ],
)
def test_one_label_in_two_spellings(in_r, in_python):
    matching = match_labels([in_r, "other"], ["other", in_python])
    assert matching.python.tolist() == [1, 0]
    assert matching.renamed == ((in_r, in_python),)


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ("cyl6", "C(cyl)[T.8]"),
        ("pmax(wt, 3)", "np.minimum(wt, 3)"),
        ("I(hp * qsec)", "I(hp / qsec)"),
        ("bs(wt, df = 1)1", "bs(hp, df=1)[0]"),
        ("dose1.5", "dose15"),
        ("x-1", "x1"),
        ("<5", ">5"),
        ("(18,25]", "[18, 25)"),
        ("log(x)", "np.log10(x)"),
        ("I(x^2)", "I(x ** 3)"),
        ("10:30", "30:10"),
        ("007", 7),
        ("1.10", 1.1),
        (".5", "5"),
        ("NA", None),
        ("5%", 5),
    ],
)
def test_two_labels(in_r, in_python):
    assert len(match_labels([in_r], [in_python]).r) == 0


def test_an_equal_label_comes_before_a_similar_one():
    assert match_labels(["a.b", "a_b"], ["a_b", "a b"]).python.tolist() == [1, 0]


def test_an_ambiguous_match_is_an_error():
    with pytest.raises(RtwinError, match=r"'a_b', 'a b'.*more than one way"):
        match_labels(["a.b"], ["a_b", "a b"])
