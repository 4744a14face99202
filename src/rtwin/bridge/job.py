"""Write into a call's folder all that R needs, as R/run.R reads it."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from rtwin.bridge import steps
from rtwin.bridge.codec import wire
from rtwin.bridge.codec.nodes import MAX_DEPTH, NULL, Node, named_list, text, vector
from rtwin.bridge.request import Request, Staging, Tidier
from rtwin.sandbox.commands import Recorder
from rtwin.sandbox.copies import Copy
from rtwin.sandbox.redirect import paths_to_redirect

MAX_FIGURES = 100


def write(request: Request, staging: Staging | None, folder: Path, copy: Copy | None, top: Path) -> None:
    """`top` is the copy's own folder, or the empty one that R runs in if there is no copy."""
    _write(folder / "job", _job(request, staging, folder, copy, top))
    tidiers = tuple((r_class, tidier, tidier.file.absolute()) for r_class, tidier in request.tidiers.items())
    (folder / "models").write_bytes(_about_models(tidiers))
    for number, node in enumerate(request.inputs.values(), start=1):
        _write(folder / f"input-{number}", node)
    if copy:
        _write(folder / "contents", _texts([*copy.contents.files, *copy.contents.folders]))
    (folder / "stdin").write_bytes(b"\n")  # If this has been read afterwards, the code asked for input.


def writable(request: Request) -> list[Path]:
    """The real folders that R may write."""
    return [request.settings.locate(folder).resolve() for folder in request.settings.writable]


def _write(file: Path, node: Node) -> None:
    with file.open("wb") as stream:
        stream.writelines(wire.serialize(node))


def _texts(values: Iterable[str | Path]) -> Node:
    texts = (value.as_posix() if isinstance(value, Path) else value for value in values)
    return text([value.encode(errors="replace").decode() for value in texts])


def _job(request: Request, staging: Staging | None, folder: Path, copy: Copy | None, top: Path) -> Node:
    settings = request.settings
    own = steps.of(request, copy.redirector if copy else None)
    to_run = own if request.instead is None else [steps.Step("<rerun>", request.instead, "code")]
    return named_list(
        {
            "steps": Node("list", [step.as_node() for step in to_run]),
            "replaced_steps": Node("list", [step.as_node() for step in own if request.instead is not None]),
            "inputs": text(list(request.inputs)),
            "keep": NULL if request.keep is None else text(request.keep),
            **_about_folders(request, top),
            **(_about_staging(staging) if staging else {}),
            "files": _about_files(request, staging, folder, copy, top),
            "encoding": text([] if settings.encoding.upper() == "UTF-8" else [settings.encoding]),
            "max_bytes": vector("double", [settings.max_value_mb * 1e6]),
            "max_depth": vector("integer", [MAX_DEPTH]),
            "max_figures": vector("integer", [MAX_FIGURES]),
        }
    )


def _about_folders(request: Request, top: Path) -> dict[str, Node]:
    layout, script = request.layout, request.script
    start = beside = top / layout.start.relative_to(layout.root) if layout else top
    if script and layout and script.is_relative_to(layout.root):
        beside = top / script.parent.relative_to(layout.root)
    startup = [top / file.relative_to(layout.root) for file in request.startup_files] if layout else []
    return {
        "workdir": _texts([start]),
        "beside": _texts([beside]),
        "startup_files": _texts(startup),
        "is_command": vector("logical", [request.command is not None]),
        "command_line": _texts(_command_line(request)),
    }


def _command_line(request: Request) -> list[str]:
    """What commandArgs() gives after R's own options."""
    words = []
    if request.script and request.layout:
        words = [f"--file={os.path.relpath(request.script, request.layout.start)}"]
    elif request.command and request.command.kind == "code":
        words = ["-e", request.code]
    if request.command and request.command.arguments:
        words += ["--args", *request.command.arguments]
    return words


def _about_staging(staging: Staging) -> dict[str, Node]:
    def described(recorder: Recorder) -> Node:
        given = {"folder": staging.record.as_posix(), **recorder.options}
        options = {name: _scalar(value) for name, value in given.items()}
        return named_list({"files": _texts(recorder.r_files), "options": named_list(options)})

    return {
        "programs": _texts(staging.programs),
        "recorders": Node("list", list(map(described, staging.recorders))),
    }


def _scalar(value: str | float) -> Node:
    if isinstance(value, str):
        return _texts([value])
    return vector({bool: "logical", int: "integer", float: "double"}[type(value)], [value])


@lru_cache(maxsize=4)
def _about_models(by_class: tuple[tuple[str, Tidier, Path], ...]) -> bytes:
    """The same for call after call, and a twentieth of a small call's time to write anew."""
    tidiers = [tidier for _, tidier, _ in by_class]
    columns = {
        "tidy_classes": text([r_class for r_class, _, _ in by_class]),
        "tidy_families": text([tidier.family for tidier in tidiers]),
        "tidy_files": text([str(file) for _, _, file in by_class]),
        "tidy_versions": text([str(tidier.version) for tidier in tidiers]),
        "tidy_members": text(["yes" if tidier.members else "" for tidier in tidiers]),
        "tidy_kits": text([str(tidier.kit or "") for tidier in tidiers]),
    }
    return b"".join(wire.serialize(named_list(columns)))


def _about_files(
    request: Request, staging: Staging | None, folder: Path, copy: Copy | None, top: Path
) -> Node:
    """For R/files.R. Only what applies is sent, since a small call should stay small."""
    found: dict[str, Iterable[str | Path]] = {"copy": [top]}
    if request.settings.writable:
        found["writable"] = writable(request)
    if staging:
        found["scratch"] = [staging.workspace.tree.folder]
    if paths := paths_to_redirect(request.settings, copy.contents if copy else None):
        targets = [request.settings.locate(target) for _, target in paths]
        found["old_paths"] = [old.replace("\\", "/").rstrip("/") for old, _ in paths]
        found["new_paths"] = map(copy.redirector.in_copy, targets) if copy else targets
    if copy and request.layout:
        found["real_roots"], found["unmoved"] = copy.redirector.real_roots, copy.redirector.unmoved
        found["also_from"] = [top / other.relative_to(copy.root) for other in request.layout.also_from]
        found["contents_file"] = [folder / "contents"]
    return named_list({name: _texts(values) for name, values in found.items()})
