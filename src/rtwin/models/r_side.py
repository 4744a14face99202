"""What the bridge needs of the families: the R files to run, and what to make of their answers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtwin.bridge.request import Tidier
from rtwin.models.registry import registered
from rtwin.values import RModel

_KIT = Path(__file__).with_name("kit") / "kit.R"


def tidiers() -> dict[str, Tidier]:
    """The R file for each R class that has a family."""
    return {
        r_class: Tidier(family.name, family.r_file, family.version, family.members, _KIT)
        for family in registered().values()
        if family.r_file
        for r_class in family.r_classes
    }


def make_model(family: str, r_class: tuple[str, ...], fields: Mapping[str, Any]) -> Any:
    """The model, or the plain value that its R file put in its place as `.value`."""
    return fields[".value"] if ".value" in fields else RModel(family, r_class, fields)
