import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler

from rtwin import RtwinError, compare, r

HAS_ENGINES = hasattr(statsmodels.formula, "options")  # before 0.15, statsmodels has only patsy

PLAIN = "lm(y ~ x + z, d)"


def test_every_field_is_compared_to_ten_digits(in_r, d, agrees):
    found = agrees(in_r(PLAIN), smf.ols("y ~ x + z", d).fit(), rtol=1e-10)
    assert [quantity.field for quantity in found.quantities] == list(in_r(PLAIN))
    assert not found.not_compared
    assert {a.field for a in found.alignments if a.kind == "conversion"} == {"aic", "bic"}


def test_fields_are_what_r_reports(in_r):
    own = in_r(
        f"m <- {PLAIN}; s <- summary(m); list(m = m, low = confint(m)[, 1], p = coef(s)[, 4], aic = AIC(m))"
    )
    assert compare(own["low"], own["m"]["conf_low"], rtol=1e-14)
    assert compare(own["p"], own["m"]["p_value"], rtol=0)
    assert own["aic"] == own["m"]["aic"]


@pytest.mark.parametrize("engine", ["patsy", "formulaic"] if HAS_ENGINES else ["patsy"])
@pytest.mark.parametrize(
    ("r_formula", "formula"),
    [
        ("y ~ x * g + log(z)", "y ~ x * g + np.log(z)"),
        ("y ~ factor(w) * g + I(x^2)", "y ~ C(w) * g + I(x**2)"),
        ("y ~ 0 + g + x", "y ~ 0 + g + x"),
        ("y ~ 0 + x", "y ~ 0 + x"),
        ("y ~ 1", "y ~ 1"),
        ("y ~ I(x > 0)", "y ~ I(x > 0)"),
    ],
)
def test_formulas(in_r, d, agrees, monkeypatch, engine, r_formula, formula):
    if HAS_ENGINES:
        monkeypatch.setattr(statsmodels.formula.options, "formula_engine", engine)
    agrees(in_r(f"lm({r_formula}, d)"), smf.ols(formula, d).fit())


@pytest.mark.parametrize(
    "fit",
    [
        lambda d: sm.OLS(d.y, sm.add_constant(d[["z", "x"]])).fit(),
        lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d[["x", "z"]].to_numpy())).fit(),
        lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d[["x", "z"]].to_numpy(), prepend=False)).fit(),
        lambda d: sm.OLS(d.y, sm.add_constant(pd.DataFrame(d[["x", "z"]].to_numpy()))).fit(method="qr"),
        lambda d: smf.ols("y ~ x + z", d.sample(frac=1, random_state=1)).fit(),
        lambda d: smf.glm("y ~ x + z", d).fit(use_t=True),
        lambda d: LinearRegression().fit(d[["z", "x"]], d.y),
        lambda d: LinearRegression().fit(d[["x", "z"]].to_numpy(), d[["y"]]),
        lambda d: make_pipeline(StandardScaler(), MinMaxScaler(), LinearRegression()).fit(d[["x", "z"]], d.y),
        lambda d: GridSearchCV(Ridge(), {"alpha": [0, 1e6]}, cv=2).fit(d[["x", "z"]], d.y),
    ],
)
def test_right_ports(in_r, d, agrees, fit):
    agrees(in_r(PLAIN), fit(d))


@pytest.mark.parametrize(
    ("fit", "field", "cause"),
    [
        (lambda d: smf.ols("y ~ x", d).fit(), "estimate", None),
        (lambda d: smf.ols("y ~ 0 + x + z", d).fit(), "estimate", None),
        (lambda d: smf.ols("y ~ x + z", d).fit(cov_type="HC1"), "std_error", "covariance"),
        (lambda d: smf.ols("y ~ x + z", d).fit(use_t=False), "p_value", None),
        (lambda d: smf.wls("y ~ x + z", d, weights=2).fit(), "sigma", None),
        (lambda d: smf.ols("y ~ x + z", d).fit_regularized(alpha=0.1), "estimate", "shrinkage"),
        (lambda d: smf.ols("y ~ x + z", d.astype({"x": "float32"})).fit(), "residuals", None),
        (lambda d: smf.glm("y ~ x + z", d, family=sm.families.Poisson()).fit(), "family", None),
        (lambda d: sm.OLS(d.y.to_numpy(), sm.add_constant(d[["z", "x"]].to_numpy())).fit(), "estimate", None),
        (lambda d: Ridge().fit(d[["x", "z"]], d.y), "estimate", "shrinkage"),
        (lambda d: LinearRegression().fit(d[["x", "z"]][1:], d.y[1:]), "estimate", None),
    ],
)
def test_wrong_ports(in_r, d, differs, fit, field, cause):
    differs(in_r(PLAIN), fit(d), field, cause)


def test_rows_used_come_first(in_r, d):
    found = compare(in_r(PLAIN), smf.ols("y ~ x + z", d[1:]).fit())
    assert found.differences[0].field == "rows_used"


def test_missing_values_and_na_exclude(d, agrees):
    holes = d.assign(x=d.x.where(d.index % 7 > 0))
    agrees(r("lm(y ~ x, d, na.action = na.exclude)", d=holes), smf.ols("y ~ x", holes).fit())


def test_weights(in_r, d, agrees, differs):
    agrees(in_r("lm(y ~ x, d, weights = w)"), smf.wls("y ~ x", d, weights=d.w).fit())
    differs(in_r("lm(y ~ x, d, weights = w)"), smf.ols("y ~ x", d).fit(), "estimate")
    with_zeros, kept = in_r("lm(y ~ x, d, weights = w - 1)"), d[d.w > 1]
    agrees(with_zeros, smf.wls("y ~ x", kept, weights=kept.w - 1).fit())
    differs(with_zeros, smf.wls("y ~ x", d, weights=d.w - 1).fit(), "df_residual", "zero_weights")


def test_offset(in_r, d, agrees, differs):
    agrees(in_r("lm(y ~ x + offset(z), d)"), smf.ols("I(y - z) ~ x", d).fit())
    agrees(in_r("lm(y ~ x + offset(z), d)"), smf.glm("y ~ x", d, offset=d.z).fit(use_t=True))
    differs(in_r("lm(y ~ x + offset(z), d)"), smf.ols("y ~ x", d).fit(), "estimate")


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_an_aliased_term_must_be_left_out(in_r, d, agrees, differs):
    aliased = in_r("lm(y ~ x + z + I(x + z) + w, d)")
    agrees(aliased, smf.ols("y ~ x + z + w", d).fit())
    agrees(aliased, LinearRegression().fit(d[["x", "z", "w"]].to_numpy(), d.y))
    differs(aliased, smf.ols("y ~ x + z + I(x + z) + w", d).fit(), "estimate", "aliased")


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_empty_cells_and_unused_levels(d, agrees):
    d = d[(d.g != "c") | (d.w != 3)]
    agrees(r("lm(y ~ g * factor(w), d)", d=d), smf.ols("y ~ g * C(w)", d).fit())
    d = d[d.g != "b"]
    agrees(r("lm(y ~ g, d)", d=d), smf.ols("y ~ g", d).fit())


def test_an_estimate_of_exactly_zero(agrees):
    d = pd.DataFrame({"x": [-2.0, -1, 0, 1, 2], "y": [4.1, 1.2, 0.3, 1.2, 4.1]})
    agrees(r("lm(y ~ x, d)", d=d), smf.ols("y ~ x", d).fit())


def test_a_perfect_fit(in_r, d, agrees, differs):
    found = agrees(in_r("lm(I(2 * x) ~ x + z, d)"), smf.ols("I(2 * x) ~ x + z", d).fit())
    assert "p_value" in [entry.field for entry in found.not_compared]
    differs(in_r("lm(I(2 * x) ~ x + z, d)"), smf.ols("I(2 * x + 1e-9 * w) ~ x + z", d).fit(), "residuals")


def test_aov(in_r, d, agrees):
    agrees(in_r("aov(y ~ g, d)"), smf.ols("y ~ g", d).fit())


def test_pipelines_that_make_columns(in_r, d, agrees):
    columns = make_column_transformer((OneHotEncoder(drop="first"), ["g"]), (StandardScaler(), ["x"]))
    agrees(in_r("lm(y ~ x + g, d)"), make_pipeline(columns, LinearRegression()).fit(d, d.y))
    squares = make_pipeline(PolynomialFeatures(include_bias=False), LinearRegression())
    agrees(in_r("lm(y ~ x * z + I(x^2) + I(z^2), d)"), squares.fit(d[["x", "z"]], d.y))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda d: smf.ols("y ~ x + z", d), "statsmodels.OLS is not fitted"),
        (lambda d: LinearRegression(), "not fitted"),
        (lambda d: smf.rlm("y ~ x + z", d).fit(), "statsmodels.RLM. Supported: .*statsmodels.OLS"),
        (lambda d: smf.gee("y ~ x + z", "g", d).fit(), "statsmodels.GEE. Supported"),
        (lambda d: smf.ols("y ~ x + z", d).fit().params, "Series. Supported"),
        (lambda d: LinearRegression().fit(d[["x", "z"]], d[["y", "w"]]), "several responses"),
    ],
)
def test_what_cannot_be_compared(in_r, d, make, message):
    with pytest.raises(RtwinError, match=message):
        compare(in_r(PLAIN), make(d))


def test_a_result_without_its_data(in_r, d):
    result = smf.ols("y ~ x + z", d).fit()
    result.remove_data()
    with pytest.raises(RtwinError, match="remove_data"):
        compare(in_r(PLAIN), result)


def test_logical_columns_and_bases(in_r, d, agrees, differs):
    agrees(
        r("lm(y ~ high, d)", d=d.assign(high=d.x > 0)),
        LinearRegression().fit(pd.DataFrame({"high": d.x > 0}), d.y),
    )
    agrees(in_r("lm(y ~ splines::bs(x, df = 4) + z, d)"), smf.ols("y ~ bs(x, df=4) + z", d).fit())
    powers = smf.ols("y ~ x + I(x**2)", d).fit()
    agrees(in_r("lm(y ~ poly(x, 2, raw = TRUE), d)"), powers)
    differs(in_r("lm(y ~ poly(x, 2), d)"), powers, "estimate")


def test_the_same_estimate_under_another_level_differs(in_r, d, differs):
    differs(
        in_r("lm(y ~ g, d)"),
        smf.ols("y ~ g", d.assign(g=d.g.cat.rename_categories({"c": "d"}))).fit(),
        "estimate",
    )


def test_badly_scaled_columns(d, agrees):
    d = d.assign(x=1e3 * (100 + d.x), z=1e-3 * d.z, y=1e4 + d.y)
    assert "pinv" in str(agrees(r("lm(y ~ x * g + z, d)", d=d), smf.ols("y ~ x * g + z", d).fit()).alignments)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_column_lost_to_its_scale_is_named(d, differs):
    d = d.assign(x=1e16 * d.x)
    differs(r(PLAIN, d=d), smf.ols("y ~ x + z", d).fit(), "estimate", "conditioning")
    differs(r(PLAIN, d=d), LinearRegression().fit(d[["x", "z"]], d.y), "estimate", "aliased")


def test_an_estimate_of_zero_beside_a_large_one(agrees):
    y = [0.8, 1.3, -0.4, 0.7, 1.2, -0.7, -2.1, -2.1, 0.6]
    d = pd.DataFrame({"y": y, "x": [0.001] + [0] * 8, "z": [0.1, 0] + [0.1] * 7, "g": list("aabaaaaaa")})
    agrees(r("lm(y ~ ., d)", d=d), smf.ols("y ~ x + z + g", d).fit())


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_dependent_columns_are_not_blamed_on_their_scale(in_r, d, differs):
    found = differs(in_r(PLAIN), smf.ols("y ~ x + z", d.assign(z=2 * d.x)).fit(), "estimate")
    assert "conditioning" not in [hint.cause for hint in found.hints]


@pytest.mark.parametrize(
    ("code", "formula", "wrong"),
    [
        ("lm(d$y ~ d$x * d$g)", "y ~ x * g", "y ~ z * g"),
        ("X <- as.matrix(d[c('x', 'z')]); lm(d$y ~ X)", "y ~ z + x", "y ~ w + x"),
        ("lm(y ~ I(x * z), d)", "y ~ x:z", "y ~ x:w"),
        ("lm(y ~ pmax(z, 2), d)", "y ~ np.maximum(z, 2)", "y ~ np.minimum(z, 2)"),
        ("lm(y ~ ifelse(z > 2, 1, 0), d)", "y ~ np.where(z > 2, 1, 0)", "y ~ np.where(z > 2, 0, 1)"),
        ("lm(y ~ cut(z, c(0, 2, 3)), d)", "y ~ pd.cut(z, [0, 2, 3])", "y ~ pd.cut(x, [-9, 2, 3])"),
    ],
)
def test_terms_as_scripts_write_them(in_r, d, agrees, differs, code, formula, wrong):
    agrees(in_r(code), smf.ols(formula, d).fit())
    differs(in_r(code), smf.ols(wrong, d).fit(), "estimate")


def test_a_factor_of_two_levels_as_a_column_of_0_and_1(d, agrees, differs):
    own = r("lm(y ~ x * arm, d)", d=d.assign(arm=np.where(d.event, "drug", "control")))

    def coded(column):
        return smf.ols("y ~ x * arm", d.assign(arm=column)).fit()

    rename = {"armdrug": "arm", "x:armdrug": "x:arm"}
    assert "rename=" in str(differs(own, coded(d.event), "estimate"))
    agrees(own, coded(d.event), rename=rename)
    differs(own, coded(1 - d.event), "estimate", rename=rename)
    differs(own, coded(1 + d.event), "estimate", rename=rename)


def test_a_bare_column_is_no_factor_of_three_levels_nor_another_variable(in_r, d, differs):
    differs(in_r("lm(y ~ factor(w), d)"), smf.ols("y ~ w", d).fit(), "estimate", "factor_as_number")
    numbered = d.assign(x1=d.x, x10=d.x)
    differs(r("lm(y ~ x10, d)", d=numbered), smf.ols("y ~ x1", numbered).fit(), "estimate")


def test_a_column_that_counts_from_1_is_named(in_r, d, differs):
    found = differs(in_r(PLAIN), smf.ols("y ~ x + z", d.assign(z=d.z + 1)).fit(), "estimate", "coding")
    assert "z is 1 more than R's" in str(found)


def test_columns_prepared_for_terms_that_rs_formula_computes_need_rename(d, agrees, differs):
    d = d.rename(columns={"x": "age", "z": "dose"})
    own = r("lm(y ~ age * w + I(age^2) + I(age^3) + log(dose), d)", d=d)
    d = d.assign(age2=d.age**2, age_cubed=d.age**3, ldose=np.log(d.dose), age_x_w=d.age * d.w)
    formula = "y ~ ldose + age + age2 + age_cubed + w + age_x_w"
    rename = {"I(age^2)": "age2", "I(age^3)": "age_cubed", "log(dose)": "ldose", "age:w": "age_x_w"}
    assert "rename=" in str(differs(own, smf.ols(formula, d).fit(), "estimate"))
    agrees(own, smf.ols(formula, d).fit(), rename=rename)
    differs(own, smf.ols(formula, d.assign(ldose=np.log10(d.dose))).fit(), "estimate", rename=rename)


def test_a_term_under_an_unrelated_name_needs_rename(in_r, d, agrees, differs):
    fit = smf.ols("y ~ x + height", d.assign(height=d.z)).fit()
    assert 'rename={"z": "height"}' in str(differs(in_r(PLAIN), fit, "estimate"))
    agrees(in_r(PLAIN), fit, rename={"z": "height"})
    assert not differs(in_r(PLAIN), smf.ols("y ~ x + w", d).fit(), "estimate").hints


def test_a_spare_column_is_not_taken_for_a_term_that_python_has(d, differs):
    d = d.assign(xy=d.x)
    differs(r("lm(y ~ xy * z, d)", d=d), smf.ols("y ~ xy + z + x", d.assign(x=d.w)).fit(), "estimate")
