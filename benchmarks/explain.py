"""How often a mismatch's true cause is named, and how soon: `python benchmarks/explain.py [SET [ID...]]`.

A set is a file in mismatches/, or `legacy` for the bugs of tests/cases/legacy. A mismatch has R code, Python
whose last line is the answer, its true `cause`, and a pattern, `named_by`, that a hint of that cause holds.
Other hints are printed, to be read: one may be true as far as it goes, or may mislead.
"""

import re
import runpy
import statistics
import sys
import time
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rtwin import check, r, settings
from rtwin.results import journal

ROOT = Path(__file__).parents[1]
SETS = ROOT / "benchmarks" / "mismatches"
LEGACY = ROOT / "tests" / "cases" / "legacy"
IMPORTS = """
import numpy as np, pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf
from scipy import integrate, interpolate, signal, spatial, stats
from scipy.cluster import hierarchy
from sklearn import cross_decomposition, decomposition, linear_model, metrics, preprocessing, svm
from rtwin import dataset as data, r
"""
LEGACY_CAUSES = {
    "none_as_missing": "read.csv.*as missing",
    "rounding": "round.*scaling first",
    "scale_ddof": "scale.*dividing by n",
    "iso_week": "ISO week",
    "ifelse_missing": "for NA",
    "aggregate_missing": "na.pass",
    "pooled_t": "var.equal = TRUE",
    "no_yates": "correct = FALSE",
    "anova_order": "patsy's order",
    "no_offset": "offset.* left out",
    "pca_ddof": "divisor of n",
    "event_level": "other class",
    "penalty": "L2 penalty",
    "unscaled_clusters": r"scale\(\) left out",
    "mad_constant": "constant = 1",
}

Case = tuple[str, Any, Any, dict[str, Any], str]  # its name, the two values, the options, the pattern


def cases(name: str, only: list[str]) -> Iterator[Case]:
    if name == "legacy":
        port, in_r = runpy.run_path(str(LEGACY / "port.py")), r.script(LEGACY / "analysis.R")
        for bug in only or port["BUGS"]:
            result = port["BUGS"][bug]
            options = {"key": port["KEYS"].get(result)}
            yield bug, in_r[result], port["run"]({bug})[result], options, f"Cause.*{LEGACY_CAUSES[bug]}"
        return
    listed = tomllib.loads((SETS / f"{name}.toml").read_text("utf-8"))
    for title in only or listed:
        case, variables = listed[title], {}
        *steps, answer = case["python"].strip().splitlines()
        exec("\n".join([IMPORTS, *steps]), variables)
        yield title, r(case["r"]), eval(answer, variables), {"rtol": case.get("rtol")}, case["named_by"]


def score(name: str, only: list[str]) -> None:
    seconds, total = [], 0
    for title, in_r, in_python, options, pattern in cases(name, only):
        began = time.perf_counter()
        with journal.listening() as entries:
            try:
                check(in_r, in_python, **options)
            except AssertionError:
                took, hints = time.perf_counter() - began, entries[-1].comparison.hints
            else:
                sys.exit(f"{title} agrees, so it is no mismatch.")
        is_named = any(re.search(pattern, str(hint)) for hint in hints)
        total, seconds = total + 1, seconds + [took] * is_named
        print(f"{'named ' if is_named else 'missed'} {took:5.1f} s  {title}", flush=True)
        for hint in hints:
            if only or not re.search(pattern, str(hint)):
                print(f"{'':16}{hint}")
    times = (
        f", in {statistics.median(seconds):.1f} s at the median and {max(seconds):.1f} s at most"
        if seconds
        else ""
    )
    print(f"{name}: {len(seconds)} of {total} named{times}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    settings.activate(settings.load(ROOT, explain=True))
    for one in sys.argv[1:2] or [*(file.stem for file in sorted(SETS.glob("*.toml"))), "legacy"]:
        score(one, sys.argv[2:])
