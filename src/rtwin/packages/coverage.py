"""How much of a package's R code the logged calls have run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rtwin.rcode import lexer
from rtwin.search.reach import Reach, parse_probes


@dataclass(frozen=True)
class PackageCode:
    """What R/package_probes.R returns."""

    probes: str = ""
    sources: Mapping[str, str] = field(default_factory=dict)  # by path within the package
    definitions: Mapping[str, str] = field(default_factory=dict)  # the code of each function

    def reach(self, reached: Iterable[str], folder: str) -> Reach:
        """`reached` has the probes of each call. `folder` is the package's, as the user sees it."""

        def shown(file: str) -> str:
            return f"{folder}/{file}".removeprefix("./")

        probes = parse_probes(self.probes, shown)
        numbers = {number for text in set(reached) for number in text.split()}
        measured = {probe.file for probe in probes.values()}
        sources = {shown(file): text for file, text in self.sources.items() if shown(file) in measured}
        return Reach(
            frozenset(probes.values()), frozenset(probes[one] for one in numbers & probes.keys()), sources
        )

    def code_of(self, export: str) -> list[str]:
        """The code of the export, of its S3 methods, and of the package's functions that these call."""
        names = [name for name in self.definitions if name == export or name.startswith(f"{export}.")]
        for name in names:  # which grows
            used = dict.fromkeys(
                token.value for token in lexer.tokens(self.definitions[name]) if token.kind == "name"
            )
            names += (other for other in used if other in self.definitions and other not in names)
        return [self.definitions[name] for name in names]
