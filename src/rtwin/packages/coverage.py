"""How much of a package's R code the calls that agree have run."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from rtwin.results.journal import Listing

_NO_CODE = re.compile(r"[\s(){}\[\],;]*(else[\s{]*)?(#.*)?")


@dataclass(frozen=True)
class Steps:
    """What covr counts: each step has a number, a file, and its first and last line."""

    sources: Mapping[str, str]  # by path within the package
    table: pd.DataFrame


def listings(steps: Steps, reached: Set[str], folder: str) -> tuple[Listing, ...]:
    """Each file that has steps. As in covr, a line is checked only if every step on it was reached."""
    found = []
    for file, in_file in steps.table.groupby("file"):
        lines = steps.sources[file].split("\n")
        marks: dict[int, Literal["checked", "unchecked"]] = {}
        for step in in_file.itertuples():
            for line in range(step.first, step.last + 1):
                if not _NO_CODE.fullmatch(lines[line - 1]) and marks.get(line) != "unchecked":
                    marks[line] = "checked" if step.number in reached else "unchecked"
        found.append(
            Listing(
                f"{folder}/{file}".removeprefix("./"), "r", steps.sources[file], dict(sorted(marks.items()))
            )
        )
    return tuple(found)


def summary(files: tuple[Listing, ...]) -> str:
    marks = [mark for file in files for mark in file.marks.values()]
    checked = marks.count("checked")
    share = 100 * checked // max(len(marks), 1)  # rounded down, so that 100% means all
    return f"Coverage: {share}% of the R code, {checked:,} of {len(marks):,} lines, by the calls that agree."
