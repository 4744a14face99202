"""Find the counterpart that reads a Python object, and check that enough is compared for a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass, replace
from numbers import Number, Real
from typing import Any

from rtwin.errors import RtwinError
from rtwin.labels import Renames, match_labels
from rtwin.message import Count, Message, Name, Words
from rtwin.models import registry
from rtwin.models.kit import kinds
from rtwin.models.kit.sheet import RECORD_AGAIN, Sheet, listed
from rtwin.models.registry import Counterpart, Family
from rtwin.values import Pairing, RModel, ROpaque, RRecord


def pair(in_r: Any, in_python: Any, renames: Renames | None = None) -> Pairing | tuple[Any, Any]:
    """The two as one model's fields, or else the two values to compare as plain ones."""
    if not isinstance(in_r, RModel):
        return _pair_plain(in_r, in_python, renames)
    if isinstance(in_python, RModel):
        return _everything(in_r), _everything(in_python)
    if in_r.family not in registry.registered():
        raise registry.unknown(in_r.family)
    family = registry.registered()[in_r.family]
    is_dict = type(in_python) in (dict, RRecord)
    if is_dict and _is_of_members(in_r, in_python, renames):
        return dict(in_r.members), in_python
    if counterpart := _counterpart(family, in_python):
        return _read(family, counterpart, in_r, in_python, renames)
    if is_dict:
        return _as_dict(family, in_r, in_python), in_python
    if not kinds.is_library_fit(in_python) and _is_port_of_members(in_r, in_python, renames):
        return dict(in_r.members), in_python
    supported = list(dict.fromkeys(kind for one in registry.counterparts(family) for kind in one.kinds))
    is_near = bool(supported) and kinds.is_one_of(in_python, supported)
    raise kinds.unsupported(
        in_r, kinds.final_step(in_python), [*dict.fromkeys(map(kinds.name, supported))], is_near=is_near
    )


def _pair_plain(in_r: Any, in_python: Any, renames: Renames | None) -> Pairing | tuple[Any, Any]:
    """A list or a table may stand for a model, as optim's result and broom's tidy() do."""
    r_class = getattr(in_r, "r_class", ()) if isinstance(in_r, dict) else ()
    for family in list(registry.registered().values()):
        fields = family.recognise(in_r) if family.recognise else None
        if fields is not None and (counterpart := _counterpart(family, in_python)):
            model = RModel(family.name, (family.name,), {**fields, ".version": family.version})
            return _read(family, counterpart, model, in_python, renames)
    if isinstance(in_python, list):
        return in_r, in_python
    if r_class and (kinds.is_library_fit(in_python) or not _shared_names(in_r, in_python, renames)):
        raise _not_understood(r_class[0], in_python)
    return in_r, in_python


def _not_understood(r_class: str, in_python: Any) -> RtwinError:
    text = Message("Cannot compare R's {} with a {}: ", Name(r_class), Words(kinds.kind(in_python)))
    if any(r_class in family.r_classes for family in registry.registered().values()):
        text += Message(
            "it came as a plain list. If it was recorded before rtwin knew that class, {}. If not, its "
            "family does not cover this kind: compare their parts, such as coef(fit) or predict(fit).",
            RECORD_AGAIN,
        )
    else:
        text += Message(
            "it came as a plain list, since it has no family, and no named coef() with a vcov(). Compare "
            "their parts, such as coef(fit) or predict(fit), or give it a family with register_family. "
            "If an earlier rtwin recorded it, {}.",
            RECORD_AGAIN,
        )
    return RtwinError(kinds.with_no_match_advice(text, r_class))


def _is_port_of_members(in_r: RModel, in_python: Any, renames: Renames | None) -> bool:
    """Whether Python's object mirrors R's own elements.

    Another library's fit may share a name or two with a well-known model, by chance.
    """
    shared = len(_shared_names(in_r.members, in_python, renames))
    return shared > 0 if in_r.family == "generic" else shared > len(in_r.members) / 2


def _shared_names(members: Iterable[str], in_python: Any, renames: Renames | None) -> list[str]:
    """The names of R's members under which Python's object holds data."""
    if isinstance(in_python, Mapping) or kinds.is_a(in_python, "pandas.Series"):
        return list(members)  # names on both sides: a plain comparison says which of them differ
    names = [name for name in members if name not in ("data", "size")]  # which every array has
    attributes = [name for name in dir(in_python) if not name.startswith("_")]
    pairs = match_labels(names, attributes, renames).pairs(names, attributes)
    return [name for name, attribute in pairs if _is_data(getattr(in_python, attribute, None))]


def _is_data(value: Any) -> bool:
    is_library_value = not kinds.libraries(value).isdisjoint(("numpy", "pandas", "polars", "pyarrow"))
    return is_library_value or is_dataclass(value) or isinstance(value, Number | str | list | tuple | Mapping)


def _is_of_members(in_r: RModel, in_python: Mapping[Any, Any], renames: Renames | None) -> bool:
    """Whether a dict is written in R's own names for the object's parts, and not in the fields'."""
    if not in_r.members or in_python.keys() <= in_r.fields.keys():
        return False
    return not len(match_labels(in_r.members, in_python, renames).only_python)


def _everything(model: RModel) -> dict[str, Any]:
    return {**model.fields, **model.members}


def _as_dict(family: Family, in_r: RModel, in_python: Mapping[str, Any]) -> dict[str, Any]:
    """R's fields, and those of its members that Python names."""
    outdated = {
        name: ROpaque(Words("an outdated field"), why) for name, why in _outdated(family, in_r).items()
    }
    values = {name: outdated.get(name, value) for name, value in in_r.fields.items()}
    return values | {name: in_r.members[name] for name in in_python if name in in_r.members}


def _counterpart(family: Family, in_python: Any) -> Counterpart | None:
    for one in registry.counterparts(family):
        if kinds.is_one_of(in_python, one.kinds) and (one.when is None or one.when(in_python)):
            return one
    return None


def _outdated(family: Family, in_r: RModel) -> dict[str, str]:
    """The fields that this version of the family defines differently than the one that made them, and why."""
    if in_r.version == family.version:
        return {}
    names: Iterable[str] = (*in_r, *(family.required or ()))
    if in_r.version < family.version and family.changed:
        names = [name for name, version in family.changed.items() if version > in_r.version]
    template = "the recording was made by version {} of the family {}, now {}; {}"
    why = Message(template, Count(in_r.version), Words(family.name), Count(family.version), RECORD_AGAIN)
    return dict.fromkeys(names, why)


def _read(
    family: Family, counterpart: Counterpart, in_r: RModel, in_python: Any, renames: Renames | None
) -> Pairing:
    outdated = _outdated(family, in_r)
    current = {name: value for name, value in in_r.fields.items() if name not in outdated}
    if outdated and not current:
        raise RtwinError(
            Message("R's {} cannot be compared: {}.", Words(in_r.r_class[0]), next(iter(outdated.values())))
        )
    model = in_r.with_fields(current)
    model.renames = renames
    found = _as_pairing(model, _fields_of(counterpart, model, kinds.fitted(in_python, counterpart.kinds)))

    named = {field.name for field in found.fields} | {*found.missing}
    left_out: dict[str, str] = {
        name: Message("Python has no counterpart") for name in model if name not in named
    }
    left_out |= found.not_compared
    left_out |= {name: why for name, why in outdated.items() if name in left_out or name in in_r.fields}
    missing = {
        name: left_out.get(name, "R's result, or its recording, lacks it")
        for name in _lacking(family, model, found)
    }
    missing |= found.missing
    if columns := in_r.details.get("other_columns"):
        missing["other_columns"] = Message("R's table also has {}, which no fit reports", listed(columns))
    left_out = {name: why for name, why in left_out.items() if name not in missing}
    return replace(found, missing=missing, not_compared=left_out, family=found.family or family.name)


def _fields_of(counterpart: Counterpart, in_r: RModel, in_python: Any) -> object:
    """A library of another version, or an unusual fit, may lack what a built-in counterpart reads."""
    try:
        return counterpart.read(in_r, in_python)
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        NotImplementedError,
        TypeError,
        ValueError,
    ) as error:
        if not counterpart.is_built_in:
            raise
        template = (
            "The family {} could not read this {} ({}: {}). "
            "Compare their parts, such as the table of coefficients, or give a dict of R's fields."
        )
        parts = Words(in_r.family), Words(kinds.kind(in_python)), Words(type(error).__name__), str(error)
        raise RtwinError(Message(template, *parts)) from error


def _lacking(family: Family, model: RModel, found: Pairing) -> list[str]:
    """The required fields that were not compared. One that a counterpart skips with a reason is excused."""
    compared = {field.name for field in found.fields}
    required = family.required
    if required is None:
        required = ("estimate",) if "estimate" in model else ()
    excused = {*model.inapplicable, *(name for name in found.not_compared if name in model)}
    lacking = [name for name in required if name not in compared and name not in excused]
    # Counts and settings say what was fitted, and nothing of what came out.
    if compared.isdisjoint(required) and all(_is_count_or_setting(field.r) for field in found.fields):
        return lacking or [name for name, value in model.items() if not _is_count_or_setting(value)]
    return lacking


def _is_count_or_setting(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, Real) and float(value).is_integer())


def _as_pairing(in_r: RModel, found: object) -> Pairing:
    if isinstance(found, Mapping):
        found = Sheet(in_r).add_all(found)
    if isinstance(found, Sheet):
        found = found.pairing()
    if not isinstance(found, Pairing):
        template = (
            "The function of the model family {!r} returned {}; it must return a dict of Python's values "
            "by field name, or a Sheet."
        )
        raise RtwinError(Message(template, Words(in_r.family), Words(type(found).__name__)))
    return found
