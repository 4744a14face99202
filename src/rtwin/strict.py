"""The verdict on two values, with no search for its cause: the rules, together with the model families."""

from typing import Any

from rtwin.agreement.options import options_from
from rtwin.agreement.verdict import decide
from rtwin.errors import RtwinError
from rtwin.labels import Renames
from rtwin.message import Message, Name, Words
from rtwin.results.comparison import Comparison
from rtwin.sandbox.in_port.transfer_kinds import NotCarried
from rtwin.values import Pairing, RModel, RRecord


def compare_strictly(in_r: Any, in_python: Any, **options: Any) -> Comparison:
    """As `rtwin.compare`, with no hints and no proposals. The keywords are those of `Options`."""
    return decide(in_r, in_python, options_from(options), pair_models)


def compare_runs(r_runs: Any, python_runs: Any, **options: Any) -> Comparison:
    """The verdict on seeded runs. The keywords are those of `judge_runs`."""
    from rtwin.agreement.seeded.runs import judge_runs  # it imports scipy.stats, which takes a second

    return judge_runs(r_runs, python_runs, pair_models, **options)


def pair_models(in_r: Any, in_python: Any, renames: Renames) -> Pairing | tuple[Any, Any]:
    """The two as one model's fields or, if they are not models, the two values to compare as plain ones.

    Raises RtwinError for a model that cannot be paired. The families load only once one may be needed.
    """
    if isinstance(in_python, NotCarried):
        text = "Python's {} could not be copied from the port's process: {}."
        raise RtwinError(Message(text, Name(in_python.what), Words(in_python.why)))
    if isinstance(in_r, RModel) or (_may_be_a_model(in_r) and not _is_plain(in_python)):
        from rtwin import models

        return models.pair(in_r, in_python, renames)
    return in_r, in_python


def _may_be_a_model(in_r: Any) -> bool:
    """Whether it is a table or a named list. One whose names are not all distinct comes as pairs."""
    is_pairs = isinstance(in_r, list) and bool(in_r) and isinstance(in_r[0], tuple)
    return is_pairs or isinstance(in_r, dict) or hasattr(type(in_r), "columns")


def _is_plain(in_python: Any) -> bool:
    """Whether it is a table, or a dict or list of anything but a library's fits, as curves by group are."""
    if type(in_python) not in (dict, RRecord) and not isinstance(in_python, list):
        return hasattr(type(in_python), "columns")
    first = next(iter(in_python if isinstance(in_python, list) else in_python.values()), None)
    return not type(first).__module__.startswith(("lifelines.", "statsmodels.", "scipy.stats."))
