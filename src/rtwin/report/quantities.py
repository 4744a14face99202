"""The rows of a check's table. They are most of a large page, and a template is several times slower."""

from html import escape

from markupsafe import Markup

from rtwin.report import words
from rtwin.results.comparison import MOST_DIGITS, Cell, Comparison, Quantity


def rows(result: Comparison, valued: bool, abridged: bool) -> Markup:
    """`valued` tables have columns for both values. In `abridged` ones, what agrees shows one cell."""
    faults_first = sorted(result.quantities, key=lambda quantity: quantity.status == "agrees")
    return Markup("".join(_rows(one, result.statistical, valued, abridged) for one in faults_first))


def meter(digits: float | None) -> Markup:
    return Markup(_meter(digits))


def _meter(digits: float | None) -> str:
    if digits is None:
        return ""
    share = int(100 * digits / MOST_DIGITS)
    return f'<span class="meter" style="--share:{share}%">{words.digits(digits)}</span>'


def _rows(quantity: Quantity, statistical: bool, valued: bool, abridged: bool) -> str:
    shown = quantity.shown
    more = shown if len(shown) > 1 and not (abridged and quantity.status == "agrees") else ()
    name = (
        f"<details><summary>{escape(quantity.field)}</summary></details>" if more else escape(quantity.field)
    )
    differing = f'<span class="off">{quantity.differing:,} of</span> ' if quantity.differing else ""
    if shown:
        worst = _values(max(shown, key=_nearness))
    elif valued:
        worst = f'<td colspan="3"></td><td class="n gap">{words.number(quantity.worst_gap)}<td>'
    else:
        worst = (
            f'<td class="n gap">{words.number(quantity.worst_gap)}'
            f'<td class="n relative">{words.number(quantity.worst_relative_gap)}'
        )
    tolerance = "seed noise; " * statistical + (words.tolerance(quantity) or ("" if shown else "exact"))
    caption = "all values" if len(more) >= quantity.cells else "the widest gaps"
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
    parting = (at for at, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(parting, min(len(one), len(other)))


def _values(cell: Cell) -> str:
    kind = "value text" if cell.gap is None else "value"
    gap = words.number(cell.gap) or ("same" if cell.agrees else "differs")
    shared = _shared_start(cell.r, cell.python)
    return (
        f'<td class="where">{escape(cell.where)}'
        f'<td class="{kind}">{_parted(cell.r, shared)}<td class="{kind}">{_parted(cell.python, shared)}'
        f'<td class="n gap{"" if cell.agrees else " off"}">{gap}'
        f'<td class="n allowed">{words.number(cell.allowed) if cell.allowed else "exact"}'
    )


def _parted(value: str, shared: int) -> str:
    """A value with the characters from which it parts from the other side's marked."""
    head, tail = escape(value[:shared]), escape(value[shared:])
    return f"{head}<i>{tail}</i>" if tail else head
