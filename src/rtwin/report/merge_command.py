"""The command line of `rtwin merge`."""

import argparse
from dataclasses import replace
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.results import confidential


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="the folder of each report")
    parser.add_argument("--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports")
    parser.add_argument("--shards", type=int, metavar="N", help="how many reports there must be")
    parser.add_argument("--partial", action="store_true", help="only note the tests that no report ran")


def act(given: argparse.Namespace) -> int:
    from rtwin.report import folder, merge, provenance, terminal

    if given.out.resolve() in map(Path.resolve, given.folders):
        raise RtwinError(
            Message("{} is one of the reports to merge. Give --out another folder.", Name(given.out))
        )
    started = provenance.gather(Path.cwd(), given.command, "tests")
    try:
        run = merge.merge(given.folders, given.shards, given.partial)
    except RtwinError as error:
        # So that the verdict of an earlier merge is not left behind.
        folder.write_unfinished(started, given.out, confidential.error(error))
        raise
    first = run.merged_from[0].provenance
    page = folder.write(run, replace(started, project=first.project, kind=first.kind), given.out)
    print(*terminal.summary(run), f"Report: {page}", sep="\n")
    if given.json:
        given.results_json = (given.out / "results.json").read_text("utf-8")
    return run.exit_code
