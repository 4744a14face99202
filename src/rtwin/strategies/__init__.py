"""Hypothesis strategies for the inputs on which ports break.

They carry missing values, ties, length one, constant columns, unused and mixed-case levels, and wide
scales. A failing example shrinks to a few rows, and prints as code that needs only `import pandas as pd`.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from operator import ne
from typing import Any

import pandas as pd

from rtwin.settings.extras import need

try:
    from hypothesis import assume
    from hypothesis import strategies as st
    from hypothesis.errors import InvalidArgument
except ImportError:
    need("hypothesis")  # names the extra
    raise

from rtwin.strategies.columns import MOST_LEVELS, Kind, Style, Traps, draw_style, require_kind
from rtwin.strategies.responses import ERRORS, RESPONSES, draw_response
from rtwin.values.as_code import as_code, printing_as_code

__all__ = ["as_code", "frames", "model_data", "vectors"]

_COLUMNS = {"x": "numeric", "n": "integer", "g": "factor"}
_PREDICTORS = {"x1": "numeric", "x2": "numeric", "g": "factor"}
_KEPT = st.sampled_from([False, *[True] * 11])
_GROUPS = ("factor", "ordered", "character")
_SPARE_ROWS = 2  # complete rows beyond one for each coefficient that there can be


@st.composite
def vectors(
    draw: st.DrawFn,
    kind: Kind = "numeric",
    *,
    min_size: int = 1,
    max_size: int = 20,
    missing: bool = True,
    constant: bool = True,
    wide: bool = True,
    unused_levels: bool = True,
) -> pd.Series:
    """A Series with at least one value that is not missing, unless `min_size` is 0.

    kind: "numeric", "integer", "logical", "character", "factor", "ordered", "date", or a strategy for cells.
    missing, constant, wide, unused_levels: pass False to keep that trap out.
    """
    traps = Traps(missing, constant, wide, unused_levels)
    return printing_as_code(_draw_frame(draw, {"x": kind}, min_size, max_size, traps)["x"].rename(None))


@st.composite
def frames(
    draw: st.DrawFn,
    columns: Mapping[str, Kind] = _COLUMNS,
    *,
    min_rows: int = 1,
    max_rows: int = 20,
    missing: bool = True,
    constant: bool = True,
    wide: bool = True,
    unused_levels: bool = True,
) -> pd.DataFrame:
    """A DataFrame with these kinds of column, and at least one complete row unless `min_rows` is 0."""
    traps = Traps(missing, constant, wide, unused_levels)
    return printing_as_code(_draw_frame(draw, columns, min_rows, max_rows, traps))


@st.composite
def model_data(
    draw: st.DrawFn,
    predictors: Mapping[str, Kind] = _PREDICTORS,
    response: str = "numeric",
    *,
    min_rows: int = 1,
    max_rows: int = 60,
    missing: bool = True,
    constant: bool = True,
    wide: bool = True,
    unused_levels: bool = True,
) -> pd.DataFrame:
    """The predictors and a response `y` that depends on them, to which R can fit `y ~ .`.

    There are more complete rows than coefficients, and in them `y` and every factor take two values or more.

    response: "numeric", "binary" (0 and 1), "count", "positive" or "factor".
    """
    if response not in RESPONSES:
        raise InvalidArgument(f"{response!r} is not a kind of response. Use one of {', '.join(RESPONSES)}.")
    if "y" in predictors:
        raise InvalidArgument("y is the name of the response, so no predictor can have it.")
    traps = Traps(missing, constant, wide, unused_levels)
    # R stops at a factor with one level, where it takes a constant number for an aliased term.
    varying = [name for name, kind in predictors.items() if not (constant and kind in ("numeric", "integer"))]
    styles = _draw_styles(draw, predictors, traps, varying)
    coefficients = 1 + sum(MOST_LEVELS - 1 if kind in _GROUPS else 1 for kind in predictors.values())
    complete = coefficients + _SPARE_ROWS
    least = max(min_rows, complete)
    cells = _draw_cells(draw, {**styles, "y": Style(ERRORS, "int64")}, complete, least, max_rows, varying)
    frame = pd.DataFrame({name: style.series(cells[name], traps) for name, style in styles.items()})
    frame.insert(0, "y", draw_response(draw, response, frame, cells["y"]))
    kept = frame.dropna()
    assume(all(kept[name].nunique() > 1 for name in ["y", *varying]))
    return printing_as_code(frame)


def _draw_frame(
    draw: st.DrawFn, kinds: Mapping[str, Kind], least: int, most: int, traps: Traps
) -> pd.DataFrame:
    varying = [] if traps.constant else list(kinds)
    styles = _draw_styles(draw, kinds, traps, varying)
    complete = 2 if varying else min(least, 1)
    cells = _draw_cells(draw, styles, complete, max(least, complete), most, varying)
    return pd.DataFrame({name: style.series(cells[name], traps) for name, style in styles.items()})


def _draw_styles(
    draw: st.DrawFn, kinds: Mapping[str, Kind], traps: Traps, varying: list[str]
) -> dict[str, Style]:
    if not isinstance(kinds, Mapping) or not kinds:
        raise InvalidArgument(f"Name each column's kind, as in {_COLUMNS}; not {kinds!r}.")
    for kind in kinds.values():
        require_kind(kind)
    return {
        name: draw_style(draw, kind, replace(traps, constant=name not in varying))
        for name, kind in kinds.items()
    }


def _require_rows(least: int, most: int) -> None:
    if not 0 <= least <= most:
        raise InvalidArgument(f"At least {least} rows are needed, but at most {most} are allowed.")


def _draw_cells(
    draw: st.DrawFn, styles: dict[str, Style], complete: int, least: int, most: int, varying: list[str]
) -> dict[str, list[Any]]:
    """The cells by column. `complete` rows have none missing, and in them each of `varying` varies."""
    _require_rows(least, most)
    complete_last: bool = draw(st.booleans())
    whole = st.tuples(*(style.values for style in styles.values()))
    rows = [list(draw(whole)) for _ in range(complete)]
    for at, (name, style) in enumerate(styles.items()):
        if name in varying and all(row[at] == rows[0][at] for row in rows):
            rows[at % complete][at] = draw(style.values.filter(partial(ne, rows[0][at])))
    # Hypothesis cannot cut a wide row out of the middle of a list, but it can shrink a row's flag to False.
    flagged = st.tuples(_KEPT, *(style.cells for style in styles.values()))
    drawn = draw(st.lists(flagged, min_size=least - complete, max_size=most - complete))
    dropped = [at for at, row in enumerate(drawn) if not row[0]][: len(drawn) + complete - least]
    rest = [row[1:] for at, row in enumerate(drawn) if at not in dropped]
    ordered: list[Any] = [*rest, *rows] if complete_last else [*rows, *rest]
    return {name: [row[at] for row in ordered] for at, name in enumerate(styles)}
