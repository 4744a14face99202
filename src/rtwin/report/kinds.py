"""Each kind of result: what it is called, what it means, and what to do about it."""

from typing import Literal, NamedTuple

Outcome = Literal["agrees", "differs", "no verdict", "excluded", "not run"]


class ResultKind(NamedTuple):
    outcome: Outcome
    label: str
    one: str  # after the count 1
    many: str
    meaning: str
    advice: str = ""

    def counted(self, number: int) -> str:
        return self.one if number == 1 else self.many


# Worst first. A key is a `Verdict`, a `NoVerdictReason`, or "excluded".
KINDS = {
    "broken": ResultKind(
        "no verdict", "No verdict", "has no verdict", "have no verdict",
        "An error in R, in Python or in the check stopped the comparison.",
        "Fix the error, and run it again.",
    ),
    "differs": ResultKind(
        "differs", "Differs", "differs", "differ",
        "Python's answer differs from R's by more than the tolerance.",
        "Fix the port, and run it again.",
    ),
    "failed": ResultKind(
        "differs", "Failed", "failed", "failed",
        "An assertion in the test failed, or a check that expects a difference found none.",
        "Read the assertion: either it or the port is wrong.",
    ),
    "no partner": ResultKind(
        "no verdict", "No partner", "has no partner", "have no partner",
        "Python has no result to compare with this one, so there is no verdict.",
        "Add it to the port, or exclude it by name.",
    ),
    "not understood": ResultKind(
        "no verdict", "No verdict", "cannot be compared", "cannot be compared",
        "No rule says how to compare these two values.",
        "Follow the advice in its message, or exclude it by name.",
    ),
    "not ported": ResultKind(
        "no verdict", "Not ported", "is not ported", "are not ported",
        "The Python module has no such function, so there is no verdict.",
        "Port it, or exclude it by name.",
    ),
    "no case": ResultKind(
        "no verdict", "No case", "has no case", "have no case",
        "No example or test of the package gave a call to compare, so there is no verdict.",
        "Write a call for it, or exclude it by name.",
    ),
    "not_run": ResultKind(
        "not run", "Not run", "was not run", "were not run",
        "The test was skipped, so it proves nothing.",
        "Remove the cause of the skip, and run it again.",
    ),
    "known": ResultKind(
        "agrees", "Known difference", "has a known difference", "have known differences",
        "It agrees, except for a declared difference that is within its bound.",
        "Check that the reason still holds.",
    ),
    "agrees": ResultKind(
        "agrees", "Agrees", "agrees", "agree",
        "Every value that was compared is within the tolerance.",
    ),
    "expected": ResultKind(
        "agrees", "Differs as expected", "differs as expected", "differ as expected",
        "The test shows that a tempting port does not give R's answer.",
        "Avoid that port.",
    ),
    "unchecked": ResultKind(
        "not run", "No check", "has no check", "have no check",
        "The test ran, and compared nothing.",
        "Add a call of check().",
    ),
    "excluded": ResultKind("excluded", "Excluded", "is excluded", "are excluded", "You excluded it by name."),
}  # fmt: skip
