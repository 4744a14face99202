"""Writes a report's files, and never over a file that rtwin did not write."""

import os
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.report import differences, document, html, markdown
from rtwin.report.provenance import Provenance
from rtwin.report.run import Run

UNFINISHED = "The run is still going, or it was killed."

# Each file, the text near its start that shows that rtwin wrote it, and its renderer, which may give nothing.
FILES = {
    "index.html": ('<meta name="generator" content="rtwin ', html.render),
    "results.json": (f'"format": "{document.FORMAT}"', document.render),
    "summary.md": (markdown.SIGNATURE, markdown.render),
    differences.NAME: (differences.HEADER, differences.render),
    document.FIGURES: (f'"format": "{document.FIGURES_FORMAT}"', document.render_figures),
}


def require_replaceable(folder: Path) -> None:
    """Refuse a folder in which the report would replace something else."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise RtwinError(
                Message("{} is a file, so the report cannot go there. Choose another folder.", Name(nearest))
            )
        for name, (signature, _) in FILES.items():
            if os.path.lexists(folder / name) and not _starts_with(folder / name, signature):
                raise RtwinError(
                    Message(
                        "{} was not written by rtwin, and the report would replace it. "
                        "Move it, or choose another folder.",
                        Name(folder) + Words(f"{os.sep}{name}"),
                    )
                )
    except OSError as error:
        raise RtwinError(_cannot_write(folder, error)) from None


def _starts_with(path: Path, signature: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature.encode() in file.read(200)


def write_unfinished(provenance: Provenance, folder: Path, problem: str = UNFINISHED) -> None:
    """Done as a run starts, so that if it is killed, the last run's verdict is not left behind."""
    write(Run((), problems=(problem,)), provenance, folder)


def write(run: Run, provenance: Provenance, folder: Path) -> Path:
    """Returns the page's path. Each file is replaced whole or not at all."""
    require_replaceable(folder)
    texts = {name: render(run, provenance) for name, (_, render) in FILES.items()}
    drafts = {name: folder / f".{name}.{os.getpid()}.draft" for name in FILES if texts[name]}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_old_drafts(folder)
        try:
            for name, draft in drafts.items():
                draft.write_text(texts[name], "utf-8", errors="backslashreplace", newline="\n")
            for name, draft in drafts.items():
                draft.replace(folder / name)
            for name in FILES.keys() - drafts.keys():
                (folder / name).unlink(missing_ok=True)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise RtwinError(_cannot_write(folder, error)) from None
    return folder / "index.html"


def _cannot_write(folder: Path, error: OSError) -> Message:
    text = Message("Cannot write the report to {}: {}.", Name(folder), Words(error.strerror or ""))
    if os.name == "nt":
        text += Message(" If a spreadsheet has one of its files open, close it.")
    return text


def _remove_old_drafts(folder: Path) -> None:
    """Those of a run that was killed as it wrote."""
    for draft in folder.glob(".*.draft"):
        name, _, process = draft.stem[1:].rpartition(".")
        if name in FILES and process.isdecimal():
            draft.unlink(missing_ok=True)
