"""What one run put to the test: the R code that ran, and the columns that had missing values."""

from pathlib import Path

from rtwin import settings
from rtwin.rcode import documents
from rtwin.results import confidential
from rtwin.scripts.running import Plan, Ran
from rtwin.search import reach
from rtwin.search.reach import Reach
from rtwin.search.unproved import Tested, tested_with


def reach_of(in_r: Ran) -> Reach:
    in_force = settings.current()

    def locate(name: str) -> tuple[str, str]:
        file = in_r.real(in_force.locate(name))
        if not file.is_file():  # It is the code of `Rscript -e`, or the script wrote it.
            return Path(name).name, ""
        confidential.learn(file)
        return in_force.shown(file), documents.r_text(file, in_force)

    found = Reach()
    for folder in in_r.records:
        found |= reach.read(folder, locate)
    return found


def tested_by(plan: Plan, in_r: Ran) -> Tested:
    """Nothing, if R stopped."""
    if in_r.error:
        return Tested()
    return tested_with(reach_of(in_r), [(_usual_name(plan, file), file) for file in in_r.inputs])


def _usual_name(plan: Plan, file: Path) -> str:
    """The name of the file that a data set's file stands in for."""
    in_force = settings.current()
    for place, substitute in plan.data.items():
        if file.is_relative_to(in_force.locate(substitute)):
            return in_force.shown(in_force.locate(place) / file.relative_to(in_force.locate(substitute)))
    return in_force.shown(file)
