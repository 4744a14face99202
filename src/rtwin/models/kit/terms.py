"""Fields with one value for each term of a regression."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtwin.labels import match_row_labels, match_terms
from rtwin.labels.terms import INTERCEPT
from rtwin.message import Message, Name, Words
from rtwin.models.kit.sheet import UNDERFLOW, Floats, Sheet, floats, listed, noted
from rtwin.values import RModel

LIKELIHOOD = ("log_likelihood", "aic", "bic")


def hint_at_tests(sheet: Sheet, *, in_r: bool, in_python: bool, option: str = "use_t") -> None:
    """Say so if only one side's tests are from t."""
    if in_r != in_python:
        sources = ("t", "the normal") if in_r else ("the normal", "t")
        template = "R's p-values are from {} and Python's from {}; pass {}={} to fit"
        text = Message(template, Words(sources[0]), Words(sources[1]), Words(option), Words(str(in_r)))
        sheet.hint("p_value", "t_or_z", text)


def has_intercept(in_r: Mapping[str, Any]) -> bool:
    return "estimate" not in in_r or INTERCEPT in in_r["estimate"].index


def with_r_names(in_r: RModel, r_terms: Iterable[str], names: Sequence[str]) -> tuple[list[str], str | None]:
    """Python's terms, under R's names where only the rules for terms match the two; and a note of those.

    The others keep Python's names, so that the comparison matches them and reports how.
    """
    r_terms = list(r_terms)
    as_terms = match_terms(r_terms, names, in_r.renames)
    as_labels = set(match_row_labels(r_terms, names, in_r.renames).python)
    pairs = zip(as_terms.r, as_terms.python, strict=True)
    renamed = {other: r_terms[at] for at, other in pairs if other not in as_labels}
    note = Words(", ").join(Message("{} = {}", Name(term), Name(names[at])) for at, term in renamed.items())
    return [renamed.get(at, name) for at, name in enumerate(names)], note or None


class Terms:
    """R's terms beside Python's. A term that R found aliased is left out if Python left it out too."""

    def __init__(self, in_r: RModel, names: Sequence[str] | None, count: int) -> None:
        r_estimates = in_r.get("estimate", in_r.get("std_error", pd.Series(dtype=float)))
        self.names: list[str] | None
        self._renamed: str | None
        self.names, self._renamed = (
            (None, None) if names is None else with_r_names(in_r, r_estimates.index, names)
        )
        aliased = np.isnan(floats(r_estimates))
        # For each of R's terms, the position of Python's, or -1.
        self.position = np.full(len(aliased), -1)
        if names is not None:
            matched = match_terms(list(r_estimates.index), names, in_r.renames)
            self.position[matched.r] = matched.python
        elif count == len(aliased):
            self.position[:] = range(count)
        elif count == np.sum(~aliased):
            self.position[~aliased] = range(count)
        self.kept = ~aliased | (self.position >= 0)
        self.complete = bool((self.position[self.kept] >= 0).all()) and count == self.kept.sum()
        self._left_out = listed(r_estimates.index[~self.kept])

    @classmethod
    def of(cls, in_r: RModel, table: pd.DataFrame) -> "Terms":
        """For a table with a row for each term. Rows that have no names are R's terms in order."""
        named = all(isinstance(name, str) for name in table.index)
        return cls(in_r, list(table.index) if named else None, len(table))

    def gaps(self, r: Any, python: Floats | None) -> Floats:
        """How far Python's value is from R's, for each of R's terms; NaN where either has none."""
        gaps, both = np.full(len(self.position), np.nan), self.position >= 0
        if r is not None and python is not None:
            with np.errstate(all="ignore"):
                gaps[both] = np.abs(floats(r)[both] - python[self.position[both]])
        return gaps

    def distance(self, r: Any, python: Floats | None, errors: Any) -> float:
        """The largest gap between two sets of estimates, in standard errors; infinite if terms differ."""
        if not self.complete or r is None or errors is None:
            return np.inf
        with np.errstate(all="ignore"):
            gaps = (self.gaps(r, python) / floats(errors))[self.kept]
        return float(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).max(initial=0))

    def add(
        self,
        sheet: Sheet,
        table: Mapping[str, Any] | pd.DataFrame,
        noise: Any,
        *,
        error_noise: float = 0.0,
        rtol: float = 1e-8,
        converted: Mapping[str, str | None] | None = None,
        options: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """Add the table's columns.

        `noise` is the rounding noise of each of R's estimates, and `error_noise` that of a standard
        error, relative to it. `options` are further ones of `Sheet.add`, by column.
        """
        in_r, notes = sheet.in_r, dict(converted or {})
        aliased = self._left_out and Message("aliased in R and left out in Python: {}", self._left_out)
        notes["estimate"] = noted(notes.get("estimate"), self._renamed, aliased)
        errors = floats(in_r.get("std_error", 0.0))
        with np.errstate(all="ignore"):
            floors = {
                "estimate": noise,
                "std_error": error_noise * errors,
                "statistic": noise / errors + error_noise * np.abs(floats(in_r.get("statistic", 0.0))),
                "p_value": UNDERFLOW,
                # An end of an interval may lie near zero, and is no more exact than its two parts.
                "conf_low": noise + (error_noise + 1e-2 * rtol) * errors,
            }
        floors["conf_high"] = floors["conf_low"]
        for name, values in table.items():
            if not sheet.has(name):
                continue
            kept = self.kept if len(self.kept) else np.ones(len(in_r[name]), bool)
            # A small p-value magnifies the relative error of its statistic by that statistic squared.
            chosen = {"floor": floors[name], "rtol": min(100 * rtol, 1e-5) if name == "p_value" else rtol}
            chosen |= (options or {}).get(name, {})
            for by_term in chosen.keys() & {"floor", "within"}:
                chosen[by_term] = np.broadcast_to(chosen[by_term], len(kept))[kept]
            python = floats(values) if self.names is None else pd.Series(floats(values), self.names)
            sheet.add(name, python, r=in_r[name][kept], converted=notes.get(name), **chosen)
