"""`start.py SETUP` puts the guards in place, then calls `main(job)` of the module that rtwin named."""

from __future__ import annotations

import importlib.util
import json
import platform
import sys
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


def main(setup: dict[str, Any]) -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry) != _HERE]
    sys.modules[f"{_PACKAGE}_start"] = sys.modules["__main__"]  # The port takes that name.
    _import(_PACKAGE, _HERE / "__init__.py")
    audit = _sibling("audit").Audit(setup["writable"], setup["log"])
    audit.note("version", platform.python_version())
    _import(f"{_PACKAGE}_guard", Path(setup["guard"])).confine(setup["writable"])  # before any thread starts

    tracebacks = _sibling("tracebacks")
    copies = {Path(real): Path(copy) for real, copy in setup["copies"].items()}
    _sibling("importer").Importer(copies).install()
    entry = _sibling(setup["entry"])
    sys.addaudithook(audit.on_event)
    try:
        entry.main(setup["job"])
    except Exception as error:
        audit.note("error", json.dumps(tracebacks.described(error)))
        sys.exit(1)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text("utf-8")))
