"""The sheet on which a family lists each of Python's values beside R's, and helpers for their numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.message import Count, Message, Name, Words
from rtwin.values import Field, Pairing, RModel

RECORD_AGAIN = Message("record again, with pytest --rtwin-mode=record")
Floats = NDArray[np.float64]

# The rounding error of a long sum or a decomposition, relative to the size of what went in.
NOISE = 1e-14
# Libraries flush a p-value to zero at different points below this.
UNDERFLOW = 1e-300
# A setting that is a fraction, such as 1 - alpha, may be off in its last bits.
_SETTING_RTOL = 1e-12
# Rows with equal values change places by rounding. That is not worth a note. It has no effect on the verdict.
_VISIBLE_MOVE = 1e-6


def floats(values: Any) -> Floats:
    """An array of at least one dimension, with NaN for what is missing."""
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.to_numpy(float, na_value=np.nan)
    return np.atleast_1d(np.asarray(np.nan if values is pd.NA else values, float))


def largest(values: Any) -> float:
    """The greatest finite magnitude, or 0."""
    sizes = np.abs(floats(values))
    return float(sizes[np.isfinite(sizes)].max(initial=0))


def noted(*notes: str | None) -> str | None:
    """Several conversions as one note."""
    return Words("; ").join(filter(None, notes)) or None


def listed(names: Iterable[Any]) -> Message:
    """The user's names, with commas between them."""
    return Words(", ").join(map(Name, names))


class Sheet:
    """Collects Python's values beside R's. A field that R's result lacks is listed, never an error."""

    def __init__(self, in_r: RModel) -> None:
        self.in_r = in_r
        self.title = ""  # what the verdict calls the two, if not by their family's name
        self.same_settings = True  # so far, no count or setting differs
        self._fields: dict[str, Field] = {}
        self._missing: dict[str, str] = {}
        self._not_compared: dict[str, str] = {}
        self._invariances: list[str] = []
        self._hints: dict[str, tuple[str, str]] = {}

    def has(self, name: str) -> bool:
        """Whether R's result has this field. If it should and does not, that is listed."""
        if name not in self.in_r and name not in self.in_r.inapplicable:
            self._not_compared[name] = Message("R's result or its recording does not have it")
        return name in self.in_r

    def add(self, name: str, python: Any, *, r: Any = None, within: Any = None, **options: Any) -> None:
        """Compare `python` with R's field of this name, or with `r`. The options are `Field`'s.

        `within` is an absolute allowance for where an optimiser stopped. A user's own rtol replaces it.
        """
        if r is None and not self.has(name):
            return
        field = Field(name, self.in_r[name] if r is None else r, python, **options)
        if within is not None:
            field = replace(field, floor=field.floor + within, reported=field)
        self._fields[name] = field

    def add_all(self, values: Mapping[str, Any], **options: Any) -> "Sheet":
        for name, value in values.items():
            self.add(name, value, **options)
        return self

    def settings(self, **values: Any) -> None:
        """Compare counts and settings exactly, before all else. A difference is its own hint."""
        for name, value in values.items():
            self.setting(name, value)

    def setting(
        self,
        name: str,
        python: Any,
        fix: str | None = None,
        *,
        r: Any = None,
        converted: str | None = None,
        mend: str | None = None,
    ) -> None:
        """Compare one count or setting. `fix`, also accepted as `mend`, says how to give Python R's."""
        if r is None and not self.has(name):
            return
        r = self.in_r[name] if r is None else r
        if not isinstance(r, str | bool) and np.ndim(r) == np.ndim(python) == 0:
            r, python = _whole_if_it_is(r), _whole_if_it_is(python)
        self.add(name, python, r=r, rtol=_SETTING_RTOL, decisive=True, converted=converted)
        if _same_setting(r, python):
            return
        fix = fix or mend
        if self.same_settings:
            self.hint(name, name, _fix_first(name, r, python, fix))
        elif fix:
            self.hint(name, name, fix)
        self.same_settings = False

    def add_rows(self, name: str, python: Any, *, r: Any = None, **options: Any) -> None:
        """Add a value, or a row of values, for each row of the data.

        The order of the rows changes no regression, so the k-th smallest values of the two sides are
        compared. They are shown in R's order.
        """
        if r is None and not self.has(name):
            return
        r, python = floats(self.in_r[name] if r is None else r), floats(python)
        if r.shape == python.shape:
            by_rank = np.empty_like(python)
            np.put_along_axis(by_rank, np.argsort(r, axis=0, kind="stable"), np.sort(python, axis=0), axis=0)
            if largest(by_rank - python) > _VISIBLE_MOVE * largest(r):
                note = Message("matched by rank, since the order of the rows does not change a fit")
                options["converted"] = noted(options.get("converted"), note)
            python = by_rank
        self.add(name, python, r=r, **options)

    def compares(self, *names: str) -> bool:
        """Whether any of these fields has been added."""
        return not self._fields.keys().isdisjoint(names)

    def skip(self, reason: str, *names: str) -> None:
        """List these fields as not compared; with no names, every field of R's not yet dealt with."""
        dealt_with = {*self._fields, *self._missing, *self._not_compared}
        for name in names or [name for name in self.in_r if name not in dealt_with]:
            self._fields.pop(name, None)
            if name in self.in_r:
                self._not_compared[name] = reason

    def unavailable(self, name: str, reason: str) -> None:
        """List a field that R could not give for this model."""
        self._not_compared[name] = reason

    def require(self, name: str, reason: str) -> None:
        """Python lacks this field: an error, unless the check excludes it."""
        self._fields.pop(name, None)
        self._missing[name] = reason

    def invariance(self, text: str) -> None:
        self._invariances.append(text)

    def hint(self, name: str, cause: str, text: str) -> None:
        """A cause that the models prove, shown if the field differs. The first one for a field stands."""
        self._hints.setdefault(name, (cause, text))

    def in_place_of(self, reported: "Sheet") -> "Sheet":
        """This sheet is of fits that were continued. Keep each field as it is in `reported`, too."""
        for name, field in self._fields.items():
            self._fields[name] = replace(field, reported=reported._fields.get(name))
        return self

    def pairing(self) -> Pairing:
        fields = tuple(self._fields.values())
        return Pairing(
            fields, self._missing, self._not_compared, tuple(self._invariances), self._hints, self.title
        )


def _fix_first(name: str, r: Any, python: Any, fix: str | None) -> Message:
    if name == "rows_used" and isinstance(r, int) and isinstance(python, int):
        fact = Message("R used {} and Python {}", Count(r, "row"), Count(python, "row"))
    else:
        fact = Message("R and Python differ in {}", Words(name))
    return Message("{}. Fix that first: {}", fact, fix) if fix else Message("{}. Fix that first", fact)


def _whole_if_it_is(value: Any) -> Any:
    return int(value) if isinstance(value, float | np.floating) and float(value).is_integer() else value


def _same_setting(r: Any, python: Any) -> bool:
    if isinstance(r, float) and isinstance(python, float):
        return bool(np.isclose(r, python, _SETTING_RTOL, 0))
    return np.ravel(r).tolist() == np.ravel(python).tolist()
