"""The stages of a strict comparison: align the two values, then judge them."""

from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement.align.nodes import Branch, Paired, Place, Table, Unusable, descend
from rtwin.agreement.align.tree import TOO_DEEP, Aligner, PairModels
from rtwin.agreement.findings import Findings
from rtwin.agreement.judge import attributes, cells
from rtwin.agreement.judge.walker import Walker
from rtwin.agreement.options import Options
from rtwin.errors import RtwinError
from rtwin.labels.normal_form import normalise
from rtwin.message import Count, Gap, Message, Name, Words
from rtwin.results.comparison import Comparison, Difference
from rtwin.results.describe import BARE, WHOLE
from rtwin.results.proposal import NoVerdict

NOTHING_TO_COMPARE = Message("Nothing to compare: on both sides, all is empty, missing or left out.")


class NothingToCompare(RtwinError):
    """The two have one structure, and all in it is empty, missing or left out."""


def decide(in_r: Any, in_python: Any, options: Options, pair_models: PairModels) -> Comparison:
    """The verdict on two values. Raises RtwinError if there is none."""
    return conclude(*examine(in_r, in_python, options, pair_models), options)


def examine(
    in_r: Any, in_python: Any, options: Options, pair_models: PairModels, judge: cells.CellJudge = cells.judge
) -> tuple[Paired, Findings]:
    """Align the two values, and hand each field's aligned cells to `judge`."""
    if in_r is None:
        raise RtwinError(Message("Nothing to compare: R's value is NULL."))
    if in_python is None:
        raise RtwinError(Message("Nothing to compare: Python's value is None."))
    aligner, found = Aligner(options, pair_models), Findings()
    try:
        with np.errstate(all="ignore"):
            root = aligner.pair(in_r, in_python, Place(whole=_name_of_whole(in_r, options)))
            if options.check_fields and (options.fields or options.key):
                _check_names(root, options)
            Walker(aligner, found, judge).visit(root, options.general, is_root=True)
    except UnicodeEncodeError:
        text = "Some text is not valid Unicode. Read it with the encoding that it was saved in."
        raise RtwinError(Message(text)) from None
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta) as error:
        raise RtwinError(Message("A value is beyond the range that R can hold: {}.", error)) from None
    except RecursionError:
        raise RtwinError(TOO_DEEP) from None
    # Where the two differ anyway, the verdict shows the names, and says more than this error would.
    if options.check_renames and not (found.differences or found.doubts):
        _check_renames(options)
    return root, found


def conclude(root: Paired, found: Findings, options: Options) -> Comparison:
    """The verdict that the findings support. Raises RtwinError if they support none."""
    if found.doubts and not found.differences:
        raise NoVerdict(found.doubts[0].reason)
    _judge_known(root, options, found)
    if not found.differences and not found.quantities:
        raise NothingToCompare(NOTHING_TO_COMPARE)
    return found.result(_scope(root, found))


def _name_of_whole(in_r: Any, options: Options) -> Message:
    """What the value as a whole is called. It is not "value" if one of its own fields could be."""
    if isinstance(in_r, pd.Series):
        has_fields = in_r.index.dtype.kind in "OT" and BARE in in_r.index
    else:
        has_fields = isinstance(in_r, pd.DataFrame) or hasattr(in_r, "keys")
    return WHOLE if has_fields or options.key else BARE


def _check_names(root: Paired, options: Options) -> None:
    if isinstance(root, Unusable):
        raise root.error
    nodes = list(descend(root))
    existing = {name for node in nodes for name in node.place.names()}
    if not existing.issuperset(options.by_field["ignore"]):
        existing.update(name for place in attributes.places(nodes) for name in place.names())
    # A vector's labels may be data, which an error must not print.
    vectors = (node for node in nodes if isinstance(node, Branch) and node.labelled)
    labelled = {id(part) for node in vectors for child in node.children for part in descend(child)}
    fields = [node.place.field for node in nodes if id(node) not in labelled]
    options.require_fields(existing, fields[1:] or fields)
    _check_keys(nodes, options)


def _check_keys(nodes: list[Any], options: Options) -> None:
    """A key must serve some frame."""
    scopes = [(options.key, nodes)]
    for name, key in options.keys.items():
        named = (node for node in nodes if name in node.place.names())
        scopes.append((key, [part for node in named for part in descend(node)]))
    for key, parts in scopes:
        if key and not any(
            isinstance(p, Unusable) or (isinstance(p, Table) and p.has_given_key) for p in parts
        ):
            listed = Message(", ").join(map(Name, key))
            raise RtwinError(Message("key={} names no column that a pair of frames has.", listed))


def _check_renames(options: Options) -> None:
    for name, python_name in options.rename.items():
        if normalise(name) not in options.renames.used:
            template = (
                "rename= pairs R's {!r} with Python's {!r}, but the two are not found side by side. "
                "It takes {{R's name: Python's name}}."
            )
            raise RtwinError(Message(template, Name(name), Name(python_name)))


def _judge_known(root: Paired, options: Options, found: Findings) -> None:
    for name, known in options.by_field["known"].items():
        named = (node for node in descend(root) if name in node.place.names())
        fields = {part.place.field for node in named for part in descend(node)}
        if fields and fields.isdisjoint(
            [k.field for k in found.known] + [d.field for d in found.differences]
        ):
            summary = Message("the known difference is gone ({}); take it out of known=", Name(known.reason))
            found.differences.append(Difference(Name(name), "known", summary))
        entry = (known.measure, known.bound, known.reason)
        total = sum(
            k.gap for k in found.known if k.field in fields and (k.measure, k.bound, k.reason) == entry
        )
        if known.measure == "cells" and total > known.bound:
            text = "{} differ in all, beyond the known bound of {}"
            summary = Message(text, Count(int(total), "value"), Gap(known.bound, "g"))
            found.differences.append(Difference(Name(name), "known", summary))


def _scope(root: Paired, found: Findings) -> Message:
    """What was compared, such as "2 of 20 columns, 1,185 rows matched on id"."""
    values = Count(sum(quantity.cells for quantity in found.quantities), "value")
    has_columns = isinstance(root, Table) and bool(root.children and found.rows)
    if not (has_columns or isinstance(root, Branch)):
        return values if found.quantities else Message("in structure")
    differing = {difference.field for difference in found.differences} - {root.place.field}
    fields = differing | {quantity.field for quantity in found.quantities}
    if isinstance(root, Table):
        fields |= {pair.place.field for pair in root.key}
        scope = Message("{}, {}", Count(len(fields), "column"), found.rows[0])
    else:
        scope = Message("{}, {}", Count(len(fields), "field"), values)
    if differing:
        scope = Message("{} of {}", Count(len(differing)), scope)
    if isinstance(root, Branch) and root.pairing:
        scope = Message("{}: {}", Words(root.pairing.family), scope)
    return scope
