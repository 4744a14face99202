"""The user's `rename=`, which holds wherever labels are matched: in a frame, a list or a model's terms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rtwin.labels.normal_form import normalise


@dataclass(frozen=True)
class Renames:
    python_name: Mapping[str, str]  # by R's name; both are normalised
    used: set[str] = field(default_factory=set)  # R's names that have paired something

    @classmethod
    def of(cls, names: Mapping[Any, Any] | None) -> "Renames":
        """From `{R's name: Python's name}`."""
        return cls({normalise(r): normalise(python) for r, python in (names or {}).items()})

    def __bool__(self) -> bool:
        return bool(self.python_name)

    def pairs(self, r: Any, python: Any) -> bool:
        """Whether the user paired just these two names."""
        return bool(self.python_name) and self.python_name.get(normalise(r)) == normalise(python)

    def mentions(self, labels: pd.Index) -> NDArray[np.bool_]:
        """Which of these labels is a name on either side of some entry."""
        texts = labels if labels.inferred_type == "string" else labels.map(normalise)
        return np.asarray(texts.isin([*self.python_name, *self.python_name.values()]))

    def translate(self, r_labels: list[Any], python_labels: list[Any]) -> list[Any]:
        """Python's labels under R's names. An entry applies only where R has the name."""
        r_parts = [part for label in r_labels for part in _parts(label)]
        normalised = {normalise(part): part for part in r_parts}
        whole = {python: r for r, python in self.python_name.items() if r in normalised}
        in_terms = {
            python: r
            for r, python in self.python_name.items()
            if python.isidentifier() and any(r in name for name in normalised)
        }

        def variable(found: re.Match[str]) -> str:
            name = in_terms.get(found.group())
            if name is not None:
                self.used.add(name)
            return name or found.group()

        def translated(label: Any) -> Any:
            if isinstance(label, tuple):
                return tuple(map(translated, label))
            if (name := whole.get(normalise(label))) is not None:
                self.used.add(name)
                return normalised[name]
            is_term = isinstance(label, str) and any(mark in label for mark in "([:")
            return re.sub(r"\w+", variable, label) if is_term else label

        labels = list(map(translated, python_labels))
        # R's name has been given away, so Python's own label of that name is left without a partner.
        given = {normalise(new) for new, old in zip(labels, python_labels, strict=True) if new is not old}
        return [
            f"\0{old}" if new is old and normalise(old) in given else new
            for new, old in zip(labels, python_labels, strict=True)
        ]


def _parts(label: Any) -> tuple[Any, ...]:
    return label if isinstance(label, tuple) else (label,)
