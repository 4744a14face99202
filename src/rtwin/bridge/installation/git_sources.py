"""Code that installs a package from Git, as with install_github("acme/abind@v0.1").

rtwin fetches nothing from Git. A released package of the same name takes its place only if it comes from
that repository, since a fork or an unrelated package would give other results.
"""

import re

from rtwin.bridge.installation import descriptions, missing
from rtwin.bridge.installation.library import Library
from rtwin.errors import RPackageMissing
from rtwin.message import Message, Name, Words
from rtwin.settings.rules import PACKAGE, PACKAGE_NAME

_SPECIFICATION = re.compile(
    r"(?:\w+::)?(?:https?://[^/]+/)?(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?(?:/[\w./-]*?)??"
    r"(?:[@#](?P<revision>.+))?"
)
_LATEST = (None, "HEAD", "main", "master", "*release")


def substitute(specification: str, library: Library) -> Message | None:
    """Install the release in place of the Git source, and return any warning. Raises if it may differ."""
    found = _SPECIFICATION.fullmatch(specification)
    package = re.split("[@#]", specification)[0].rstrip("/").removesuffix(".git").rpartition("/")[2]
    if not (found and library.managed and re.fullmatch(PACKAGE_NAME, package)) or _is_chosen(
        package, library
    ):
        return None
    library.add([package])
    installed = library.find(package)
    if installed is None:
        return None  # R will look for it, and the usual advice follows.
    described = descriptions.fields((installed / "DESCRIPTION").read_bytes())
    version, revision = described.get("Version", ""), found["revision"]
    links = f"{described.get('URL', '')} {described.get('BugReports', '')} /cran/{package}"
    is_same_repository = re.search(rf"/{re.escape(found['repository'])}(?![\w-])", links, re.IGNORECASE)
    if is_same_repository and revision in (version, f"v{version}"):
        return None
    names = Name(specification), Name(package), Words(version)
    if is_same_repository and revision in _LATEST:
        return Message("The code installs {} from Git. Its release, {} {}, was used.", *names)
    entries = library.settings.r_packages
    raise RPackageMissing(
        Message(
            "The code installs {} from Git, and the released {} {} may be other code. "
            "Add a line under [tool.rtwin] in pyproject.toml.\n"
            "  To use the Git source, clone it, and name its folder:\n    r-packages = {}\n"
            "  To use the release:\n    r-packages = {}",
            *names,
            missing.as_list([*entries, f"./{package}"]),
            missing.as_list([*entries, package]),
        )
    )


def _is_chosen(package: str, library: Library) -> bool:
    """Whether the settings say which package of this name to use."""
    settings = library.settings
    listed = [entry[1] for entry in map(PACKAGE.fullmatch, settings.r_packages) if entry]
    is_in_r_libs = any((settings.root / folder / package).is_dir() for folder in settings.r_libs)
    return is_in_r_libs or package in (*listed, *library.in_house, *settings.r_skip)
