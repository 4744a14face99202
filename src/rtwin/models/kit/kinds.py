"""What kind a Python object is, found without importing its library."""

from collections.abc import Sequence
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Words
from rtwin.rcode.no_match import advice_for_class
from rtwin.values import RModel


def kind(thing: Any) -> str:
    """Such as "sklearn.KMeans". A statsmodels result goes by the model that made it."""
    return _name(type(_subject(thing)))


def is_a(thing: Any, *kinds: str) -> bool:
    """Whether `thing` is of one of these kinds, or of a user's subclass of one.

    A library's own subclass is another method: GEE is a GLM to Python, and Lasso a linear model.
    """
    lineage = [_name(parent) for parent in type(_subject(thing)).__mro__]
    packages = {name.partition(".")[0] for name in kinds}
    return next((name for name in lineage if name.partition(".")[0] in packages), None) in kinds


def final_step(thing: Any) -> Any:
    """The estimator at the end of a Pipeline; anything else as it is."""
    return final_step(thing[-1]) if is_a(thing, "sklearn.Pipeline") else thing


def is_one_of(thing: Any, kinds: Sequence[type | str]) -> bool:
    """Whether a counterpart that names these kinds takes `thing`. With none, it takes all but a dict."""
    if not kinds:
        return type(thing) is not dict
    if isinstance(thing, tuple(kind for kind in kinds if isinstance(kind, type))):
        return True
    model, names = final_step(_best(thing)), [kind for kind in kinds if isinstance(kind, str)]
    return is_a(model, *names) or any(f"{library}.*" in names for library in libraries(model))


def libraries(thing: Any) -> set[str]:
    """The packages that define its class and that class's parents."""
    return {parent.__module__.partition(".")[0] for parent in type(thing).__mro__}


def is_library_fit(thing: Any) -> bool:
    """Whether it is an object of a modelling library, whose attributes are no list of R's members."""
    return not libraries(thing).isdisjoint(
        ("sklearn", "statsmodels", "lifelines", "linearmodels", "pyfixest")
    )


def fitted(thing: Any, kinds: Sequence[type | str]) -> Any:
    """`thing`, or a grid search's best estimator. Raises RtwinError if it was never fitted."""
    if not kinds:
        return thing
    if not isinstance(thing, tuple(kind for kind in kinds if isinstance(kind, type))):
        thing = _best(thing)
    if not _is_fitted(model := final_step(thing)):
        raise RtwinError(Message("The {} is not fitted: pass what its .fit() returns.", Words(kind(model))))
    return thing


def name(kind: type | str) -> str:
    """What to call a counterpart's kind. A bare value is supported only as its library returns it."""
    if isinstance(kind, str):
        return kind
    is_bare = kind in (tuple, list, dict) or kind.__name__ in ("ndarray", "Series")
    return Words(f"the {kind.__name__} that a counterpart gives" if is_bare else _name(kind))


def unsupported(in_r: RModel, in_python: Any, supported: Sequence[str], is_near: bool = False) -> RtwinError:
    """`is_near` says that the object's class is among the supported, though not with these contents."""
    text = Message("Cannot compare R's {} with a {}", Words(in_r.r_class[0]), Words(kind(in_python)))
    if is_near:
        text += Message(" that holds no such result")
    text += Message(". Supported: ")
    if supported:
        text += Message("{}; or ", Words(", ".join(supported)))
    text += Message("a dict of R's fields, or of those in only=: {}.", Words(", ".join(in_r)))
    return RtwinError(with_no_match_advice(text, in_r.r_class[0]))


def with_no_match_advice(text: str, r_class: str) -> str:
    advice = advice_for_class(r_class)
    return Words(" ").join([text, advice]) if advice else text


def _best(thing: Any) -> Any:
    return getattr(thing, "best_estimator_", thing) if "sklearn" in libraries(thing) else thing


def _is_fitted(model: Any) -> bool:
    found = libraries(model)
    if "sklearn" in found:
        return bool(_fitted_attributes(model))
    if "lifelines" in found and hasattr(model, "fit"):
        return hasattr(model, "event_observed")
    if is_a(model, "statsmodels.KDEUnivariate"):
        return hasattr(model, "bw")
    return found.isdisjoint(("statsmodels", "linearmodels")) or not hasattr(model, "fit")


def _subject(thing: Any) -> Any:
    return getattr(thing, "model", thing) if _from_statsmodels(thing) else thing


def _from_statsmodels(thing: Any) -> bool:
    return type(thing).__module__.startswith("statsmodels.")


def _name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def _fitted_attributes(model: Any) -> list[str]:
    """The attributes that it has, without the properties that raise until it is fitted."""
    return [name for name in dir(model) if name.endswith("_") and name[0] != "_" and hasattr(model, name)]
