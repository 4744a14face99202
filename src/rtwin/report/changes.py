"""What is not the same in each run of one suite: verdicts, R's own answers, and versions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rtwin.report.kinds import KINDS
from rtwin.report.results import ReportedResult
from rtwin.report.run import EnvironmentChange, Run
from rtwin.results.comparison import Cell


def between_environments(run: Run) -> tuple[EnvironmentChange, ...]:
    environments = list(dict.fromkeys(part.environment for part in run.merged_from))
    alike: dict[tuple[str, int], dict[str, ReportedResult]] = {}
    names: dict[tuple[str, int], str] = {}
    for environment in environments:
        # Alone, a run names its results without the environment.
        cases = tuple(replace(case, environment="") for case in run.cases if case.environment == environment)
        for result in Run(cases).results:
            alike.setdefault((result.case.id, result.number), {})[environment] = result
            names.setdefault((result.case.id, result.number), result.name)
    verdicts, answers = [], []
    for key, results in alike.items():
        labels = {
            name: KINDS[results[name].kind].label if name in results else "none" for name in environments
        }
        if len(set(labels.values())) > 1:
            verdicts.append(EnvironmentChange(names[key], "verdict", labels))
        if changed := _changed_answer(results):
            answers.append(EnvironmentChange(f"{names[key]}, {changed[0]}", "answer", changed[1]))
    return (*verdicts, *answers, *_versions(run, environments))


def _changed_answer(results: Mapping[str, ReportedResult]) -> tuple[str, dict[str, str]] | None:
    """The first place at which R's value is not the same, among the cells that every report shows."""
    shown = {name: _cells(result) for name, result in results.items()}
    first, *others = shown.values()
    for place, cell in first.items():
        if all(place in other for other in others) and any(_differ(cell, other[place]) for other in others):
            return place, {name: cells[place].r for name, cells in shown.items()}
    return None


def _cells(result: ReportedResult) -> dict[str, Cell]:
    comparison = result.check.comparison if result.check else None
    quantities = () if comparison is None else comparison.quantities
    return {f"{one.field} {cell.where}".strip(): cell for one in quantities for cell in one.shown}


def _differ(one: Cell, other: Cell) -> bool:
    if one.r_number is not None and other.r_number is not None:
        from rtwin.agreement.equal import equal_numbers  # it loads pandas, which most merges do not need

        return not equal_numbers(one.r_number, other.r_number)
    # A number's text has as many digits as its gap needs, so only other values are compared as text.
    return one.gap is None and other.gap is None and one.r != other.r


def _versions(run: Run, environments: list[str]) -> Iterator[EnvironmentChange]:
    found: dict[str, dict[str, str]] = {}
    for case in run.cases:
        for name, version in case.versions.items():
            found.setdefault(name, {})[case.environment] = version
    for part in run.merged_from:
        for name, version in {"Python": part.provenance.python, **part.provenance.packages}.items():
            found.setdefault(name if name == "Python" else f"{name} (Python)", {})[part.environment] = version
    for name, versions in found.items():
        # R's own packages only repeat its version.
        if len(set(versions.values())) > 1 and (name == "R" or versions != found.get("R")):
            yield EnvironmentChange(name, "version", {one: versions.get(one, "none") for one in environments})
