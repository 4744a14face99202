"""The exit code of every command, and of pytest."""

AGREE, DIFFER, NO_VERDICT = 0, 1, 2


def exit_code(*, agree: int, differ: int, no_verdict: int, errors: int) -> int:
    """0 only if something was compared, nothing differs and nothing lacks a verdict.

    What the user excluded by name is in none of the counts. An error outranks a difference, since the
    difference may follow from it.
    """
    if errors:
        return NO_VERDICT
    if differ:
        return DIFFER
    return AGREE if agree and not no_verdict else NO_VERDICT
