"""`compare`: two values in, the verdict out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtwin.agreement import cells
from rtwin.agreement.findings import Findings
from rtwin.agreement.nodes import Group, Paired, Place, Table, Unusable, descend
from rtwin.agreement.options import Options
from rtwin.agreement.tree import TOO_DEEP, pair_values
from rtwin.agreement.walker import Walker
from rtwin.errors import RtwinError
from rtwin.labels.renames import in_force, renaming
from rtwin.labels.spelling import spell
from rtwin.results.comparison import Comparison, Difference
from rtwin.results.describe import BARE, WHOLE, count


class NothingToCompare(RtwinError):
    """The two have one structure, and all in it is empty, missing or left out."""


def decide(in_r: Any, in_python: Any, options: Options, pair_models: Any, hints: bool = False) -> Comparison:
    options.pair_models = pair_models
    root, found = walk(in_r, in_python, options, hints=hints)
    _judge_known(root, options, found)
    if not found.differences and not found.quantities:
        raise NothingToCompare("Nothing to compare: on both sides, all is empty, missing or left out.")
    return found.result(_scope(root, found))


def walk(
    in_r: Any, in_python: Any, options: Options, judge: cells.Judge = cells.judge, hints: bool = False
) -> tuple[Paired, Findings]:
    """Pair the two values, and hand each field's aligned cells to `judge`."""
    for language, value, nothing in (("R", in_r, "NULL"), ("Python", in_python, "None")):
        if value is None:
            raise RtwinError(f"Nothing to compare: {language}'s value is {nothing}.")
    try:
        with np.errstate(all="ignore"):
            if not options.rename:
                return _walk(in_r, in_python, options, judge, hints)
            with renaming(options.rename) as renames:
                root, found = _walk(in_r, in_python, options, judge, hints)
    except UnicodeEncodeError:
        raise RtwinError(
            "Some text is not valid Unicode. Read it with the encoding that it was saved in."
        ) from None
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta) as error:
        raise RtwinError(f"A value is beyond the range that R can hold: {error}.") from None
    except RecursionError:
        raise RtwinError(TOO_DEEP) from None
    # Where the two differ anyway, the verdict shows the names, and says more than this error would.
    # Renames that were in force already serve a whole run, in which this value need not have them.
    unused = [name for name in options.rename if spell(name) not in renames.used]
    if unused and not found.differences and not in_force() and options.check_renames:
        raise RtwinError(
            f"rename= pairs R's {unused[0]!r} with Python's {options.rename[unused[0]]!r}, but the two "
            "are not found side by side. It takes {R's name: Python's name}."
        )
    return root, found


def _walk(
    in_r: Any, in_python: Any, options: Options, judge: cells.Judge, hints: bool
) -> tuple[Paired, Findings]:
    named = not isinstance(in_r, np.ndarray) and (
        isinstance(in_r, pd.DataFrame | Mapping)
        or (isinstance(in_r, pd.Series) and BARE in in_r.index[:1000])
    )
    root = pair_values(in_r, in_python, Place(whole=WHOLE if named or options.key else BARE), options)
    if options.fields or options.key:
        _check_names(root, options)
    found = Findings()
    Walker(options, found, judge=judge, hints=hints).visit(root, options.general, top=True)
    return root, found


def _check_keys(nodes: list[Any], options: Options) -> None:
    """A key must serve some frame."""
    scopes = [(options.key, nodes)]
    for name, key in options.keys.items():
        named = (node for node in nodes if name in node.place.spellings())
        scopes.append((key, [part for node in named for part in descend(node)]))
    for key, parts in scopes:
        if key and not any(isinstance(p, Unusable) or getattr(p, "key_from", None) == "user" for p in parts):
            raise RtwinError(f"key={', '.join(key)} names no column that a pair of frames has.")


def _check_names(root: Paired, options: Options) -> None:
    if isinstance(root, Unusable):
        raise root.error
    nodes = list(descend(root))
    spellings = {name for node in nodes for name in node.place.spellings()}
    # A vector's labels may be data, which an error must not print.
    vectors = (node for node in nodes if isinstance(node, Group) and node.labelled)
    labelled = {id(part) for node in vectors for child in node.children for part in descend(child)}
    fields = [node.place.field for node in nodes if id(node) not in labelled]
    options.require_fields(spellings, fields[1:] or fields)
    _check_keys(nodes, options)


def _judge_known(root: Paired, options: Options, found: Findings) -> None:
    for name, known in options.by_field["known"].items():
        named = (node for node in descend(root) if name in node.place.spellings())
        fields = {part.place.field for node in named for part in descend(node)}
        if fields.isdisjoint([k.field for k in found.known] + [d.field for d in found.differences]):
            summary = f"the known difference is gone ({known.reason}); take it out of known="
            found.differences.append(Difference(name, "known", summary))
        entry = (known.measure, known.bound, known.reason)
        total = sum(
            k.gap for k in found.known if k.field in fields and (k.measure, k.bound, k.reason) == entry
        )
        if known.measure == "cells" and total > known.bound:
            summary = f"{count(int(total), 'cell')} in all, beyond the known bound of {known.bound:g}"
            found.differences.append(Difference(name, "known", summary))


def _scope(root: Paired, found: Findings) -> str:
    if isinstance(root, Table) and not root.children and found.quantities:
        return count(sum(quantity.cells for quantity in found.quantities), "value")
    faulty = {difference.field for difference in found.differences} - {root.place.field}
    keys = {pair.place.field for pair in root.key} if isinstance(root, Table) else set()
    fields = len({quantity.field for quantity in found.quantities} | faulty | keys)
    values = count(sum(quantity.cells for quantity in found.quantities), "value")
    share = f"{len(faulty):,} of " if faulty else ""
    if isinstance(root, Group):
        return (
            f"{root.pairing.family + ': ' if root.pairing else ''}{share}{count(fields, 'field')}, {values}"
        )
    if isinstance(root, Table) and root.children and found.rows:
        return f"{share}{count(fields, 'column')}, {found.rows}"
    return values if found.quantities else "in structure"
