"""What each verdict is called, what it means, and what to do about it."""

from typing import NamedTuple


class Kind(NamedTuple):
    label: str
    one: str  # after a count
    many: str
    meaning: str
    advice: str

    def counted(self, number: int) -> str:
        return self.one if number == 1 else self.many


# The verdicts, and the two reasons for which a package's function has no comparison.
KINDS = {
    "broken": Kind(
        "Broken", "broken", "broken",
        "An error in R, in Python or in the check stopped the comparison, so nothing is known.",
        "Mend the error, and run it again.",
    ),
    "differs": Kind(
        "Differs", "differs", "differ",
        "Python's answer is not R's, even within the tolerance.",
        "Mend the port (--explain seeks the cause), or accept the difference with known=.",
    ),
    "failed": Kind(
        "Failed", "failed", "failed",
        "An assertion of the test's own was false, or a check that expects a difference found none.",
        "Read the assertion: either it or the port is wrong.",
    ),
    "not ported": Kind(
        "Not ported", "not ported", "not ported",
        "The Python module has no such function.",
        "Port it, or leave it out with --ignore.",
    ),
    "not_run": Kind(
        "Not run", "not run", "not run",
        "The test was skipped, so it is no evidence either way.",
        "Remove the cause of the skip, and run it again.",
    ),
    "no case": Kind(
        "No case", "with no case", "with no case",
        "No example or test of the package gave a call to compare, so it is no evidence either way.",
        "Write a case for it with rtwin.twin.",
    ),
    "no partner": Kind(
        "No partner", "with no partner", "with no partner",
        "Python has no result to compare with this one.",
        "Add it to the port, pair it with --rename, or exclude it with --ignore.",
    ),
    "not understood": Kind(
        "Not understood", "not understood", "not understood",
        "No rule says how to compare these two values.",
        "Convert them to plain values, or exclude the result with --ignore.",
    ),
    "excluded": Kind("Excluded", "excluded", "excluded", "You excluded it by name.", ""),
    "known": Kind(
        "Known difference", "with a known difference", "with known differences",
        "It agrees, but for a difference that the test declares and that is within its bound.",
        "See that the reason still holds.",
    ),
    "agrees": Kind(
        "Agrees", "agrees", "agree",
        "Every value that was compared is within the tolerance.",
        "Nothing to do, unless you need a field that was not compared.",
    ),
    "expected": Kind(
        "Differs as expected", "differs as expected", "differ as expected",
        "The test shows that a tempting port does not give R's answer.",
        "Avoid that port.",
    ),
    "unchecked": Kind(
        "No check", "with no check", "with no check",
        "The test ran, and compared nothing.",
        "Add a call of check().",
    ),
}  # fmt: skip
