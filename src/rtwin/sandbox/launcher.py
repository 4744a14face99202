"""`launcher.py LOG SECONDS COMMAND...` runs the command, and prints its exit status or "timeout"."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    with Path(sys.argv[1]).open("wb") as log:
        try:
            limit = min(float(sys.argv[2]), 1e6)  # the system cannot wait for infinity
            print(
                subprocess.call(sys.argv[3:], stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=limit)
            )
        except subprocess.TimeoutExpired:
            print("timeout")
