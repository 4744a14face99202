import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from rtwin import RtwinError, compare

CODE = "anova(lm(y ~ g * x, d))"


def table(formula, d, **options):
    return anova_lm(smf.ols(formula, d).fit(), **options)


@pytest.mark.parametrize("code", [CODE, "summary(aov(y ~ g * x, d))"])
def test_sequential_tables(in_r, d, agrees, code):
    assert not agrees(in_r(code), table("y ~ g * x", d)).not_compared


def test_nested_models(in_r, d, agrees, differs):
    own = in_r("anova(lm(y ~ x, d), lm(y ~ x + g, d))")
    agrees(own, anova_lm(smf.ols("y ~ x", d).fit(), smf.ols("y ~ x + g", d).fit()))
    differs(own, anova_lm(smf.ols("y ~ z", d).fit(), smf.ols("y ~ z + g", d).fit()), "rss")


def test_a_table_without_mean_squares(in_r, d, agrees):
    agrees(in_r("anova(lm(y ~ g, d))"), table("y ~ g", d, typ=2))


def test_wrong_ports(in_r, d, differs):
    differs(in_r("anova(lm(y ~ x + g, d))"), table("y ~ x + g", d), "sum_sq")
    differs(in_r(CODE), table("y ~ g * x", d, typ=2), "sum_sq")
    differs(in_r(CODE), table("y ~ g * x", d).drop("Residual"), "df")
    assert compare(in_r(CODE), table("y ~ g * x", d[1:])).differences[0].field == "df_total"


def test_a_missing_column_is_an_error_until_excluded(in_r, d, agrees):
    without_p = table("y ~ g * x", d).drop(columns="PR(>F)")
    with pytest.raises(RtwinError, match="p_value cannot be compared"):
        compare(in_r(CODE), without_p)
    agrees(in_r(CODE), without_p, ignore="p_value")


def test_other_tables_keep_their_columns(in_r):
    assert list(in_r("anova(glm(count ~ g, poisson, d), test = 'Chisq')")) == [
        *("df", "deviance", "df_residual", "residual_deviance", "p_value")
    ]
    assert list(in_r("drop1(lm(y ~ g + x, d))")) == ["df", "sum_sq", "rss", "aic"]


def test_one_factor_against_f_oneway(in_r, d, agrees, differs):
    groups = [part for _, part in d.y.groupby(d.g, observed=True)]
    agrees(in_r("anova(lm(y ~ g, d))"), stats.f_oneway(*groups))
    differs(in_r("anova(lm(y ~ g, d))"), stats.f_oneway(*groups[:2]), "statistic")
    with pytest.raises(RtwinError, match="Python has one test, and R's table 3"):
        compare(in_r(CODE), stats.f_oneway(*groups))


def test_brooms_table_is_compared_as_a_frame(in_r, d, differs):
    tidy = in_r(f"broom::tidy({CODE})")
    rename = {"statistic": "F", "p.value": "PR(>F)"}
    assert [one.options for one in differs(tidy, table("y ~ g * x", d), "statistic").proposals] == [
        {"rename": rename}
    ]
    swapped = table("y ~ g * x", d).rename(columns={"F": "PR(>F)", "PR(>F)": "F"})
    differs(tidy, swapped, "statistic", rename=rename)
