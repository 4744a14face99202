"""What to tell the user about R packages that are not available, or not at the version asked for."""

import json
from collections.abc import Mapping, Sequence

from rtwin.bridge.installation.library import Library
from rtwin.message import Message, Name, Words

_IN_SETTINGS = Message("under [tool.rtwin] in pyproject.toml")


def after_failure(package: str, others: Sequence[str], library: Library) -> Message:
    """`package` stopped a call, and `others` would have."""
    settings, found = library.settings, library.find(package)
    if package in settings.r_skip:
        template = "The R package {} is in r-skip, but the code uses it. Take it out of r-skip."
        first = Message(template, Name(package))
    elif found and found.name != package:
        template = "The R package {} is not installed, but {} is. Letter case matters to R."
        first = Message(template, Name(package), Words(found.name))
    elif found:
        template = (
            "The R package {} is not installed where R looked for it. Add this line {}:\n    r-packages = {}"
        )
        first = Message(template, Name(package), _IN_SETTINGS, as_list([*settings.r_packages, package]))
    else:
        return advice([package, *others], library)
    return Message("{}\n{}", first, advice(others, library)) if others else first


def advice(packages: Sequence[str], library: Library) -> Message:
    settings = library.settings
    template = (
        "The R package {} is not installed." if len(packages) == 1 else "The R packages {} are not installed."
    )
    lines: list[str] = [
        Words(" ").join([Message(template, Words(", ").join(map(Name, packages))), *_searched(library)])
    ]
    lines += filter(None, (library.lacking.get(package) for package in packages))
    if not library.managed:
        template = (
            "Run this in your R: install.packages({})"
            if len(packages) == 1
            else "Run this in your R: install.packages(c({}))"
        )
        lines.append(Message(template, _quoted(packages)))
    others = [entry for entry in settings.r_packages if entry not in packages]
    lines.append(
        Message(
            "{} each one, add a line {}.\n"
            "  If the code loads it and never uses it:\n    r-skip = {}\n"
            "  If you have its source folder or tarball:\n    r-packages = {}\n"
            '  If another repository has it, such as Bioconductor:\n    r-repos = ["ADDRESS", ...]\n'
            "  If your own R has it:\n    {}",
            Words("For" if library.managed else "Or, for"),
            _IN_SETTINGS,
            as_list([*settings.r_skip, *packages]),
            as_list([*others, f"./{packages[0]}"]),
            Words('r = "system"' if library.managed else 'r-libs = ["ITS LIBRARY"]'),
        )
    )
    return Words("\n").join(lines)


def unmet_pins(pins: Mapping[str, str], library: Library) -> Message:
    template = "r-packages asks for {}{}, and this R has {} {}."
    lines: list[str] = [
        Message(template, Name(name), Words(pin), Name(name), Words(library.version(name) or ""))
        for name, pin in pins.items()
    ]
    if library.managed:
        change = Message("Change the version, or the r-version or r-date for which it was built.")
        lines.append(Words(" ").join([*_searched(library), change]))
    else:
        lines.append(Message('Install that version in your R, or change the version, or use r = "managed".'))
    return Words("\n").join(lines)


def as_list(entries: Sequence[str]) -> Message:
    """The value of a setting, in TOML."""
    return Message("[{}]", _quoted(entries))


def _quoted(entries: Sequence[str]) -> Message:
    return Words(", ").join(Name(json.dumps(entry)) for entry in entries)


def _searched(library: Library) -> list[Message]:
    """A sentence on where rtwin looked, if it looked anywhere. No address holds its credentials."""
    places = []
    if library.managed:
        channel = library.managed.channel
        places.append(
            f"{channel.address} (for R {library.managed.version} on this machine, as of {channel.date})"
        )
    for address in library.repositories.addresses:
        error = library.repositories.errors.get(address)
        places.append(f"{address} (which could not be read: {error})" if error else address)
    return [Message("rtwin looked in {}.", Words(", and in ".join(places)))] if places else []
