"""The wheel's command clblas-tune, whose program lies beside the library that it needs."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> int:
    command = [str(Path(__file__).with_name("clblas-tune")), *sys.argv[1:]]
    if sys.platform == "win32":
        return subprocess.call(command)
    os.execv(command[0], command)  # So that it gets Ctrl-C itself, and saves what it has.
