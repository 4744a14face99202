"""A whole package against its port: a result for each export, and what they come to."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from rtwin import progress, settings
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name
from rtwin.packages import judging, old_recordings, port_process, proposals, vary, verdicts
from rtwin.packages.aliases import with_aliases
from rtwin.packages.judging import Judged
from rtwin.packages.log import Log
from rtwin.packages.package import Package
from rtwin.packages.pair import FunctionOptions, PackagePair
from rtwin.packages.pasting import Paster
from rtwin.packages.port import Port
from rtwin.results import confidential
from rtwin.results.journal import Check, Group, Overview
from rtwin.results.proposal import Proposal
from rtwin.search.reach import Reach

_FILE_SUFFIXES = (".R", ".r", ".Rd")
_MOST_NAMES = 30  # in one line of the summary


def group_of(pair: PackagePair) -> Group:
    """Validate the pair. Its results are not added to the journal."""
    return Validation(pair).group


class Validation:
    """Nothing runs until it is asked for."""

    def __init__(self, pair: PackagePair) -> None:
        self._pair, self.package = pair, Package(pair.r_package)
        self._files = [name for name in pair.ignore if name.endswith(_FILE_SUFFIXES)]
        self.by_export: dict[str, list[Check]] = {}  # filled by `group`

    @cached_property
    def _ignored(self) -> list[str]:
        self._files = [name for name in self._files if name not in self.package.exports]
        names = [name for name in self._pair.ignore if name not in self._files]
        return list(self.package.exports_named(names).values())

    @cached_property
    def chosen(self) -> list[str]:
        """The exported functions that the user did not exclude."""
        exports = self.package.exports
        confidential.learn(
            typed=" ".join(f"{name} {' '.join(one.parameters)}" for name, one in exports.items())
        )
        wanted = self.package.exports_named(self._pair.only).values() or exports
        found = [
            name for name in (*exports, *self.package.values) if name in wanted and name not in self._ignored
        ]
        if not found:
            raise RtwinError(Message("Nothing to compare: every function is excluded."))
        return found

    @cached_property
    def group(self) -> Group:
        pair = self._pair
        with settings.held(mode=pair.mode), port_process.started(pair) as process:
            port = Port(pair, self.package, process)
            self.chosen, port.names  # noqa: B018  (A wrong name is found before R's long run.)
            log = with_aliases(self._log(), self.package.exports, self.chosen)
            exports = self._reported(log, port)
            ported = [name for name in exports if name in port.names]
            replays = port.replay(log, ported)
            with progress.task("comparing the answers"):
                judged = judging.judge_all(log.calls, replays, port, ported)
                paster = Paster(log, replays, port)
                for name in exports:
                    if name in judged:
                        self.by_export[name] = verdicts.results_of(name, judged[name], port, paster)
                    else:
                        self.by_export[name] = [verdicts.not_ported(name, log.calls)]
            proposed = self._diagnose(log, judged, port)
            if pair.vary and not self.package.has_only_old_recordings:
                vary.search_all(self.by_export, judged, log, port)
            reach = self._reach(log, judged)
            coverage = [Message("The calls that agree reached {}.", reach.summary())] if reach.reached else []
            overview = Overview(
                (
                    *self._summary(log, judged, port),
                    *coverage,
                    *proposals.block(proposed, pair, self.package.name),
                ),
                listings=reach.listings(),
                hashes=process.hashes(),
                r_commands=(Name(pair.r_package),),
                python_commands=(Name(pair.python_module),),
            )
        checks = (
            *(check for checks in self.by_export.values() for check in checks),
            *self._other_results(log),
        )
        name = (
            Name(pair.name)
            if pair.name
            else Message("{} against {}", Name(pair.r_package), Name(pair.python_module))
        )
        return Group(name, checks, tuple(self.package.r_calls), overview)

    def _diagnose(self, log: Log, judged: Mapping[str, list[Judged]], port: Port) -> dict[str, Proposal]:
        """Adds proposals and causes to the results. Neither changes a verdict."""
        failed = [name for name, checks in self.by_export.items() if checks[0].failed]
        with progress.task("checking options that may settle the differences"):
            proposed = proposals.proposals_for(failed, judged, log, port)
        for name in failed:
            check = self.by_export[name][0]
            if name in proposed:
                check = proposals.with_proposal(check, proposed[name])
            if (
                (self._pair.explain or settings.current().explain)
                and check.failing_calls
                and check.comparison is not None
            ):
                calls, _ = verdicts.split(judged[name], port.options.get(name) or FunctionOptions())
                from rtwin.packages.explaining import explained  # slow to import

                check = explained(check, calls, port)
            self.by_export[name][0] = check
        return proposed

    def _reach(self, log: Log, judged: Mapping[str, Sequence[Judged]]) -> Reach:
        """What the agreeing calls have run, of the exports that agree as a whole."""
        agreeing = (one for name in judged if self.by_export[name][0].passed for one in judged[name])
        folder = settings.current().shown(self.package.folder) if self.package.folder else "."
        return log.code.reach((one.call.reached for one in agreeing if one.verdict == "agrees"), folder)

    def _reported(self, log: Log, port: Port) -> list[str]:
        """An S3 method is reached through its generic, unless it is ported by name."""
        if self._pair.only:
            return self.chosen
        methods = self.package.generics.keys() - port.names.keys()
        called = {call.export for call in log.calls} - {*self._ignored}
        lists_of_functions = [name for name in self.package.values if name in called]
        return [*(name for name in self.chosen if name not in methods), *lists_of_functions]

    def _log(self) -> Log:
        if self.package.has_only_old_recordings:
            return old_recordings.log(self.package, self.chosen, self._pair.vary)
        log = self.package.log(self._pair.calls, self._files)
        for name in self._files:
            if not any(name in (place, place.rpartition("/")[2]) for place in log.skipped):
                problem = "ignore names {}, which is not an example or test file. Write it as in tests/a.R."
                raise RtwinError(Message(problem, Name(name)))
        return log

    def _other_results(self, log: Log) -> Iterator[Check]:
        """The files whose calls are missing, and what the user excluded."""
        for place, problem in log.lost.items():
            reason = Message("Its calls are missing. {} To go without it, name it in ignore.", problem)
            yield Check(Name(place), None, reason, no_verdict="no case")
        for name in (*self._ignored, *log.skipped):
            yield Check(Name(name), None, excluded=Message("in ignore"))

    def _summary(self, log: Log, judged: Mapping[str, Sequence[Judged]], port: Port) -> Iterator[Message]:
        package = self.package
        agreeing = [name for name, checks in self.by_export.items() if checks[0].passed]
        single = [name for name in agreeing if sum(one.is_evidence for one in judged[name]) == 1]
        if single and not self._pair.vary:
            text = "Verdicts that rest on a single call: {} of {} ({}). --vary tries more inputs."
            yield Message(text, Count(len(single)), Count(len(agreeing)), _listed(single))
        to_port = [name for name, checks in self.by_export.items() if checks[0].no_verdict == "not ported"]
        to_port.sort(key=lambda name: -package.exports[name].callers if name in package.exports else 0)
        methods = [name for name, generic in package.generics.items() if generic not in package.exports]
        is_whole = not self._pair.only
        for title, names in (
            (Message("Still to port, the most used first"), to_port),
            (
                Message("Not in --only"),
                [name for name in package.exports if name not in (*self.chosen, *self._ignored)],
            ),
            (
                Message("Not checked, as they are methods of other packages' generics"),
                [name for name in methods if is_whole and name not in self.by_export],
            ),
            (
                Message("Not checked, as they are not functions"),
                [name for name in package.values if is_whole and name not in self.by_export],
            ),
            (Message("R stopped at an error, so calls may be missing, in"), log.stopped),
            (
                Message("Only a sample of the calls in a long loop was kept, of"),
                [name for name in log.dropped if name in judged],
            ),
        ):
            if names:
                yield Message("{}: {}.", title, _listed(names))


def _listed(names: Sequence[str]) -> Message:
    listed = Message(", ").join(map(Name, names[:_MOST_NAMES]))
    return (
        Message("{} and {} more", listed, Count(len(names) - _MOST_NAMES)) if names[_MOST_NAMES:] else listed
    )
