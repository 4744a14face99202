import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.regression.mixed_linear_model import MixedLMParams


def mixed(formula="y ~ visit + arm", groups="id", fit=None, **options):
    return lambda d: smf.mixedlm(formula, d, groups=groups, **options).fit(**fit or {})


def arrays(d):
    x = np.c_[np.ones(len(d)), d.visit]
    return sm.MixedLM(d.y.to_numpy(), x, d.id.to_numpy(), exog_re=x).fit()


def crossed(d):
    return mixed(groups="all", vc_formula={"a": "0 + C(rater)", "b": "0 + C(site)"})(d.assign(all=1))


def lmer(random, fixed="visit + arm", more=""):
    return f"lme4::lmer(y ~ {fixed} + {random}, d{more})"


def lme(random, more=""):
    return f"nlme::lme(y ~ visit + arm, d, random = {random}{more})"


POWELL = {"method": "powell", "ftol": 1e-12, "xtol": 1e-10}  # as the hint advises, where BFGS stops short
ML = {"reml": False}
DIAGONAL = {"free": MixedLMParams.from_components(np.ones(3), np.eye(2))}
NESTED = mixed(groups="site", re_formula="1", vc_formula={"subject": "0 + C(id)"})
FORMS = {
    "intercept": (lmer("(1 | id)"), mixed()),
    "ML": (lmer("(1 | id)", more=", REML = FALSE"), mixed(fit=ML)),
    "slope": (lmer("(visit | id)"), mixed(re_formula="~visit")),
    "slope alone": (lmer("(0 + visit | id)"), mixed(re_formula="0 + visit", fit=POWELL)),
    "uncorrelated": (lmer("(visit || id)"), mixed(re_formula="1", vc_formula={"slope": "0 + visit"})),
    "fixed at zero": (lmer("(visit || id)"), mixed(re_formula="~visit", fit=DIAGONAL)),
    "nested": (lmer("(1 | site / id)"), NESTED),
    "crossed": (lmer("(1 | site) + (1 | rater)"), crossed),
    "interaction": (lmer("(1 | id)", "visit * arm + g"), lambda d: mixed("y ~ visit * arm + g", d.id)(d)),
    "missing": (lmer("(1 | id)", "gappy"), mixed("y ~ gappy", missing="drop")),
    "arrays": (lmer("(visit | id)", "visit"), arrays),
    "lmerTest": ("lmerTest::lmer(y ~ visit + arm + (1 | id), d)", mixed()),
    "lme": (lme("~ 1 | id"), mixed()),
    "lme ML": (lme("~ 1 | id", ", method = 'ML'"), mixed(fit=ML)),
    "lme slope": (lme("~ visit | id"), mixed(re_formula="~visit")),
    "lme diagonal": (lme("list(id = nlme::pdDiag(~ visit))"), mixed(re_formula="~visit", fit=DIAGONAL)),
    "lme nested": (lme("~ 1 | site / id"), NESTED),
}


def test_right_ports_pass(passes, refuses, form):
    if form.startswith(("lme ", "lmerTest")) or form == "lme":  # these have tests from t
        refuses(form, None, "p_value", "ignore=['p_value', 'conf_low', 'conf_high']")
        passes(form, ignore=["p_value", "conf_low", "conf_high"])
    else:
        passes(form)


@pytest.mark.parametrize(
    ("model", "port", "field", "hint"),
    [
        ("intercept", mixed(fit=ML), "method", "reml=True"),
        ("lme ML", mixed(), "method", "reml=False"),
        ("intercept", lambda d: smf.ols("y ~ visit + arm", d).fit(), "n_groups", "MixedLM"),
        ("intercept", mixed(groups="site"), "n_groups", ""),
        ("intercept", lambda d: mixed()(d.assign(id=np.roll(d.id, 1))), "variances", ""),
        ("slope", mixed(), "variances", ""),
        ("slope", mixed(re_formula="~x"), "variances", ""),
        ("slope", mixed(re_formula="~visit", fit=DIAGONAL), "variances", ""),
        ("uncorrelated", mixed(re_formula="~visit"), "variances", ""),
        (
            "slope",
            lambda d: mixed(re_formula="~visit", fit={"maxiter": 1, "method": "nm"})(d),
            "variances",
            "converge",
        ),
        ("nested", mixed(), "n_groups", ""),
        ("lme", mixed("y ~ visit"), "estimate", ""),
    ],
)
def test_wrong_ports_are_refused(refuses, model, port, field, hint):
    refuses(model, port, field, hint)


def test_mutants_are_refused(notices):
    notices("intercept", "y")
