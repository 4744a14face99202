"""One run from several: the shards of a suite, or one suite under several versions of R."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.report import changes, loading
from rtwin.report.provenance import Provenance
from rtwin.report.run import MergedReport, Run
from rtwin.results import confidential


@dataclass(frozen=True)
class Shard:
    folder: str
    run: Run
    provenance: Provenance

    @property
    def tests(self) -> set[str]:
        """Those that it ran. A file that cannot be collected is no test: every shard meets it."""
        ran = (case.id for case in self.run.cases if "::" in case.id or self.provenance.kind == "files")
        return {*ran, *self.run.passed_over}

    @property
    def setup(self) -> tuple[object, ...]:
        """All that could make a second run of the same tests worth having."""
        made = self.provenance
        versions = {name: version for case in self.run.cases for name, version in case.versions.items()}
        return versions, self.run.mode, made.commit, made.python, made.platform, made.packages

    @property
    def r_version(self) -> str:
        found = {case.versions["R"] for case in self.run.cases if "R" in case.versions}
        return f"R {' and '.join(sorted(found))}" if found else ""


def merge(folders: Sequence[Path], expected: int | None = None, partial: bool = False) -> Run:
    """Raises unless the reports make a whole. With `partial`, tests that none of them ran are only noted."""
    if expected is not None and len(folders) != expected:
        raise RtwinError(
            Message(
                "A shard is missing, or one too many: --shards is {}, with {} given.",
                Count(expected),
                Count(len(folders)),
            )
        )
    shards = _loaded(folders)
    if expected is not None:
        _refuse_repeats(shards)
    environments = _environments(shards)
    gaps = _gaps(environments)
    if gaps and not partial:
        raise RtwinError(
            Message("A shard is missing. {} Add its report; or, if that is meant, pass --partial.", gaps[0])
        )
    run = _united(environments, gaps)
    return replace(run, changes=changes.between_environments(run)) if len(environments) > 1 else run


def _refuse_repeats(shards: list[Shard]) -> None:
    """Two jobs of a CI matrix may be given the same tests by mistake. They then count as one shard."""
    for one, other in combinations(shards, 2):
        if (both := one.tests & other.tests) and one.setup == other.setup:
            text = (
                "A shard is missing: {} and {} both ran {}, with the same versions. Give each its own tests."
            )
            raise RtwinError(Message(text, Name(one.folder), Name(other.folder), Words(min(both))))


def _united(environments: dict[str, list[Shard]], gaps: Sequence[str]) -> Run:
    placed = [(name, shard) for name, members in environments.items() for shard in members]
    shards = [shard for _, shard in placed]
    cases = {
        (name, case.id): replace(case, environment=name, part=one.folder)
        for name, one in placed
        for case in one.run.cases
    }
    notices = [*gaps, *(notice for shard in shards for notice in shard.run.notices)]
    if len({shard.provenance.commit for shard in shards} - {None}) > 1:
        notices.append("The reports were made from different commits.")
    return Run(
        tuple(cases.values()),
        mode=max((shard.run.mode for shard in shards), key=lambda mode: (mode == "replay", mode != "live")),
        confidential=shards[0].run.confidential,
        left_out=sum(shard.run.left_out for shard in shards),
        deselected=tuple(sorted(_deselected(shards) - _ran(shards))),
        passed_over=tuple(sorted(chain.from_iterable(shard.run.passed_over for shard in shards))),
        notices=tuple(notices),
        merged_from=tuple(MergedReport(shard.folder, name, shard.provenance) for name, shard in placed),
    )


def _loaded(folders: Sequence[Path]) -> list[Shard]:
    if twice := [folder for folder, times in Counter(map(Path.resolve, folders)).items() if times > 1]:
        raise RtwinError(Message("{} is given twice.", Name(twice[0])))
    shards = [Shard(folder.as_posix(), *loading.load(folder)) for folder in folders]
    for shard in shards:
        name = Name(shard.folder)
        if shard.run.problems:
            problem = Words(shard.run.problems[0]) if shard.run.confidential else shard.run.problems[0]
            raise RtwinError(Message("A shard is missing: {} did not finish. {}", name, problem))
        if any(case.environment for case in shard.run.cases):
            raise RtwinError(
                Message("{} is itself a merge of several runs. Give the reports behind it.", name)
            )
        if not shard.run.confidential and (confidential.is_on() or any(s.run.confidential for s in shards)):
            raise RtwinError(
                Message(
                    "{} shows its values, and the merged report must not. "
                    "Run that shard again with the setting confidential.",
                    name,
                )
            )
    return shards


def _environments(shards: list[Shard]) -> dict[str, list[Shard]]:
    """The shards of each run of the suite, by a name for that run. If no test ran twice, there is one."""
    if len(_ran(shards)) == sum(len(shard.tests) for shard in shards):
        return {"": shards}
    runs: list[list[Shard]] = []
    for shard in sorted(shards, key=lambda shard: not shard.r_version):
        if same_run := next(
            (run for run in runs if all(_are_of_one_run(shard, other) for other in run)), None
        ):
            same_run.append(shard)
        else:
            runs.append([shard])
    versions = Counter(run[0].r_version for run in runs)
    by_version = "" not in versions and max(versions.values()) == 1
    return {run[0].r_version if by_version else run[0].folder: run for run in runs}


def _are_of_one_run(shard: Shard, other: Shard) -> bool:
    return shard.tests.isdisjoint(other.tests) and shard.r_version in ("", other.r_version)


def _ran(shards: Sequence[Shard]) -> set[str]:
    return {test for shard in shards for test in shard.tests}


def _deselected(shards: Sequence[Shard]) -> set[str]:
    return {test for shard in shards for test in shard.run.deselected}


def _gaps(environments: dict[str, list[Shard]]) -> list[Message]:
    """Each run must have every test that another ran, and every test that its own shards collected."""
    ran = {name: _ran(members) for name, members in environments.items()}
    anywhere, found = set[str]().union(*ran.values()), []
    for name, members in environments.items():
        stopped = any(shard.run.left_out for shard in members)  # at a failure, which the report says anyway
        absent = sorted((anywhere | _deselected(members)) - ran[name])
        if absent and not stopped:
            where = Words(f" under {name}" if name else "")
            test = Words(absent[0])  # in a confidential report, it is redacted already
            found.append(Message("No report{} ran {}, such as {}.", where, Count(len(absent), "test"), test))
    return found
