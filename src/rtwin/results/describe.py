"""A Comparison as one screen of text."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rtwin.message import Count, Gap, Message, Part, Words, parts_of

if TYPE_CHECKING:
    from rtwin.results.comparison import Comparison, Difference, Hint

BARE = Words("value")  # the field of a vector or matrix that stands alone
WHOLE = Words("(all)")  # and of a frame or list as a whole, which may have a field named "value"
WIDTH = 120
MOST_LINES = 26  # for the differences; the notes take up to ten more
MOST_NOTE_LINES = 3
PROVED = "rerun"  # the cause of a hint that was proved by running R again


def describe(comparison: "Comparison", *, flags: bool = False) -> Message:
    """The verdict, the differences, what was done to compare, and the next step.

    With `flags`, proposals are written for the command line.
    """
    is_proved = any(hint.cause == PROVED for hint in comparison.hints)
    lines = [headline(comparison), *_differences(_without_echoes(comparison.differences), is_proved)]
    if not is_proved:
        lines += _largest_gap(comparison)
    known = [
        Message("{} ({} of at most {}: {})", one.field, Gap(one.gap), Gap(one.bound), one.reason)
        for one in comparison.known
    ]
    lines += _note(Message("Known"), known)
    lines += _note(Message("Aligned"), _alignments(comparison))
    lines += _note(Message("Not compared"), _not_compared(comparison))
    if by_atol := sum(quantity.by_atol for quantity in comparison.quantities):
        lines.append(
            Message("  Passed only by atol: {} of {}", Count(by_atol), Count(comparison.cells, "value"))
        )
    if not is_proved:
        lines += [Message("  {}", proposal.sentence(flags=flags)) for proposal in comparison.proposals]
    return Message("\n").join(map(_printable, lines))


def headline(comparison: "Comparison") -> Message:
    """The verdict, and what it covers."""
    line = Message("{}  {}", Words("AGREES" if comparison.agrees else "DIFFERS"), comparison.scope)
    if comparison.agreement == "identical":
        line += Message(", identical")
    elif comparison.agrees and comparison.known:
        line += Message(", but for {}", Count(len(comparison.known), "known difference"))
    elif comparison.agrees and comparison.digits is not None:
        line += Message(", to {}", Count(int(comparison.digits), "digit"))
    return _printable(line)


def sentence(difference: "Difference") -> Message:
    """What differs: "gross: 21 of 1,185 values differ"."""
    rows = [hint.detail for hint in difference.hints if hint.cause == "rows" and hint.detail]
    summary = Message(", ").join([difference.summary, *rows])
    if difference.field in (BARE, WHOLE) and parts_of(difference.field)[0].kind == "words":
        return summary
    return Message("{}: {}", difference.field, summary)


def _largest_gap(comparison: "Comparison") -> list[Message]:
    """Rounded up, so that it would do as rtol."""
    differing = [quantity for quantity in comparison.quantities if quantity.status == "differs"]
    is_only_values = all(found.kind == "values" for found in comparison.differences)
    if comparison.statistical or not (differing and is_only_values):
        return []
    worst = max(differing, key=lambda quantity: quantity.worst_relative_gap)
    if not 1e-300 < worst.worst_relative_gap < 1e300:
        return []
    step = 10.0 ** (math.floor(math.log10(worst.worst_relative_gap)) - 1)
    line = Message(
        "  Largest relative gap: {}", Gap(math.ceil(worst.worst_relative_gap / step) * step, ".2g")
    )
    return [Message("{}, in {}", line, worst.field) if len(differing) > 1 else line]


def _alignments(comparison: "Comparison") -> list[Message]:
    aligned: dict[str, list[str]] = {}
    for entry in comparison.alignments:
        fields = aligned.setdefault(entry.detail or entry.text, [])
        if entry.field not in (BARE, WHOLE) and entry.kind != "names":
            fields.append(entry.field)
    return [
        Message("{}: {}", Message(", ").join(fields), text) if fields else Message("{}", text)
        for text, fields in aligned.items()
    ]


def _not_compared(comparison: "Comparison") -> list[Message]:
    reasons: dict[str, list[str]] = {}
    for skipped in comparison.not_compared:
        reasons.setdefault(skipped.reason, []).append(skipped.field)
    return [Message("{} ({})", Message(", ").join(fields), reason) for reason, fields in reasons.items()]


def _without_echoes(differences: Sequence["Difference"]) -> list["Difference"]:
    """A term that one model lacks is missing from each of its fields. Say so once."""
    alike: dict[object, list[Difference]] = {}
    for at, found in enumerate(differences):
        is_of_rows = found.kind == "rows" and found.examples
        alike.setdefault((found.summary, found.examples) if is_of_rows else at, []).append(found)
    return [
        replace(first, summary=Message("{}, in {}", first.summary, Count(len(rest) + 1, "field")))
        if rest
        else first
        for first, *rest in alike.values()
    ]


def _differences(differences: list["Difference"], is_proved: bool) -> list[Message]:
    if is_proved and len(differences) > MOST_LINES // 3:  # lines may run out, and the cause must not be cut
        differences = sorted(differences, key=lambda found: all(h.cause != PROVED for h in found.hints))
    examples = 3 if len(differences) < 3 else 1
    lines: list[Message] = []
    said: set[str] = set()
    for at, found in enumerate(differences):
        block = [Message("  {}", sentence(found)), *(Message("    {}", x) for x in found.examples[:examples])]
        for hint in found.hints:
            if hint.cause == PROVED or not is_proved:
                block += _hint(hint, said)
        if lines and len(lines) + len(block) > MOST_LINES:
            rest = list(dict.fromkeys(found.field for found in differences[at:]))
            return lines + _note(Message("And {} more", Count(len(rest))), [Message(", ").join(rest[:200])])
        lines += block
    return lines


def _hint(hint: "Hint", said: set[str]) -> Iterator[Message]:
    if hint.cause == "rows" or not (hint.text or hint.detail):
        return
    text = Message("as above") if str(hint) in said else hint.sentence()
    said.add(str(hint))
    if not text.startswith("Cause"):
        text = Message("{}: {}", Words("Cause" if hint.cause == PROVED else "Hint"), text)
    for line in _split(text):
        yield from _wrapped(line, "    ", "      ")


def _note(title: Message, items: list[Message]) -> list[Message]:
    if not items:
        return []
    text = _printable(_slice(Message("{}: {}", title, Message("; ").join(items[:200])), 0, 4 * WIDTH))
    lines = _wrapped(text, "  ", "    ")
    if len(lines) > MOST_NOTE_LINES:
        lines[MOST_NOTE_LINES - 1 :] = [_slice(lines[MOST_NOTE_LINES - 1], 0, WIDTH - 4) + Message(" ...")]
    return lines


def _split(text: Message) -> Iterator[Message]:
    start = 0
    for line in text.split("\n"):
        yield _slice(text, start, start + len(line))
        start += len(line) + 1


def _wrapped(text: Message, first_indent: str, indent: str) -> list[Message]:
    """As `textwrap.wrap`, but the parts keep their types."""
    if len(text) + len(first_indent) <= WIDTH:
        return [Words(first_indent) + text]
    lines: list[Message] = []
    start = 0
    for line in textwrap.wrap(text, WIDTH - len(indent), expand_tabs=False, replace_whitespace=False):
        start = text.index(line, start)
        lines.append(Words(indent if lines else first_indent) + _slice(text, start, start + len(line)))
        start += len(line)
    return lines


def _slice(text: Message, start: int, end: int) -> Message:
    parts, position = [], 0
    for kind, words in text.parts:
        parts.append(Part(kind, words[max(start - position, 0) : max(end - position, 0)]))
        position += len(words)
    return Message.from_parts(parts)


def _printable(text: Message) -> Message:
    if text.isprintable():
        return text
    return Message.from_parts(
        Part(kind, "".join(char if char.isprintable() else ascii(char)[1:-1] for char in words))
        for kind, words in text.parts
    )
