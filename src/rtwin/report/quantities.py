"""The rows of a check's table. They are most of a large page, and a template is several times slower."""

from html import escape

from markupsafe import Markup

from rtwin.report import formats
from rtwin.results.comparison import MOST_DIGITS, Cell, Comparison, Quantity


def rows(result: Comparison, has_cells: bool, abridged: bool) -> Markup:
    """With `has_cells` there are columns for both values. If `abridged`, what agrees shows one cell."""
    faults_first = sorted(result.quantities, key=lambda quantity: quantity.status == "agrees")
    return Markup("".join(_rows(one, result.statistical, has_cells, abridged) for one in faults_first))


def meter(digits: float | None) -> Markup:
    return Markup(_meter(digits))


def _meter(digits: float | None) -> str:
    if digits is None:
        return ""
    share = int(100 * digits / MOST_DIGITS)
    return f'<span class="meter" style="--share:{share}%">{formats.digits(digits)}</span>'


def _rows(quantity: Quantity, statistical: bool, has_cells: bool, abridged: bool) -> str:
    shown = quantity.shown
    more = shown if len(shown) > 1 and not (abridged and quantity.status == "agrees") else ()
    name = (
        f"<details><summary>{escape(quantity.field)}</summary></details>" if more else escape(quantity.field)
    )
    differing = f'<span class="off">{quantity.differing:,} of</span> ' if quantity.differing else ""
    if shown:
        worst = _values(max(shown, key=_nearness))
    elif has_cells:
        worst = f'<td colspan="3"></td><td class="n gap">{formats.number(quantity.worst_gap)}<td>'
    else:
        worst = (
            f'<td class="n gap">{formats.number(quantity.worst_gap)}'
            f'<td class="n relative">{formats.number(quantity.worst_relative_gap)}'
        )
    tolerance = formats.tolerance(quantity) or ("" if shown else "exact")
    if statistical:
        tolerance = f"seed noise; {tolerance}"
    caption = "all values" if len(more) >= quantity.cells else "the largest gaps"
    others = "".join(
        f'<tr class="more"><td colspan="2">{"" if index else caption}{_values(cell)}<td colspan="2">\n'
        for index, cell in enumerate(more)
    )
    return (
        f'<tbody class="{quantity.status}"><tr><th>{name}<td class="n cells">{differing}{quantity.cells:,}\n'
        f'{worst}<td class="tolerance">{tolerance}'
        f'<td class="digits">{_meter(None if statistical else quantity.digits)}\n{others}</tbody>\n'
    )


def _nearness(cell: Cell) -> tuple[bool, float]:
    """The cell that stands for a quantity is one that differs, or the one nearest to its limit."""
    return not cell.agrees, (cell.gap or 0.0) / (cell.allowed or 1.0)


def _shared_start(one: str, other: str) -> int:
    """How many characters the two begin with alike."""
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _values(cell: Cell) -> str:
    kind = "value text" if cell.gap is None else "value"
    gap = formats.number(cell.gap) or ("same" if cell.agrees else "differs")
    shared = _shared_start(cell.r, cell.python)
    return (
        f'<td class="where">{escape(cell.where)}'
        f'<td class="{kind}">{_marked(cell.r, shared)}<td class="{kind}">{_marked(cell.python, shared)}'
        f'<td class="n gap{"" if cell.agrees else " off"}">{gap}'
        f'<td class="n allowed">{formats.number(cell.allowed) if cell.allowed else "exact"}'
    )


def _marked(value: str, shared: int) -> str:
    """A value, marked from its first character that differs from the other side's."""
    head, tail = escape(value[:shared]), escape(value[shared:])
    return f"{head}<i>{tail}</i>" if tail else head
