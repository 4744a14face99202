"""Open saved fits in the port's Python, and answer rtwin's questions about them.

Each request is `(addresses to drop, address, name, arguments, keywords)`. Plain data is answered by value,
and any other object by its address here. The process ends when its input closes.
"""

from __future__ import annotations

import copy
import importlib
import itertools
import os
import struct
import sys
import warnings
from pathlib import Path
from typing import IO, Any, Callable

_LENGTH = struct.Struct("<Q")
_REQUESTS: dict[str, Callable[..., Any]] = {
    "__getattr__": getattr,
    "__setattr__": setattr,
    "__delattr__": delattr,
    "__dir__": dir,
    "__copy__": copy.copy,
    "__iter__": list,
}


def send(stream: IO[bytes], data: bytes) -> None:
    stream.write(_LENGTH.pack(len(data)))
    stream.write(data)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """The next message, or None once the other side has gone."""
    header = stream.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    data = stream.read(length)
    return data if len(data) == length else None


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    from . import transfer, transfer_fits

    objects: dict[int, Any] = {}
    addresses = itertools.count()

    def keep(value: Any) -> int:
        address = next(addresses)
        objects[address] = value
        return address

    warnings.simplefilter("ignore")
    while data := receive(requests):
        unused, address, name, arguments, keywords = transfer.loads(data, objects.__getitem__)
        for one in unused:
            del objects[one]
        answer: tuple[str | None, Any]
        try:
            if name == "open":
                answer = None, keep(transfer_fits.restore(address))
            elif name in _REQUESTS:
                answer = None, _REQUESTS[name](objects[address], *arguments)
            else:
                answer = None, getattr(objects[address], name)(*arguments, **keywords)
        except transfer_fits.LeftOut as error:
            answer = "LeftOut", str(error)
        except Exception as error:
            answer = transfer_fits.built_in_class(error), str(error)
        send(answers, transfer.ValueWriter(keep_fit=keep).dumps(answer))


if __name__ == "__main__":
    # Whatever a library prints must not be taken for an answer.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    here = Path(__file__).parent
    sys.path[:] = [entry for entry in sys.path if Path(entry) != here]
    package = sys.modules["_rtwin_in_port"] = type(sys)("_rtwin_in_port")
    package.__path__ = [str(here)]
    importlib.import_module("_rtwin_in_port.transfer_server").serve(sys.stdin.buffer, channel)
