"""`start.py JOB` runs the port as `python SCRIPT` would: guarded, and under `rtwin trace` recorded."""

from __future__ import annotations

import importlib.util
import json
import platform
import sys
import traceback
import types
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_PACKAGE = "_rtwin_in_port"  # a name that none of the port's modules has


def _import(name: str, file: Path) -> Any:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _sibling(name: str) -> Any:
    return importlib.import_module(f"{_PACKAGE}.{name}")


def main(job: dict[str, Any]) -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry) != _HERE]
    _import(_PACKAGE, _HERE / "__init__.py")
    fence = _sibling("fence").Fence(job["writable"], job["diary"])
    fence.note("version", platform.python_version())
    _import(f"{_PACKAGE}_kernel", Path(job["guard"])).confine(job["writable"])  # before any thread starts

    recorder = _sibling("recorder").Recorder(job["record"]) if job["record"] else None
    copies = {Path(real): Path(copy) for real, copy in job["copies"].items()}
    importer = _sibling("importer").Importer(copies, recorder)
    importer.install()

    script = job["script"]
    module = types.ModuleType("__main__")
    module.__file__ = script
    if job["notebook"]:
        vars(module)["display"] = print
    sys.modules[f"{_PACKAGE}_start"], sys.modules["__main__"] = sys.modules["__main__"], module
    sys.argv[:] = [script]
    sys.path.insert(0, str(Path(script).parent))
    sys.addaudithook(fence.audit)
    try:
        exec(importer.compiled(Path(script).read_bytes(), script), vars(module))
    except Exception as error:
        _print_traceback(error)
        sys.exit(1)


def _print_traceback(error: Exception) -> None:
    """As Python would, less the frames that are rtwin's."""
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [frame for frame in told.stack if Path(frame.filename).parent != _HERE]
    sys.stdout.flush()
    sys.stderr.writelines(told.format())


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text("utf-8")))
