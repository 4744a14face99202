"""What a call costs when the script's folder holds 1 GB of data that it does not read."""

import os
import shutil
import tempfile
from pathlib import Path

from timing import header, race, ratio, row, seconds

from rtwin import r

FILES, MEGABYTES_EACH = 20, 50


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        bare, full, copy = (Path(temporary, name) for name in ("bare", "full", "copy"))
        for folder in (bare, full):
            folder.mkdir()
            (folder / "a.R").write_text("x <- 1")
        for number in range(FILES):
            (full / f"{number}.bin").write_bytes(os.urandom(1_000_000) * MEGABYTES_EACH)

        def copy_afresh() -> None:
            r.script(bare / "a.R")
            shutil.rmtree(shutil.copytree(full, copy))

        r.script(bare / "a.R")
        (first,) = race(lambda: r.script(full / "a.R"), rounds=1, warm=False)
        alone, later, afresh = race(
            lambda: r.script(bare / "a.R"), lambda: r.script(full / "a.R"), copy_afresh
        )
    header("No data", "1 GB, first call", "1 GB, later calls", "1 GB, copied for each call", "Ratio")
    row(*map(seconds, (alone, first, later, afresh)), ratio(afresh, later))


if __name__ == "__main__":
    main()
