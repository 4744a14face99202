"""A port for test_fits.py. It writes its values as the port's process would, and imports no rtwin."""

import importlib
import sys
import types
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from lifelines import CoxPHFitter
from scipy import stats
from sklearn.linear_model import LinearRegression
from statsmodels.base.model import GenericLikelihoodModel

in_port, data_file, output = sys.argv[1:]
package = sys.modules["_rtwin_in_port"] = types.ModuleType("_rtwin_in_port")
package.__path__ = [in_port]
transfer = importlib.import_module("_rtwin_in_port.transfer")

data = pd.read_csv(data_file)
OFFSET = 0.0


def doubled(x):
    return 2 * x


class Poisson(GenericLikelihoodModel):
    def loglikeobs(self, params):
        return stats.poisson.logpmf(self.endog, np.exp(self.exog @ params + OFFSET))


class Crashing(LinearRegression):
    def predict(self, X):
        __import__("os")._exit(1)

    def score(self, X, y):
        Path(data_file).write_text("overwritten")


refitted = LinearRegression().fit(data[["wt"]], data["mpg"])
early = transfer.dumps(refitted)
refitted.fit(data[["wt"]], data["hp"])

values = {
    "lm": smf.ols("mpg ~ doubled(wt) + C(cyl)", data).fit(),
    "glm": smf.glm("am ~ wt", data, family=sm.families.Binomial()).fit(),
    "robust": smf.ols("mpg ~ wt", data).fit(cov_type="HC1"),
    "welch": stats.ttest_ind(data["mpg"], data["qsec"], equal_var=False),
    "cox": CoxPHFitter().fit(data[["mpg", "am", "wt"]], "mpg", "am"),
    "own": Poisson(data["carb"], sm.add_constant(data["wt"])).fit(disp=0),
    "early": early,
    "crashing": Crashing(),
    "frame": data.assign(day=pd.date_range("2020-03-20", periods=32, tz="Europe/Paris")).groupby("cyl").max(),
}
Path(output).write_bytes(transfer.dumps(values))
