"""What a section's page shows beside its checks: code, and the facts of its R calls."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.lexers.r import SLexer

from rtwin.report.cases import Case, Excerpt
from rtwin.report.results import ReportedResult
from rtwin.report.sections import Section
from rtwin.results.journal import Check, Listing, RCall
from rtwin.settings.addresses import without_credentials

LONGEST_HIGHLIGHTED = 200_000  # characters; longer code is shown plain
MARKS = {
    "first": "first difference",
    "downstream": "affected by it",
    "matched": "agrees with the other side",
    "unchecked": "not covered",
    "checked": "covered",
}
_LEXERS = {"r": SLexer(stripnl=False), "python": PythonLexer(stripnl=False)}
_FORMATTER = HtmlFormatter(nowrap=True)


@dataclass(frozen=True)
class Snippet:
    caption: str
    code: str


def r_listings(section: Section) -> list[Snippet]:
    found = []
    for call in section.calls:
        if call.kind == "dataset":
            found.append(Snippet("", f"data({call.code})"))
        elif call.code:
            found.append(Snippet(call.script or "", call.code))
        if call.then:
            found.append(Snippet("then", call.then))
    return _unmarked(dict.fromkeys(found), section)


def _unmarked(snippets: Iterable[Snippet], section: Section) -> list[Snippet]:
    """Without the files that the page shows elsewhere, with marks."""
    listings = [*section.overview.listings, *(one for check in section.checks for one in listings_of(check))]
    marked = {listing.path for listing in listings}
    return [snippet for snippet in snippets if snippet.caption not in marked]


def listings_of(check: Check) -> tuple[Listing, ...]:
    return check.trace.listings if check.trace else check.listings


def sources(section: Section) -> list[Listing]:
    """The files of the overview that no result of the section shows."""
    shown = {listing.path for check in section.checks for listing in listings_of(check)}
    return [one for one in section.overview.listings if one.marks or one.path not in shown]


def figures(section: Section) -> dict[str, dict[str, tuple[bytes, ...]]]:
    """Each test's figures by side, unless another test shows them all, as when both use one fixture."""
    drawn: dict[frozenset[bytes], tuple[str, dict[str, tuple[bytes, ...]]]] = {}
    for case in section.cases:
        in_r = tuple(figure for call in case.calls for figure in call.figures)
        if in_r or case.figures:
            drawn.setdefault(
                frozenset((*in_r, *case.figures)), (case.id, {"R": in_r, "Python": case.figures})
            )
    return dict(shown for some, shown in drawn.items() if not any(some < others for others in drawn))


def by_test(results: Iterable[ReportedResult]) -> list[tuple[Case, list[ReportedResult]]]:
    """The tests in the order of their first result to fix; but with nothing to fix, as they ran."""
    grouped: dict[int, tuple[Case, list[ReportedResult]]] = {}
    faults_first = sorted(
        results, key=lambda one: (0, 0, 0) if one.is_fault else (1, one.case.position, one.number)
    )
    for result in faults_first:
        grouped.setdefault(id(result.case), (result.case, []))[1].append(result)
    return list(grouped.values())


def python_listings(section: Section) -> list[Snippet]:
    by_path: dict[str, set[Excerpt]] = {}
    for case in section.cases:
        for path, excerpts in groupby(case.python, lambda excerpt: excerpt.path):
            by_path.setdefault(path, set()).update(excerpts)
    return _unmarked((Snippet(path, _joined(sorted(found))) for path, found in by_path.items()), section)


def _joined(excerpts: list[Excerpt]) -> str:
    """Statements that touch in the file touch here; a blank line stands for any other gap."""
    text, next_line = "", 0
    for excerpt in excerpts:
        text += ("\n" if excerpt.line == next_line else "\n\n") + excerpt.text
        next_line = excerpt.line + excerpt.text.count("\n") + 1
    return text.lstrip("\n")


def highlighted(code: str, language: str) -> Markup:
    """Each line in an element of its own, so that a wrapped line can hang."""
    code = re.sub(r"\n{4,}", "\n\n", code.strip("\n"))  # such as where a document has its prose
    return Markup("".join(f"<div>{line}</div>" for line in _lines(code, language)))


def marked(listing: Listing) -> Markup:
    """As `highlighted`, with each line's mark as its class."""
    rows = (
        f'<div class="{escape(mark)}" title="{MARKS[mark]}">{line}</div>' if mark else f"<div>{line}</div>"
        for number, line in enumerate(_lines_of(listing), 1)
        for mark in [listing.marks.get(number)]
    )
    return Markup("".join(rows))


def _lines_of(listing: Listing) -> list[str]:
    """In a document, only the chunks are R. The rest is shown as a comment is."""
    if not listing.path.lower().endswith((".rmd", ".qmd")):
        return _lines(listing.text, listing.language)
    lines, is_code, in_chunk = without_credentials(listing.text).splitlines(), [], False
    for line in lines:
        is_fence = line.lstrip().startswith("```")
        is_code.append(in_chunk and not is_fence)
        in_chunk = "{" in line if is_fence else in_chunk
    code = _lines(
        "\n".join(line if keep else "" for line, keep in zip(lines, is_code, strict=True)) + "\n.", "r"
    )
    prose = (f'<span class="c">{escape(line)}</span>' if line else "<br>" for line in lines)
    return [in_r if keep else other for in_r, other, keep in zip(code, prose, is_code, strict=False)]


def marks_in(listings: Iterable[Listing]) -> dict[str, str]:
    used = {mark for listing in listings for mark in listing.marks.values()}
    return {mark: meaning for mark, meaning in MARKS.items() if mark in used}


@lru_cache(maxsize=256)
def _lines(code: str, language: str) -> list[str]:
    code = without_credentials(code)
    html = escape(code) if len(code) > LONGEST_HIGHLIGHTED else highlight(code, _LEXERS[language], _FORMATTER)
    lines = str(html).replace('<span class="w"> </span>', " ").rstrip("\n").split("\n")
    return [line or "<br>" for line in lines]


def merged(mappings: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    """Each name with all the values that it had."""
    found: dict[str, dict[str, None]] = {}
    for mapping in mappings:
        for name, value in mapping.items():
            found.setdefault(name, {})[value] = None
    return {name: list(values) for name, values in found.items()}


def source_of(calls: Iterable[RCall]) -> str:
    """Whether R's answers were live or replayed."""
    kinds = {
        "replayed from recordings" if call.replayed else "computed live" for call in calls if not call.error
    }
    return " and ".join(sorted(kinds))
