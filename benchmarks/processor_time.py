"""The processor time of a command and of every process that it starts, even one that outlives it."""

import ctypes
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from logospot_ops.documents.sandbox.decoder import stop_decoder

LOGOSPOT = Path(sys.executable).with_name("logospot")
PR_SET_CHILD_SUBREAPER = 36


def seconds_of(*arguments: str | Path) -> float:
    """Run `logospot`. Linux hands us its orphans, so that we can wait for them and count them."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    stop_decoder()
    before = _children_s_seconds()
    subprocess.run([LOGOSPOT, *arguments], check=True, capture_output=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return _children_s_seconds() - before


def _children_s_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
