"""Causes in how a model was specified."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from rtwin.diagnose.hints.evidence import Evidence, close, whole
from rtwin.diagnose.hints.registry import register_hint
from rtwin.labels.normal_form import is_missing
from rtwin.labels.terms import is_intercept, split_level, term_key
from rtwin.message import Message, Name, Words
from rtwin.results.comparison import Hint

_SOLVER = 1e-5  # two fits of one model agree at least this well
MOST_TERMS = 60  # the search for a factor's effects grows with the square


def _main_effects(labels: Iterable[Any]) -> list[str]:
    return [label for label in labels if isinstance(label, str) and ":" not in term_key(label)]


def _intercept_first(evidence: Evidence) -> tuple[np.ndarray, np.ndarray] | None:
    """Each side's estimates, those on that side only too."""
    if not evidence.coefficients or evidence.r.dtype != float or evidence.python.dtype != float:
        return None
    at = next((at for at, label in enumerate(evidence.labels) if is_intercept(label)), None)
    if at is None:
        return None
    r, python = (
        np.array(
            [values[at], *np.delete(values, at), *(np.nan if x is None else x for x in only.values())],
            dtype=float,
        )
        for values, only in ((evidence.r, evidence.only_r), (evidence.python, evidence.only_python))
    )
    return r, python


@register_hint
def anova_order(evidence: Evidence) -> Hint | None:
    r, python = evidence.numbers
    residual = [at for at, label in enumerate(evidence.labels) if str(label) in ("Residuals", "Residual")]
    if not (residual or evidence.named("sum.?sq|ss")) or len(r) != evidence.r.size or len(r) < 3 or whole(r):
        return None
    at = residual[0] if residual else -1
    if (
        r.min() >= 0
        and not evidence.near
        and close(r[at], python[at])
        and close(r.sum() - r[at], python.sum() - python[at])
    ):
        text = Message(
            "the same total, split otherwise: sequential sums of squares depend on the order of terms, "
            "and patsy puts categorical ones first"
        )
        return Hint("anova_order", text)
    return None


@register_hint
def contrasts(evidence: Evidence) -> Hint | None:
    text = Message("a factor is coded with other contrasts; in the formula, C() takes Sum, Poly or Treatment")
    r_keys = {term_key(label) for label in _main_effects(evidence.only_r)}
    for label in _main_effects(evidence.only_python):
        variable, level = split_level(label)
        if level and (key := term_key(variable)):
            if f"{key}L" in r_keys and level != "L":
                return Hint("contrasts", Message("R gives an ordered factor polynomial contrasts; {}", text))
            if _are_codings({name.removeprefix(key) for name in r_keys if name.startswith(key)}, level):
                return Hint("contrasts", text)
    estimates = _intercept_first(evidence)
    if estimates is None or not len(estimates[0]) == len(estimates[1]) <= MOST_TERMS:
        return None
    return Hint("contrasts", text) if _sums_to_zero(*estimates) or _sums_to_zero(*estimates[::-1]) else None


def _are_codings(r_suffixes: set[str], python_level: str) -> bool:
    """Whether the labels of one side name contrasts, as R's g1, g2 and patsy's g[S.a] do."""
    numbered = {"1", "2"} <= r_suffixes or ("1" in r_suffixes and not python_level.isdigit())
    return bool(r_suffixes) and (python_level.startswith(("S.", "H.", "D.", ".L")) or numbered)


def _sums_to_zero(treatment: np.ndarray, summed: np.ndarray) -> bool:
    """Under sum contrasts the intercept is the mean of the levels, and the first effect undoes that move."""
    move = summed[0] - treatment[0]
    if not move or not any(close(-move, effect, _SOLVER) for effect in summed[1:]):
        return False
    starts = range(1, len(treatment))
    means = (np.cumsum(treatment[start:]) / np.arange(2, len(treatment) - start + 2) for start in starts)
    return any(np.isclose(mean, move, rtol=_SOLVER, atol=0).any() for mean in means)


@register_hint
def reference_level(evidence: Evidence) -> Hint | None:
    text = Message(
        "a factor has another reference level: R sorts levels without regard to case, or as the script says; "
        "give pandas the same order in a Categorical"
    )
    if (estimates := _intercept_first(evidence)) is not None:
        r, python = estimates
        move = python[0] - r[0]
        moved = np.isclose(r[1:], move, rtol=_SOLVER, atol=0).any()
        if move and moved and np.isclose(python[1:], -move, rtol=_SOLVER, atol=0).any():
            return Hint("reference_level", text)
    # With several factors or interactions the values are tangled, but each factor swaps one label.
    in_r = [term_key(label) for label in _main_effects(evidence.only_r)]
    in_python = [split_level(label) for label in _main_effects(evidence.only_python) if "[T." in label]
    variables = [term_key(variable) for variable, _ in in_python]
    swapped = all(sum(key.startswith(variable) for key in in_r) == 1 for variable in variables)
    if (
        in_python
        and len(set(variables)) == len(in_python) == len(in_r)
        and swapped
        and len(evidence.wrong[0])
    ):
        return None if contrasts(evidence) else Hint("reference_level", text)
    return None


@register_hint
def factor_as_number(evidence: Evidence) -> Hint | None:
    if not evidence.coefficients:
        return None
    if name := _with_numbered_levels(evidence.only_python, evidence.only_r):
        template = "R takes {} as a factor, and Python as a number; write C({})"
        return Hint("factor_as_number", Message(template, name, name))
    if name := _with_numbered_levels(evidence.only_r, evidence.only_python):
        template = "Python takes {} as a factor, and R as a number; drop C({})"
        return Hint("factor_as_number", Message(template, name, name))
    return None


def _with_numbered_levels(bare: Iterable[Any], levelled: Iterable[Any]) -> Message | None:
    """A term of one side, such as `cyl`, for which the other has `cyl6`."""
    keys = [term_key(label) for label in _main_effects(levelled)]
    for name in _main_effects(bare):
        if any(re.fullmatch(rf"{re.escape(term_key(name))}-?[\d.]+", key) for key in keys):
            return Name(name)
    return None


@register_hint
def coding(evidence: Evidence) -> Hint | None:
    estimates = _intercept_first(evidence)
    if estimates is None or not evidence.numeric or len(evidence.wrong[0]) != 1:
        return None
    r, python = estimates
    terms = [label for label in evidence.labels if not is_intercept(label)]
    moved = np.flatnonzero(np.isclose(np.abs(r[1:]), abs(r[0] - python[0]), rtol=_SOLVER, atol=0))
    if len(moved) != 1 or not close(r[1:], python[1:], _SOLVER):
        return None
    more = "more" if (r[0] - python[0]) / r[1:][moved[0]] > 0 else "less"
    template = "Python's column for {} is 1 {} than R's, in every row"
    return Hint("coding", Message(template, Name(terms[moved[0]]), Words(more)))


@register_hint
def aliased(evidence: Evidence) -> Hint | None:
    if not evidence.coefficients or evidence.r.dtype != float or evidence.python.dtype != float:
        return None
    if evidence.r.shape != evidence.python.shape:
        return None
    if (np.isnan(evidence.r) & np.isfinite(evidence.python)).any() and not np.isnan(evidence.python).any():
        text = Message(
            "R reports an aliased term as NA; statsmodels shares its effect among the terms, so drop it"
        )
        return Hint("aliased", text)
    if evidence.only_r and all(map(is_missing, evidence.only_r.values())) and not evidence.only_python:
        return Hint("aliased", Message("R lists an aliased term, as NA, that Python leaves out"))
    return None
