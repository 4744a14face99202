"""Time rivals side by side in one run, and print the result as a Markdown table."""

import statistics
import time
from collections.abc import Callable


def race(*rivals: Callable[[], object], rounds: int = 5, warm: bool = True) -> list[float]:
    """Median wall seconds of each rival. They take turns, so that load on the machine hits all alike."""
    if warm:
        for rival in rivals:
            rival()
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds):
        for rival, taken in zip(rivals, times, strict=True):
            start = time.perf_counter()
            rival()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def seconds(value: float) -> str:
    value = float(f"{value:.3g}")
    return f"{value * 1000:g} ms" if value < 1 else f"{value:g} s"


def ratio(rival: float, rtwin: float) -> str:
    return f"{rival / rtwin:.1f}x" if rival / rtwin >= 0.1 else f"{rival / rtwin:.2g}x"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))
