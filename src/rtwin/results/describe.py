"""A Comparison as one screen of text."""

import math
import textwrap
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rtwin.results.comparison import Comparison, Difference

BARE = "value"  # the field of a vector or matrix that stands alone
WHOLE = "(all)"  # and of a frame or list as a whole, which may have a field named "value"
WIDTH = 120
MOST_LINES = 26  # for the differences; the notes take up to ten more
MOST_NAME = 28
MOST_SUMMARY = 36


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe(comparison: "Comparison", *, flags: bool = False) -> str:
    """With `flags`, proposals are written for the command line."""
    lines = [headline(comparison), *_differences(_without_echoes(comparison.differences))]
    lines += _largest_gap(comparison)
    lines += _note(
        "known", [f"{k.field} ({k.gap:.3g} of at most {k.bound:.3g}: {k.reason})" for k in comparison.known]
    )
    lines += _note("aligned", _alignments(comparison))
    reasons: dict[str, list[str]] = {}
    for skipped in comparison.not_compared:
        reasons.setdefault(skipped.reason, []).append(skipped.field)
    lines += _note("not compared", [f"{', '.join(fields)} ({reason})" for reason, fields in reasons.items()])
    if by_atol := sum(quantity.by_atol for quantity in comparison.quantities):
        lines.append(f"  passed only by atol: {by_atol:,} of {comparison.cells:,} values")
    lines += [f"  {proposal.sentence(flags=flags)}" for proposal in comparison.proposals]
    return "\n".join(lines)


def headline(comparison: "Comparison") -> str:
    """The verdict, what it covers and, unless that is everything as it stood, what it does not."""
    line = f"{'AGREES' if comparison.agrees else 'DIFFERS'}  {_printable(comparison.scope)}"
    if comparison.agreement == "identical":
        line += ", identical"
    elif comparison.agrees and comparison.known:
        line += f", but for {count(len(comparison.known), 'known difference')}"
    elif comparison.agrees and comparison.digits is not None:
        line += f", to {int(comparison.digits)} digits"
    return f"{line}; {counts}" if (counts := tally(comparison)) else line


def tally(comparison: "Comparison") -> str:
    """How many fields were compared, converted and left out. Empty if none was converted or left out."""
    converted = len(comparison.converted)
    left_out = len({skipped.field for skipped in comparison.not_compared})
    if not (converted or left_out):
        return ""
    compared = len({quantity.field for quantity in comparison.quantities})
    return f"{compared:,} compared, {converted:,} converted, {left_out:,} left out"


def _largest_gap(comparison: "Comparison") -> list[str]:
    """Rounded up, so that it is never less than a gap below it."""
    differing = [quantity for quantity in comparison.quantities if quantity.status == "differs"]
    whole = all(found.kind == "values" for found in comparison.differences)
    if comparison.statistical or not (differing and whole):
        return []
    worst = max(differing, key=lambda quantity: quantity.worst_relative_gap)
    if not 1e-300 < worst.worst_relative_gap < 1e300:
        return []
    step = 10.0 ** (math.floor(math.log10(worst.worst_relative_gap)) - 1)
    gap = math.ceil(worst.worst_relative_gap / step) * step
    where = f", in {_printable(worst.field)}" if len(differing) > 1 else ""
    return [f"  largest relative gap: {gap:.2g}{where}"]


def _alignments(comparison: "Comparison") -> list[str]:
    aligned: dict[str, list[str]] = {}
    for entry in comparison.alignments:
        fields = aligned.setdefault(entry.detail or entry.text, [])
        fields += [entry.field] if entry.field not in (BARE, WHOLE) and entry.kind != "names" else []
    return [f"{', '.join(fields)}: {text}" if fields else text for text, fields in aligned.items()]


def _without_echoes(differences: tuple["Difference", ...]) -> tuple["Difference", ...]:
    """A term that one model lacks is missing from each of its fields. Say so once."""
    alike: dict[object, list[Difference]] = {}
    for at, found in enumerate(differences):
        alike.setdefault(
            (found.summary, found.examples) if found.kind == "rows" and found.examples else at, []
        ).append(found)
    return tuple(
        replace(first, summary=f"{first.summary}, in {len(rest) + 1} fields") if rest else first
        for first, *rest in alike.values()
    )


def _differences(differences: tuple["Difference", ...]) -> list[str]:
    if len(differences) > MOST_LINES // 3:  # lines may run out, and a proved cause must not be cut
        differences = tuple(
            sorted(differences, key=lambda found: all(h.cause != "rerun" for h in found.hints))
        )
    listed = differences[:MOST_LINES]
    name_width = min(MOST_NAME, max((len(found.field) for found in listed), default=0))
    width = min(MOST_SUMMARY, max((len(found.summary) for found in listed if found.examples), default=0))
    lines: list[str] = []
    said: set[str] = set()
    for at, found in enumerate(listed):
        block = _with_examples(found, name_width, width, 3 if len(differences) < 3 else 1)
        block += _hints(found, " " * (name_width + 4), said)
        if lines and len(lines) + len(block) > MOST_LINES:
            listed = listed[:at]
            break
        lines += block
    rest = list(dict.fromkeys(found.field for found in differences[len(listed) :]))
    return lines + _note(f"and {len(rest):,} more", [", ".join(rest[:200])] if rest else [])


def _with_examples(found: "Difference", name_width: int, width: int, most: int) -> list[str]:
    which_rows = [hint.detail for hint in found.hints if hint.cause == "rows" and hint.detail]
    summary = _printable(", ".join([found.summary, *which_rows]))
    head = f"  {_printable(found.field):<{name_width}}  {summary:<{width}}"
    if not found.examples:
        return [head.rstrip()]
    return [
        f"{' ' * len(head) if at else head}  {example}" for at, example in enumerate(found.examples[:most])
    ]


def _hints(found: "Difference", indent: str, said: set[str]) -> list[str]:
    lines = []
    for hint in found.hints:
        if hint.cause != "rows" and (hint.text or hint.detail):
            text = f"hint: {'as above' if str(hint) in said else hint}"
            lines += textwrap.wrap(text, WIDTH, initial_indent=indent, subsequent_indent=indent + " " * 6)
            said.add(str(hint))
    return lines


def _note(title: str, items: list[str]) -> list[str]:
    if not items:
        return []
    text = _printable(f"{title}: {'; '.join(items[:200])}"[: 4 * WIDTH])
    return textwrap.wrap(
        text, WIDTH, initial_indent="  ", subsequent_indent="    ", max_lines=3, placeholder=" ..."
    )


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
