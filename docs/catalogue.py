"""Rewrite the table in docs/catalogue.md from a report of the whole catalogue.

rtwin report && python docs/catalogue.py reports/results.json
"""

import json
import math
import re
import sys
from pathlib import Path

PAGE = Path(__file__).with_name("catalogue.md")
HEADER = "| Pair | R call | Python call | Agreement |\n|---|---|---|---|\n"
FAMILIES = [
    "Documented examples",
    "Regression",
    "Statistics",
    "Classification",
    "Unsupervised",
    "Dimension reduction",
    "Feature selection",
]
AGREEMENTS = {
    "identical": "Identical",
    "tolerance": "Within tolerance",
    "invariance": "Up to an invariance",
    "statistical": "Statistical",
}


def prose(text):
    return re.sub(r"[\\`*_<\[$]", r"\\\g<0>", text)


def description(name, marker):
    """The cells of a row that come from the pair's marker."""
    cells = [
        f"[{prose(marker['title'])}](../comparisons/{name}.py)",
        f"`{marker['r_call']}`",
        f"`{marker['python_call']}`",
    ]
    return "".join("| " + " ".join(cell.replace("|", r"\|").split()) + " " for cell in cells)


def agreement(pair):
    words = AGREEMENTS[pair["agreement"]]
    if pair["agreement"] in ("tolerance", "invariance") and pair["digits"] is not None:
        words += f", {math.floor(pair['digits'] + 1e-9)} digits"
    return words + (", with a known difference" if pair["verdict"] == "known" else "")


def table(pairs):
    rows = []
    for family in FAMILIES:
        rows.append(f"| **{family}** | | | |\n")
        for name, pair in sorted(pairs.items()):
            if pair["family"] == family:
                rows.append(f"{description(name, pair)}| {agreement(pair)} |\n")
    return HEADER + "".join(rows)


def main(results):
    comparisons = json.loads(Path(results).read_text("utf-8"))["comparisons"]
    pairs = {Path(pair["path"]).stem: pair for pair in comparisons if pair["agreement"]}
    names = {file.stem for file in (PAGE.parent.parent / "comparisons").glob("*.py")}
    if lacking := sorted(names - pairs.keys()):
        sys.exit(f"{results} shows no agreement for {', '.join(lacking)}. Run the whole catalogue first.")
    introduction = PAGE.read_text("utf-8").partition(HEADER)[0]
    PAGE.write_text(introduction + table({name: pairs[name] for name in names}), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
