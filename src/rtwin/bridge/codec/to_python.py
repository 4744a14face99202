"""R's values as Python's. docs/values.md has the table."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtwin.bridge.codec.nodes import NA_INTEGER, Node, Refusal, text
from rtwin.bridge.codec.to_python_vectors import to_array, to_index, to_numpy, to_scalar
from rtwin.values import ROpaque, RRecord

_NEVER_SCALAR = {"factor", "Date", "POSIXct", "difftime"}
_HELD_BY_DTYPE = {*_NEVER_SCALAR, "integer64"}
_HELD_BY_LABELS = {"names", "dim", "dimnames"}


class RList(list[Any]):
    """An R list. It goes back as one, where a plain list of scalars would become a vector."""


@dataclass(frozen=True)
class Converter:
    make_model: Callable[[str, tuple[str, ...], Mapping[str, Any]], Any]

    def convert(self, node: Node) -> Any:
        """Raises Refusal."""
        if node.type == "opaque":
            raise Refusal(f"it is {node.data}. Only data can be passed: use it in R, as with then=")
        return self._value(node)

    def _value(self, node: Node) -> Any:
        match node.type:
            case "null":
                return None
            case "opaque":
                return ROpaque(node.data)
            case "refused":
                raise Refusal(node.data)
            case "model":
                fields = dict(zip(node.attribute("names"), self._elements(node), strict=True))
                return self.make_model(node.attribute("family")[0], tuple(node.attribute("class")), fields)
        if _is_frame(node):
            return self._frame(node)
        if "zoo" in node.attribute("class") and "index" in node.attributes:
            return self._time_series(node)
        if "dim" in node.attributes:
            return self._array(node)
        if node.type == "list":
            return self._list(node)
        if "names" not in node.attributes:
            if node.type == "raw":
                return node.data.tobytes()
            if len(node.data) == 1 and _NEVER_SCALAR.isdisjoint(node.attribute("class")):
                return to_scalar(node)
        return _with_attributes(_series(self._column(node), to_index(node.attributes.get("names"))), node)

    def _elements(self, node: Node) -> list[Any]:
        values: list[Any] = []
        try:
            for element in node.data:
                values.append(self._value(element))
        except Refusal as refusal:
            raise refusal.within(_step(node, len(values))) from None
        return values

    def _list(self, node: Node) -> Any:
        values = self._elements(node)
        if "names" not in node.attributes:
            return RList(values)
        names = node.attribute("names")
        pairs = zip(names, values, strict=True)
        if not all(names) or len(set(names)) < len(names):
            return RList(pairs)
        return RRecord(pairs, tuple(node.attribute("class"))) if "class" in node.attributes else dict(pairs)

    def _column(self, node: Node) -> Any:
        """A vector's values as a flat numpy or pandas array."""
        if node.type == "list":
            return np.fromiter(self._elements(node), object, len(node.data))
        return to_array(node)

    def _array(self, node: Node) -> Any:
        shape = node.attribute("dim")
        axes = _axes(node)
        if all(axis is None for axis in axes) and "tsp" not in node.attributes:  # an ndarray holds no times
            is_text = node.type == "character"
            flat = np.array(node.tolist(), object) if is_text else to_numpy(self._column(node))
            return flat.reshape(shape, order="F")
        values = self._column(node)
        axes = [pd.RangeIndex(size) if axis is None else axis for axis, size in zip(axes, shape, strict=True)]
        if len(shape) == 1:
            return _with_attributes(_series(values, axes[0]), node)
        if len(shape) > 2:
            by_row = np.arange(len(values)).reshape(shape, order="F").ravel()
            return _with_attributes(_series(values[by_row], pd.MultiIndex.from_product(axes)), node)
        if isinstance(values, np.ndarray) and values.dtype != object:
            frame = pd.DataFrame(values.reshape(shape, order="F"), axes[0], axes[1], copy=False)
        else:
            frame = _assemble(_split(values, *shape), axes[0], axes[1])
        return _with_attributes(frame, node)

    def _time_series(self, node: Node) -> pd.Series | pd.DataFrame:
        """A series of zoo or xts, labelled by its times."""
        times = _times_of(node)
        if "dim" not in node.attributes:
            return _series(self._column(node), times)
        rows, columns = node.attribute("dim")
        names = _axes(node)[1]
        parts = _split(self._column(node), rows, columns)
        return _assemble(parts, times, pd.RangeIndex(columns) if names is None else names)

    def _frame(self, node: Node) -> pd.DataFrame:
        index = _row_labels(node)
        columns = list(self._columns(node, len(index)))
        names = to_index(text(name for name, _ in columns))
        frame = _assemble([values for _, values in columns], index, names)
        if labels := _value_labels(node):
            frame.attrs["value_labels"] = labels
        return frame

    def _columns(self, frame: Node, rows: int) -> Iterator[tuple[str, Any]]:
        names = frame.attribute("names") or [""] * len(frame.data)
        for position, (name, node) in enumerate(zip(names, frame.data, strict=True)):
            try:
                for label, values in self._spread(name, node, rows):
                    if len(values) != rows:
                        raise Refusal(f"it has {len(values)} values in a data frame of {rows} rows")
                    yield label, values
            except Refusal as refusal:
                raise refusal.within(_step(frame, position), is_column=True) from None

    def _spread(self, name: str, node: Node, rows: int) -> list[tuple[str, Any]]:
        """A column that is a matrix or a frame becomes several, named as write.csv names them."""
        if node.type in ("null", "model", "opaque", "refused"):
            raise Refusal(node.data if node.type == "refused" else "it is a column that is not a vector")
        if _is_frame(node):
            return [(f"{name}.{inner}", values) for inner, values in self._columns(node, rows)]
        shape = node.attribute("dim")
        if len(shape) > 2:
            raise Refusal(f"it is a column with {len(shape)} dimensions")
        if len(shape) < 2 or shape[1] == 1:
            return [(name, self._column(node))]
        labels = _axes(node)[1]
        inner = range(1, shape[1] + 1) if labels is None else labels
        return [
            (f"{name}.{n}", part) for n, part in zip(inner, _split(self._column(node), *shape), strict=True)
        ]


def _times_of(series: Node) -> pd.Index:
    """xts counts seconds, whatever its times were. zoo counts months and quarters as fractions of years."""
    index = series.attributes["index"]
    kinds = [*index.attribute("class"), *index.attribute("tclass")]
    frequency = "M" if "yearmon" in kinds else "Q" if "yearqtr" in kinds else None
    if "xts" in series.attribute("class"):
        times = pd.Index(to_array(index.having({"class": text(["POSIXct"])})))
        if frequency:
            return times.tz_localize(None).to_period(frequency)
        return times.tz_localize(None).as_unit("s") if "Date" in kinds else times
    if frequency:
        months = np.rint((index.data - 1970) * 12).astype(np.int64).astype("M8[M]")
        return pd.DatetimeIndex(months).to_period(frequency)
    return pd.Index(to_array(index))


def _value_labels(frame: Node) -> dict[str, Any]:
    """For each column of haven's class labelled, the code of each label."""
    return {
        name: labels
        for name, column in zip(frame.attribute("names"), frame.data, strict=False)
        if "haven_labelled" in column.attribute("class") and "labels" in column.attributes
        if isinstance(labels := _attribute(column.attributes["labels"]), dict)
    }


def _is_frame(node: Node) -> bool:
    return node.type == "list" and "data.frame" in node.attribute("class")


def _step(node: Node, position: int) -> str:
    names = node.attribute("names")
    return f"${names[position]}" if names and names[position] else f"[[{position + 1}]]"


def _axes(node: Node) -> list[Any]:
    dimnames = node.attributes.get("dimnames")
    if dimnames is None:
        return [None] * len(node.attribute("dim"))
    return list(map(to_index, dimnames.data, dimnames.attribute("names") or [None] * len(dimnames.data)))


def _row_labels(frame: Node) -> pd.Index:
    """R's row numbers count from 1 and pandas' from 0, so that the same filter leaves the same index."""
    names = frame.attributes.get("row.names")
    if names is None:
        return pd.RangeIndex(len(frame.data[0].data) if frame.data else 0)
    if names.type != "integer":
        return to_index(names)
    if len(names.data) == 2 and names.data[0] == NA_INTEGER:
        return pd.RangeIndex(abs(int(names.data[1])))
    positions = pd.Index(names.data.astype(np.int64) - 1)
    return pd.RangeIndex(len(positions)) if positions.equals(pd.RangeIndex(len(positions))) else positions


def _series(values: Any, index: pd.Index | None) -> pd.Series:
    return pd.Series(values, index, dtype=values.dtype, copy=False)


def _split(values: Any, rows: int, columns: int) -> list[Any]:
    return [values[column * rows : (column + 1) * rows] for column in range(columns)]


def _assemble(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    # pandas would guess a dtype for a bare array of objects.
    held = [_series(values, None) if values.dtype == object else values for values in columns]
    frame = pd.DataFrame(dict(enumerate(held)), pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, names
    return frame


def _with_attributes(value: Any, node: Node) -> Any:
    """Keep in `.attrs["r"]` what neither the labels nor the dtype hold, such as a time series' tsp."""
    held = {*_HELD_BY_LABELS}
    if _HELD_BY_DTYPE & {*node.attribute("class")}:
        held |= {"class", "levels", "tzone"}
    others = {name: one for name, one in node.attributes.items() if name not in held}
    kept = {name: _attribute(one) for name, one in others.items() if _is_simple(one)}
    if kept or "dim" in node.attributes:
        value.attrs["r"] = kept | (
            {"dim": node.attribute("dim")} if "dim" in node.attributes else {"length": len(node.data)}
        )
    return value


def _is_simple(node: Node) -> bool:
    return node.type in ("logical", "integer", "double", "character") and {*node.attributes} <= {"names"}


def _attribute(node: Node) -> Any:
    """As JSON can hold it, since pandas writes `.attrs` into Parquet files."""
    values = node.tolist()
    if node.type in ("logical", "integer"):
        values = [None if n == NA_INTEGER else bool(n) if node.type == "logical" else n for n in values]
    names = node.attribute("names")
    return dict(zip(names, values, strict=True)) if names and len({*names}) == len(names) else values
