"""Does a file cost more in a large backlog? Both drain through `logospot run`.

The files are tiny pictures, so that rendering and spotting do not hide the mailroom's own bookkeeping.
"""

import os
import resource
import tempfile
import time
from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.command import logospot
from tests.mail import drop
from tests.pipeline import counts, documents, make_mailroom


def drain(files: int) -> tuple[float, float]:
    """Seconds a file: on the clock, and of processor time."""
    picture = BytesIO()
    Image.new("L", (64, 64), 255).save(picture, "PNG", dpi=(150, 150))
    with tempfile.TemporaryDirectory() as folder:
        room = make_mailroom(Path(folder), senders={})
        for number in range(files):
            path = drop(room, f"{number}.png", picture.getvalue() + b"%d" % number)
            os.utime(path, (number, number))
        started, used = time.monotonic(), _processor_time()
        logospot("run", room)
        cost = (time.monotonic() - started) / files, (_processor_time() - used) / files
        assert counts(room).review == files
        assert [document.name for document in documents(room)] == [f"{number}.png" for number in range(files)]
    print(f"{files:>6} files: {cost[0] * 1000:.1f} ms a file, {cost[1] * 1000:.1f} ms of processor")
    return cost


def _processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    small, large = drain(1_000), drain(10_000)
    print(f"Ratio: {large[0] / small[0]:.2f} on the clock, {large[1] / small[1]:.2f} in processor time")
