"""The arguments that are not data: R's functions as tables, its fits, its files, and members of results."""

from __future__ import annotations

import keyword
import math
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Sequence

from .package_signatures import matched

# A port may reach the point that R asked about by other arithmetic.
_RTOL_OF_A_QUESTION = 1e-12
_MOST_TERMS = 100  # in a formula; patsy runs out of stack on several hundred
_FAMILIES = {"gaussian": "Gaussian", "binomial": "Binomial", "poisson": "Poisson", "Gamma": "Gamma"}
_LINKS = {"cloglog": "CLogLog", "cauchit": "Cauchy", "inverse": "InversePower", "1/mu^2": "InverseSquared"}


class NoAnswer(BaseException):
    """The port asked a callback something that R did not. `except Exception` in the port must not hide it."""


class AnswerTable:
    """Takes the place of an R function. `rows` holds what R gave it, and what it returned."""

    def __init__(self, rows: Sequence[tuple[Sequence[Any], Any]]) -> None:
        self._whole = [([*map(_flat, given)], value) for given, value in rows]
        # R may have asked about a vector at once where the port asks value by value, or the reverse.
        self._by_value = [
            ([[item], *others], answer)
            for (first, *others), value in (row for row in self._whole if row[0])
            if len(first) == len(_flat(value))
            for item, answer in zip(first, _flat(value))
        ]

    def __call__(self, *positional: Any, **keywords: Any) -> Any:
        given = [*positional, *keywords.values()]
        asked = [*map(_flat, given)]
        try:
            return _copy(_looked_up(self._whole, asked))
        except NoAnswer:
            if not given:
                raise
        values = [_looked_up(self._by_value, [[item], *asked[1:]]) for item in asked[0]]
        if not getattr(given[0], "ndim", isinstance(given[0], (list, tuple))):
            return values[0]
        if isinstance(given[0], (list, tuple)):
            return values
        import numpy

        return numpy.array(values).reshape(given[0].shape)


def _looked_up(rows: Sequence[tuple[list[list[Any]], Any]], asked: list[list[Any]]) -> Any:
    for given, value in rows:
        is_same_shape = [*map(len, given)] == [*map(len, asked)]
        if is_same_shape and all(all(map(_is_same, one, other)) for one, other in zip(given, asked)):
            return value
    raise NoAnswer


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, (int, float)) and isinstance(other, (int, float)):
        return math.isclose(one, other, rel_tol=_RTOL_OF_A_QUESTION) or (one != one and other != other)
    return (one == other) is True


def _flat(value: Any) -> list[Any]:
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        value = list(value.values())
    return (
        [item for member in value for item in _flat(member)] if isinstance(value, (list, tuple)) else [value]
    )


def _copy(value: Any) -> Any:
    return value.copy() if hasattr(value, "copy") else value


def member_of(value: Any, *path: str | int) -> Any:
    """What R has at these names or positions, in a list, dict or object. Raises LookupError."""
    for step in path:
        if isinstance(step, int):
            items = list(value.values()) if isinstance(value, Mapping) else value
            if not isinstance(items, (list, tuple)):
                raise LookupError(step)
            value = items[step]
        elif isinstance(value, Mapping):
            value = value[matched([step], (name for name in value if isinstance(name, str)))[step]]
        else:
            value = getattr(value, matched([step], (name for name in dir(value) if name[0] != "_"))[step])
    return value


def copy_of_file(name: str, content: bytes) -> str:
    path = Path(tempfile.mkdtemp(), name)
    path.write_bytes(content)
    return str(path)


def statsmodels_fit(recipe: Mapping[str, Any]) -> Any:
    """The fit that R/fits.R describes. Its coefficients have R's order and names, but for "Intercept"."""
    import statsmodels.api as sm

    data, terms = recipe["data"], recipe["terms"]
    levels = {name: list(data[name].cat.categories) for name in data if data[name].dtype == "category"}
    # patsy would move a factor ahead of the numbers, so one that R has behind them is coded by `dummies`.
    is_factor = [len(term) == 1 and term[0] in levels for term in terms]
    leading = {term[0] for term in terms[: [*is_factor, False].index(False)]}
    leading -= {name for term in terms if len(term) > 1 for name in term}

    def variable(name: str) -> str:
        return (
            f"dummies({_quoted(name)}, levels[{name!r}])"
            if name in levels.keys() - leading
            else _quoted(name)
        )

    right = [":".join(map(variable, term)) for term in terms]
    if len(right) > _MOST_TERMS and not levels and all(len(term) == 1 for term in terms):
        predictors, right = data[[term[0] for term in terms]].to_numpy(), ["predictors"]  # noqa: F841
    right = (right or ["1"]) if "(Intercept)" in recipe["names"] else ["0", *right]
    formula = f"{_quoted(data.columns[0])} ~ {' + '.join(right)}"
    weights = None if recipe.get("weights") is None else recipe["weights"].to_numpy()
    options = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if "family" in recipe:
            offset = None if recipe["offset"] is None else recipe["offset"].to_numpy()
            model = sm.GLM.from_formula(
                formula, data, family=_family(recipe), var_weights=weights, offset=offset
            )
            options = {"start_params": recipe["start"], "maxiter": 1}
            if recipe["family"] not in ("binomial", "poisson"):
                options["scale"] = recipe["dispersion"]
        elif weights is None:
            model = sm.OLS.from_formula(formula, data)
        else:
            model = sm.WLS.from_formula(formula, data, weights=weights)
        assert len(recipe["names"]) == len(model.exog_names)
        model.data.xnames = [name.replace("(Intercept)", "Intercept") for name in recipe["names"]]
        return model.fit(**options)


def dummies(values: Any, levels: list[str]) -> Any:
    """A column of 0 and 1 for each level but the first."""
    import numpy

    return (numpy.asarray(values, str)[:, None] == numpy.asarray(levels[1:], str)).astype(float)


def _family(recipe: Mapping[str, Any]) -> Any:
    from statsmodels.genmod import families

    link = getattr(families.links, _LINKS.get(recipe["link"], recipe["link"].title()))()
    return getattr(families, _FAMILIES.get(recipe["family"].replace("quasi", ""), "InverseGaussian"))(link)


def _quoted(name: str) -> str:
    is_plain = (
        name.isidentifier()
        and not keyword.iskeyword(name)
        and name not in ("C", "I", "Q", "dummies", "levels", "predictors")
    )
    return name if is_plain else f"Q({name!r})"
