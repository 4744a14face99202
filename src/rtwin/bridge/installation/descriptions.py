"""R's ways to describe a package: DESCRIPTION and PACKAGES files, and version numbers."""

import operator
import re
from collections.abc import Mapping
from email.parser import HeaderParser
from pathlib import Path

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def fields(content: bytes) -> dict[str, str]:
    """The fields of one package. They are written like a mail's headers, and those that matter are ASCII."""
    text = content.decode("utf-8-sig", errors="replace").lstrip()
    return {name: " ".join(value.split()) for name, value in HeaderParser().parsestr(text).items()}


def installed_version(package: Path) -> str:
    return fields((package / "DESCRIPTION").read_bytes()).get("Version", "")


def dependencies(described: Mapping[str, str]) -> tuple[str, ...]:
    """The packages without which it cannot be built."""
    listed = ",".join(described.get(name, "") for name in ("Depends", "Imports", "LinkingTo"))
    return tuple(sorted(set(re.findall(r"(?:^|,)\s*([\w.]+)", listed)) - {"R"}))


def r_pin(described: Mapping[str, str]) -> str:
    """The versions of R that it needs, as a pin: ">=4.1" for `Depends: R (>= 4.1)`."""
    bounds = re.findall(r"(?:^|,)\s*R\s*\(\s*([<>=!]+)\s*(\d[\d.-]*)\s*\)", described.get("Depends", ""))
    return ",".join(sign + version for sign, version in bounds)


def numbers(version: str) -> tuple[int, ...]:
    """As R reads a version, 1.1-35 is 1.1.35. conda writes it 1.1_35."""
    return tuple(map(int, re.findall(r"\d+", version)))


def satisfies(version: str, pin: str) -> bool:
    """Whether a version meets a pin such as ">=1.1,<2". As in conda, "=1.1" and "==1.1.*" allow 1.1-35."""
    for sign, bound in re.findall(r"([=<>!]+)\s*([^,]+)", pin):
        have, wanted = numbers(version), numbers(bound)
        is_prefix = sign == "=" or bound.endswith("*")
        width = len(wanted) if is_prefix else max(len(have), len(wanted))
        have, wanted = ((*one, *[0] * width)[:width] for one in (have, wanted))
        if not _COMPARISONS.get(sign, operator.eq)(have, wanted):
            return False
    return True
