"""Collect the pairs of pyproject.toml as tests: one for each data set, or for each export of a package."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pytest

from rtwin.errors import RtwinError
from rtwin.pairs.table import CommandPair, read_pairs


class PairsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            pairs = read_pairs()
        except RtwinError as error:
            raise self.CollectError(str(error)) from None
        for name, pair in pairs.items():
            # A mode on pytest's command line outranks the pair's own.
            pair = replace(pair, mode=self.config.option.rtwin_mode or pair.mode)
            if isinstance(pair, CommandPair):
                tests = {data_set: _test_of(pair, data_set) for data_set in pair.data_sets}
            else:
                from rtwin.packages.tests import tests_of

                tests = tests_of(pair)
            for case, test in tests.items():
                yield pytest.Function.from_parent(
                    self, name=f"{name}[{case}]" if case else name, callobj=test
                )


def _test_of(pair: CommandPair, data_set: str) -> Callable[[], None]:
    def test() -> None:
        from rtwin.pairs import running
        from rtwin.report.blocks import named_block
        from rtwin.results import journal

        [group] = running.groups(replace(pair, data_sets={data_set: pair.data_sets[data_set]}))
        for call in group.calls:
            journal.add(call)
        journal.add(group.overview)
        failed = [named_block(check) for check in map(journal.add, group.checks) if check.failed]
        if not failed and not any(check.passed for check in group.checks):
            failed = ["Nothing was compared: every result is excluded."]
        if failed:
            steps = (f"{step.purpose}: {step.command}" for step in group.overview.next_steps)
            pytest.fail("\n\n".join([*failed, *steps]), pytrace=False)

    return test
