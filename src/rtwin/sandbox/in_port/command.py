"""Run one command of the port as Python itself would, after starting the recorders."""

from __future__ import annotations

import importlib
import runpy
import sys
import types
from pathlib import Path
from typing import Any

from . import importer


def main(job: dict[str, Any]) -> None:
    loader = importer.installed()
    for name, options in job["recorders"]:
        loader.rewrites.append(importlib.import_module(f".{name}", __package__).start(options))
    kind, target = job["kind"], job["target"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv[:] = [{"code": "-c", "module": "-m"}.get(kind, target), *job["arguments"]]
    if kind == "script":
        module.__file__ = target
        if job["notebook"]:
            vars(module)["display"] = print
        sys.path.insert(0, str(Path(target).parent))
        exec(loader.compiled(Path(target).read_bytes(), target), vars(module))
    elif kind == "code":
        sys.path.insert(0, "")
        exec(loader.compiled(target.encode(), "<command>"), vars(module))
    elif kind == "module":
        sys.path.insert(0, str(Path.cwd()))
        # This is what `python -m` calls. Unlike run_module, it leaves the variables in __main__.
        runpy._run_module_as_main(target)  # type: ignore[attr-defined]
    else:
        runpy.run_path(target, run_name="__main__")
