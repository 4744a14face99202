"""Any fit's table held against R's, where nothing is known of R's model but its table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.models.kit import covariances, tolerances
from rtwin.models.kit.coefficients import COLUMNS, add_coefficients, wald_table
from rtwin.models.kit.fits import Fit
from rtwin.models.kit.kinds import is_a, libraries
from rtwin.models.kit.parameters import as_in_r
from rtwin.models.kit.sheet import UNDERFLOW, Sheet, floats
from rtwin.models.kit.terms import Terms, hint_at_tests

_FROM_TESTS = ("p_value", "conf_low", "conf_high")


def add_any_fit(
    sheet: Sheet, result: Any, fit: Fit, log_likelihood: float | None = None, level: float = 0.95
) -> None:
    """Compare the columns that R has, and name the option of Python's that would give R's errors or tests."""
    table, note = as_in_r(sheet, result, fit.table.assign(position=range(len(fit.table))))
    pair = _Pair(sheet, result, fit, Terms.of(sheet.in_r, table), level, dict.fromkeys(COLUMNS, note))
    if fit.penalised:
        sheet.setting("penalty", "some", "Python's fit has one, and nothing shows one in R's", r="none")
    elif not fit.converged:
        sheet.hint("estimate", "convergence", "Python's fit did not converge; raise maxiter")
    if "std_error" in table:
        table = pair.without_blanks(pair.with_rs_tests(pair.with_rs_errors(table)))
    else:
        sheet.require("std_error", "Python's fit has none")
    add_coefficients(
        sheet,
        table[[name for name in COLUMNS if name in sheet.in_r and name in table]],
        iterative=fit.iterative,
        log_likelihood=log_likelihood,
        converted=pair.converted,
        p_floor=fit.p_floor,
    )


@dataclass(frozen=True)
class _Pair:
    sheet: Sheet
    result: Any
    fit: Fit
    terms: Terms
    level: float
    converted: dict[str, str | None]  # by column; filled in as the table is converted

    def with_rs_errors(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its errors as R defines them, if that is all that parts them and Python cannot."""
        # The thresholds' errors are a new table's, which has no rows of the fit to look up.
        if self._gap("std_error", table["std_error"]) <= self._allowed or "position" not in table:
            return table
        rows = table["position"].to_numpy()
        for errors, note in covariances.by_other_definitions(self.result, self.sheet.in_r.r_class[0]):
            if self._gap("std_error", errors[rows]) <= self._allowed:
                self.converted.update(dict.fromkeys(COLUMNS[1:], note))
                return wald_table(
                    self.terms.names, table["estimate"], errors[rows], level=self.level
                ).set_axis(table.index)
        if self._gap("estimate", table["estimate"]) <= self._allowed:
            self._hint_at_errors(rows)
        return table

    def with_rs_tests(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with tests and limits from R's distribution, where Python has no option for that."""
        from_t = self._r_has_t_tests
        if from_t is None:
            return table
        if from_t and is_a(self.result, "statsmodels.MixedLM"):
            self.sheet.skip(
                "R's are from t, with degrees of freedom that MixedLM does not have", *_FROM_TESTS
            )
            return table.drop(columns=list(_FROM_TESTS))
        if "statsmodels" in libraries(self.result):
            hint_at_tests(self.sheet, in_r=from_t, in_python=self.fit.t_tests)
            self._hint_at_clusters(table)
        # linearmodels' `debiased` changes the errors along with the tests, so it is no such option.
        elif self.fit.t_tests != from_t and (not from_t or "linearmodels" in libraries(self.result)):
            df, source = (self.fit.df_residual, "t") if from_t else (None, "the normal")
            self.converted.update(dict.fromkeys(_FROM_TESTS, f"from {source}, as in R"))
            tests = wald_table(None, table["estimate"], table["std_error"], df, self.level)
            return table.assign(**{name: floats(tests[name]) for name in _FROM_TESTS})
        return table

    def without_blanks(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table without the tests and limits that R leaves out for some rows, such as thresholds."""
        in_r, table, positions = self.sheet.in_r, table.copy(), self.terms.position
        for name in set(_FROM_TESTS).intersection(in_r, table):
            blank = np.isnan(floats(in_r[name])) & np.isfinite(floats(in_r["std_error"])) & (positions >= 0)
            if blank.any():
                table.loc[table.index[positions[blank]], name] = np.nan
                self.converted[name] = "left out for the rows where R has none"
        return table

    @property
    def _allowed(self) -> float:
        return tolerances.ERRORS if self.fit.iterative else 1e-8

    def _gap(self, name: str, values: Any) -> float:
        in_r = self.sheet.in_r
        return self.terms.distance(in_r[name], floats(values), in_r["std_error"])

    def _hint_at_errors(self, rows: Any) -> None:
        """The estimates agree, and the errors do not."""
        with_t = ", use_t=True" if "statsmodels" in libraries(self.result) and self._r_has_t_tests else ""
        for option, errors in covariances.by_options(self.result):
            if self._gap("std_error", errors[rows]) <= self._allowed:
                text = f"Python's fit gives R's standard errors with {option}{with_t}"
                self.sheet.hint("std_error", "covariance", text)
        if ignored := covariances.ignored_option(self.result):
            self.sheet.hint("std_error", "covariance", ignored)

    def _hint_at_clusters(self, table: pd.DataFrame) -> None:
        if self.fit.covariance != "cluster" or not self.terms.complete:
            return
        by_rows = wald_table(None, table["estimate"], table["std_error"], self.fit.df_residual)["p_value"]
        p_values = self.sheet.in_r["p_value"]
        if self.terms.distance(p_values, floats(by_rows), p_values) < 1e-6:
            text = (
                'R takes the degrees of freedom from the rows, not the clusters; add "df_correction": False'
            )
            self.sheet.hint("p_value", "cluster_df", f"{text} to cov_kwds")

    @property
    def _r_has_t_tests(self) -> bool | None:
        """Whether R's p-values are larger than the normal's. None if it has none, or they are neither."""
        in_r = self.sheet.in_r
        if "p_value" not in in_r:
            return None
        p_values = floats(in_r["p_value"])
        normal = floats(wald_table(None, in_r["estimate"], in_r["std_error"])["p_value"])
        given = (p_values > UNDERFLOW) & np.isfinite(normal)
        if not given.any():
            return None
        if np.allclose(p_values[given], normal[given], rtol=1e-9, atol=0):
            return False
        return True if (p_values[given] >= normal[given]).all() else None
