"""R's arguments of one call, matched to the parameters of the port's function."""

from __future__ import annotations

from typing import Any, Callable, Collection, Iterator, Mapping, NamedTuple, Sequence

from .package_shapes import (
    OneAtATime,
    Resolve,
    Shaper,
    Usage,
    as_integers,
    holds_factor,
    holds_whole_floats,
    is_logical_with_gaps,
    is_single_value,
)
from .package_signatures import PortParameter, parameter_map


class Form(NamedTuple):
    """A second way to give the arguments, for a port that stops on the usual one."""

    name: str = "usual"
    positions: tuple[int, ...] = ()  # of the single values that change between scalar and array


_USUAL = Form()


class Binding:
    """`arguments` are as `Handing.arguments_of` gives them. `declared` is the user's map of names."""

    def __init__(
        self,
        signature: Sequence[PortParameter],
        r_parameters: Sequence[str],
        arguments: Sequence[Any],
        declared: Mapping[str, Any],
    ) -> None:
        self._signature, self._r_parameters = signature, r_parameters
        arguments = [one for one in arguments if declared.get(one[0]) is not False]
        declared = {name: parameter for name, parameter in declared.items() if parameter}
        self._names, self.by_position = parameter_map(
            r_parameters, [one[0] for one in arguments], signature, declared
        )
        self._parameters = {one.name: one for one in signature}
        kinds = {one.kind: one for one in signature}
        self._rest, self._takes_any = kinds.get("VAR_POSITIONAL"), "VAR_KEYWORD" in kinds
        # R's default, given explicitly, needs no parameter.
        self._arguments = [one[:3] for one in arguments if one[0] in self._names or not one[3]]

    def lacking(self) -> list[str]:
        """R's arguments for which the port has no parameter."""
        unknown = [
            name for name, _, _ in self._arguments if name and self._names.get(name) not in self._parameters
        ]
        return [] if self._takes_any else [name for name in unknown if name not in self._leading()]

    def unfilled(self) -> list[str]:
        """The port's required parameters that get no argument."""
        filled = {self._names.get(name) for name, _, _ in self._arguments}
        required = (one for one in self._signature if one.default is None and not one.kind.startswith("VAR_"))
        unnamed = sum(not name for name, _, _ in self._arguments)
        return [one.name for one in required if one.name not in filled][unnamed:]

    def free(self) -> list[str]:
        """The port's parameters that stand for none of R's."""
        named = (one.name for one in self._signature if not one.kind.startswith("VAR_"))
        return [name for name in named if name not in self._names.values()]

    def _leading(self) -> list[str]:
        """R's first arguments go by position to a function that names none, such as `lambda *x: ...`."""
        if self._rest is None or self._signature[0] is not self._rest:
            return []
        leading: list[str] = []
        for parameter, (name, _, _) in zip(self._r_parameters, self._arguments):
            if name != parameter or name in self._names or (leading and self._takes_any):
                break
            leading.append(name)
        return leading

    def bound(
        self, resolve: Resolve, form: Form = _USUAL, libraries: Collection[str] | None = None
    ) -> tuple[list[Any], dict[str, Any]]:
        """Fresh values, by position and by name."""
        unnamed, keywords, leading = [], {}, self._leading()
        for position, (name, description, usage) in enumerate(self._arguments):
            usage = Usage(*usage)
            if position in form.positions:
                usage = usage._replace(is_vector=not usage.is_vector)
            if form.name == "floats":
                usage = usage._replace(is_whole=False)
            if form.name == "integers" and holds_whole_floats(description):
                description = as_integers(description)
            value = Shaper(resolve, form.name, libraries).shaped(description, self._parameter(name), usage)
            if name and name not in leading:
                keywords[self._names.get(name, name.replace(".", "_"))] = value
            else:
                unnamed.append(value)
        positional = []
        for one in self._signature:
            in_order = one.kind == "POSITIONAL_ONLY" or (unnamed and one.kind == "POSITIONAL_OR_KEYWORD")
            if not in_order or one.name not in keywords:
                break
            positional.append(keywords.pop(one.name))
        return [*positional, *unnamed], keywords

    def _parameter(self, name: str) -> PortParameter:
        return (self._parameters.get(self._names.get(name, "")) if name else self._rest) or PortParameter()

    def other_forms(self) -> Iterator[Form]:
        # Python's readers give text where R's give factors, and many a port has never met a categorical.
        if any(holds_factor(description) for _, description, _ in self._arguments):
            yield Form("text")
        # R has no scalars. An annotation says what the port takes, but other calls only suggest it.
        single = [
            (position, Usage(*usage).is_vector, self._parameter(name).default is None)
            for position, (name, description, usage) in enumerate(self._arguments)
            if is_single_value(description) and not self._parameter(name).wanted
        ]
        in_arrays = tuple(position for position, is_vector, _ in single if is_vector)
        if in_arrays:
            yield Form("scalar", in_arrays)
        required = tuple(
            position for position, is_vector, is_required in single if is_required and not is_vector
        )
        if required:
            yield from dict.fromkeys([Form("array", required[:1]), Form("array", required)])
        has_integer = any(Usage(*self._arguments[position][2]).is_whole for position, _, _ in single)
        if has_integer or any(is_logical_with_gaps(description) for _, description, _ in self._arguments):
            yield Form("floats")
        if any(holds_whole_floats(one) and not Usage(*usage).is_whole for _, one, usage in self._arguments):
            yield Form("integers")
        # Nor does R have both lists of numbers and arrays, or both labelled and bare matrices.
        bare = [description for name, description, _ in self._arguments if not self._parameter(name).wanted]
        if any(one[0] == "frame" or (one[0] == "vector" and one[4]) for one in bare):
            yield Form("arrays")
        if any(one[0] in ("vector", "matrix", "frame") for one in bare):
            yield Form("lists")


def call_with(function: Callable[..., Any], /, *positional: Any, **keywords: Any) -> Any:
    """Calls it once, or once for each value of a `OneAtATime`. Shorter ones are recycled, as in R."""
    lengths = [len(value) for value in (*positional, *keywords.values()) if isinstance(value, OneAtATime)]
    if not lengths:
        return function(*positional, **keywords)

    def nth(value: Any, at: int) -> Any:
        return value[at % len(value)] if isinstance(value, OneAtATime) else value

    return [
        function(
            *(nth(one, at) for one in positional), **{name: nth(one, at) for name, one in keywords.items()}
        )
        for at in range(max(lengths) if min(lengths) else 0)
    ]
