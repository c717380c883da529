"""Does a file cost more in a large backlog? Both drain through `logospot run`.

The files are tiny pictures, so that rendering and spotting do not hide the mailroom's own bookkeeping.
"""

import os
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

from benchmarks.processor_time import seconds_of
from tests.mail import drop
from tests.pipeline import counts, documents, make_mailroom


def seconds_a_file(files: int) -> float:
    picture = BytesIO()
    Image.new("L", (64, 64), 255).save(picture, "PNG", dpi=(150, 150))
    with tempfile.TemporaryDirectory() as folder:
        room = make_mailroom(Path(folder), senders={})
        for number in range(files):
            path = drop(room, f"{number}.png", picture.getvalue() + b"%d" % number)
            os.utime(path, (number, number))
        seconds = seconds_of("run", room) / files
        assert counts(room).review == files
        assert [document.name for document in documents(room)] == [f"{number}.png" for number in range(files)]
    print(f"{files:>6} files: {seconds * 1000:.1f} ms of processor time a file", flush=True)
    return seconds


if __name__ == "__main__":
    small, large = seconds_a_file(1_000), seconds_a_file(10_000)
    print(f"Ratio: {large / small:.2f}")
