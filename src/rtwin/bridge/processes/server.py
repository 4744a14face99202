"""The worker: `server.py forking`, or `server.py rscript PROGRAM`. The first word names the engine's module.

Each message is a line of JSON. The first says where most calls may write, and its reply gives the versions
of what the worker runs on. Each later one is a call, and its reply is the exit status of the call's process;
or else a folder to remove, which has no reply.

It runs in Pythons that have no rtwin, from 3.8 on. So it and the engines use only the standard library, rpy2,
and their neighbours by relative imports.
"""

import importlib
import os
import sys
import types
from pathlib import Path

if __name__ == "__main__":
    # R and whatever it runs write to standard output, so the protocol moves off it.
    reading, writing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # rtwin's folder as a package, without the libraries that are installed beside it.
    sys.modules["_rtwin"] = types.ModuleType("_rtwin")
    sys.modules["_rtwin"].__path__ = [str(Path(__file__).parents[2])]
    engine = importlib.import_module(f"_rtwin.bridge.processes.{sys.argv[1]}")
    # Held here, the pipe stays open until Python has printed why it stops. The user's process reads the log
    # as soon as the pipe closes.
    pipe = engine.MessagePipe(reading, writing)
    engine.serve(pipe, *sys.argv[2:])
