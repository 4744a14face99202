"""One table of R's functions that have a lookalike in Python, in a TOML file for each topic.

Reruns swap a function for the imitation of its lookalike, hints quote the fix, the manual's phrasebook is
made from the rows, and a test checks each row against R, pandas and numpy.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "re": "import re",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "stats": "from scipy import stats",
    "spatial": "from scipy import spatial",
    "STL": "from statsmodels.tsa.seasonal import STL",
    "r_round": "from rtwin.ports import r_round",
}


@dataclass(frozen=True)
class Lookalike:
    """A row. It imitates Python either by `set` or by `like`."""

    topic: str
    package: str
    functions: tuple[str, ...]  # the one in the example, and any that differ from Python in the same way
    r: str  # a call, on the variables of examples.toml
    usual: str  # the Python that people write for it
    right: str  # the Python that gives R's answer
    why: str  # a sentence on how the first two differ
    fix: str  # what to do in Python. Its code, in backticks, is from `right`, without the example's names
    set: str | None = None  # arguments under which R does what the usual Python does
    like: str | None = None  # or else an R function that does so; it may call the function itself as `real`
    doing: str = ""  # what `like` does, in words that follow the function's name
    shared_name: bool = False  # another package has a different function of this name
    within: bool = False  # also tried inside the functions of packages, which call it in their turn
    rtol: float | None = None  # where a solver limits how well the example agrees

    @property
    def imports(self) -> list[str]:
        """The import statements that the fix needs."""
        code = " ".join(re.findall("`([^`]+)`", self.fix))
        return [
            _IMPORTS[name] for name in dict.fromkeys(re.findall(r"(?<![\w.])\w+", code)) if name in _IMPORTS
        ]


FOLDER = Path(__file__).parent
EXAMPLES = FOLDER / "examples.toml"


@cache
def table() -> tuple[Lookalike, ...]:
    topics = (
        tomllib.loads(file.read_text("utf-8")) for file in sorted(FOLDER.glob("*.toml")) if file != EXAMPLES
    )
    return tuple(
        Lookalike(topic["topic"], **{**row, "functions": tuple(row["functions"].split())})
        for topic in topics
        for row in topic["row"]
    )
