"""Compare any fit's table of coefficients with R's, where little is known of R's model but its table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.message import Message, Words
from rtwin.models.kit import covariances, tolerances
from rtwin.models.kit.coefficients import add_coefficients
from rtwin.models.kit.fits import Fit, add_level, add_penalty
from rtwin.models.kit.kinds import is_a, libraries
from rtwin.models.kit.parameters import as_in_r
from rtwin.models.kit.sheet import UNDERFLOW, Sheet, floats
from rtwin.models.kit.terms import Terms, hint_at_tests
from rtwin.models.kit.wald import COLUMNS, DEFAULT_LEVEL, INFERENCE, wald_table

_FROM_TESTS = ("p_value", "conf_low", "conf_high")


def add_any_fit(
    sheet: Sheet, result: Any, fit: Fit, log_likelihood: float | None = None, level: float = DEFAULT_LEVEL
) -> None:
    """Compare the columns that R has, and name the option of Python's that would give R's errors or tests."""
    table, note = as_in_r(sheet, result, fit.table.assign(position=range(len(fit.table))), level)
    tables = _Tables(sheet, result, fit, Terms.of(sheet.in_r, table), level, dict.fromkeys(COLUMNS, note))
    if "conf_low" in sheet.in_r:
        add_level(sheet, fit, level)
    if fit.penalised:
        add_penalty(sheet)
    elif not fit.converged:
        sheet.hint("estimate", "convergence", Message("Python's fit did not converge; raise maxiter"))
    if "std_error" in table:
        table = tables.without_blanks(tables.with_r_tests(tables.with_r_errors(table)))
    else:
        sheet.require("std_error", Message("Python's fit has none"))
    add_coefficients(
        sheet,
        table[[name for name in COLUMNS if name in sheet.in_r and name in table]],
        iterative=fit.iterative,
        log_likelihood=log_likelihood,
        converted=tables.converted,
        p_floor=fit.p_floor,
    )


def hint_at_mixed_tests(sheet: Sheet) -> None:
    """For R's tests from t beside MixedLM's, which are always from the normal."""
    names = [name for name in _FROM_TESTS if name in sheet.in_r]
    text = Message(
        "R's tests are from t, and MixedLM has only the normal, which gives smaller p-values and "
        "narrower limits. No option changes this. To compare the rest, pass ignore={}",
        Words(str(names)),
    )
    for name in names:
        sheet.hint(name, "t_or_z", text)


@dataclass(frozen=True)
class _Tables:
    """R's table and Python's."""

    sheet: Sheet
    result: Any
    fit: Fit
    terms: Terms
    level: float
    converted: dict[str, str | None]  # by column; filled in as the table is converted

    def with_r_errors(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its errors as R's class defines them, where Python has no option for that."""
        if "position" not in table:  # a table of thresholds, whose rows are not the fit's
            return table
        rows = table["position"].to_numpy()
        if found := covariances.as_r_defines(self.sheet.in_r, self.result):
            errors, note = found
            self.converted.update(dict.fromkeys(INFERENCE, note))
            df = self.fit.df_residual if self.fit.t_tests else None
            table = wald_table(None, table["estimate"], errors[rows], df, self.level).set_axis(table.index)
        if (
            self._gap("estimate", table["estimate"])
            <= self._allowed
            < self._gap("std_error", table["std_error"])
        ):
            self._hint_at_errors(rows)
        return table

    def with_r_tests(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with tests and limits from R's distribution, where Python has no option for that."""
        from_t = self._r_has_t_tests
        if from_t is None:
            return table
        if from_t and is_a(self.result, "statsmodels.MixedLM"):
            hint_at_mixed_tests(self.sheet)
        elif "statsmodels" in libraries(self.result):
            hint_at_tests(self.sheet, in_r=from_t, in_python=self.fit.t_tests)
            self._hint_at_clusters(table)
        # linearmodels' `debiased` changes the errors along with the tests, so it cannot be used for this.
        elif self.fit.t_tests != from_t and (not from_t or "linearmodels" in libraries(self.result)):
            df, source = (self.fit.df_residual, "t") if from_t else (None, "the normal")
            self.converted.update(dict.fromkeys(_FROM_TESTS, Message("from {}, as in R", Words(source))))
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
                self.converted[name] = Message("left out for the rows where R has none")
        return table

    @property
    def _allowed(self) -> float:
        return tolerances.ERRORS if self.fit.iterative else 1e-8

    def _gap(self, name: str, values: Any) -> float:
        in_r = self.sheet.in_r
        return self.terms.distance(in_r[name], floats(values), in_r["std_error"])

    def _hint_at_errors(self, rows: Any) -> None:
        """The estimates agree, and the errors do not."""
        needs_t = "statsmodels" in libraries(self.result) and self._r_has_t_tests
        for option, errors in covariances.by_options(self.result):
            if self._gap("std_error", errors[rows]) <= self._allowed:
                options = option + Words(", use_t=True") if needs_t else option
                text = Message("Python's fit gives R's standard errors with {}", options)
                self.sheet.hint("std_error", "covariance", text)
        clustered = covariances.without_rows_correction(self.result)
        if clustered is not None and self._gap("std_error", clustered[rows]) <= self._allowed:
            text = Message(
                "statsmodels multiplies a clustered covariance by (n - 1) / (n - k), and R's does not. "
                'No option of statsmodels gives R\'s; give vcovCL type = "HC1"'
            )
            self.sheet.hint("std_error", "covariance", text)
        if (
            self.converted["std_error"]
            and self._gap("std_error", self.fit.table["std_error"].iloc[rows]) <= self._allowed
        ):
            text = Message(
                "Python's standard errors agree before they are converted, so R's table is from another "
                "kind of model than rtwin assumed; compare the model itself, or the table's columns"
            )
            self.sheet.hint("std_error", "covariance", text)
        if ignored := covariances.ignored_option(self.result):
            self.sheet.hint("std_error", "covariance", ignored)

    def _hint_at_clusters(self, table: pd.DataFrame) -> None:
        if self.fit.covariance != "cluster" or not self.terms.complete:
            return
        by_rows = wald_table(None, table["estimate"], table["std_error"], self.fit.df_residual)["p_value"]
        p_values = self.sheet.in_r["p_value"]
        if self.terms.distance(p_values, floats(by_rows), p_values) < 1e-6:
            text = Message(
                'R takes the degrees of freedom from the rows, not the clusters; add "df_correction": '
                "False to cov_kwds"
            )
            self.sheet.hint("p_value", "cluster_df", text)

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
