"""Run one command of the port as Python itself would, after starting the recorders."""

from __future__ import annotations

import ast
import importlib
import runpy
import sys
import types
from pathlib import Path
from typing import Any

from . import importer, notebook


def main(job: dict[str, Any]) -> None:
    loader = importer.installed()
    recorders = [importlib.import_module(f".{name}", __package__) for name, _ in job["recorders"]]
    for position, recorder in enumerate(recorders):
        loader.rewrites.append(recorder.start(job["recorders"][position][1]))
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        _run(job, module, loader)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            raise
    for recorder in recorders:
        if hasattr(recorder, "finish"):
            recorder.finish(vars(module))


def _run(job: dict[str, Any], module: types.ModuleType, loader: importer.Importer) -> None:
    kind, target = job["kind"], job["target"]
    sys.argv[:] = [{"code": "-c", "module": "-m"}.get(kind, target), *job["arguments"]]
    if kind == "script":
        module.__file__ = target
        sys.path.insert(0, str(Path(target).parent))
        source = Path(target).read_bytes()
        if job["notebook"]:
            notebook.run(loader.compiled(source, target, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), vars(module))
        else:
            exec(loader.compiled(source, target), vars(module))
    elif kind == "code":
        sys.path.insert(0, "")
        exec(loader.compiled(target.encode(), "<command>"), vars(module))
    elif kind == "module":
        sys.path.insert(0, str(Path.cwd()))
        # This is what `python -m` calls. Unlike run_module, it leaves the variables in __main__.
        runpy._run_module_as_main(target)  # type: ignore[attr-defined]
    else:
        runpy.run_path(target, run_name="__main__")
