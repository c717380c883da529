"""Peak memory and processor time of `logospot run` on a 500-page PDF, against a 50-page one."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from logospot_ops.demo.letters import joined, letter, letter_from, scanned
from logospot_ops.demo.logos import logo

SENDER = "voltessa"
MOST_GROWTH = 1.5
BODY_OF_A_LATER_PAGE = "and the tariff stays as it was agreed for the rest of the term. " * 40


class Cost(NamedTuple):
    all_megabytes: float
    """Of all the run's processes together, shared pages counted once."""
    largest_megabytes: float
    seconds: float


def make_mailroom(folder: Path, pages: int) -> None:
    home = folder / "gallery" / SENDER
    home.mkdir(parents=True)
    logo(SENDER).save(home / "logo.png")
    (home / "sender.toml").write_text('department = "accounts"')
    (folder / "mailroom.toml").write_text('departments = ["accounts"]\nsettle_seconds = 0')
    (folder / "inbox").mkdir()
    later = letter(addressee=(), body=BODY_OF_A_LATER_PAGE)
    first, other = scanned(letter_from(SENDER), bitonal=True), scanned(later, bitonal=True)
    (folder / "inbox/long.pdf").write_bytes(joined(first, *[other] * (pages - 1)))


def cost_of_run(folder: Path) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = psutil.Popen([Path(sys.executable).with_name("logospot"), "run", folder], stdout=subprocess.DEVNULL)
    together = largest = 0
    while run.poll() is None:
        with suppress(psutil.Error):
            memory = [process.memory_full_info() for process in (run, *run.children(recursive=True))]
            together = max(together, sum(each.pss for each in memory))
            largest = max(largest, *(each.rss for each in memory))
        time.sleep(0.1)
    if run.returncode or not (folder / "departments/accounts/long.pdf").exists():
        sys.exit("The run did not deliver the PDF.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(together / 1e6, largest / 1e6, seconds)


def main() -> None:
    costs = []
    print(f"{'pages':>6}{'all processes, MB':>20}{'largest, MB':>20}{'processor seconds':>20}")
    for pages in 50, 500:
        with tempfile.TemporaryDirectory() as folder:
            make_mailroom(Path(folder), pages)
            costs.append(cost_of_run(Path(folder)))
        print(f"{pages:>6}", *(f"{figure:>19.0f}" for figure in costs[-1]), flush=True)
    growth = Cost(*(long / short for short, long in zip(*costs, strict=True)))
    print(f"{'ratio':>6}", *(f"{figure:>19.2f}" for figure in growth))
    if max(growth.all_megabytes, growth.largest_megabytes) > MOST_GROWTH:
        sys.exit(f"Memory grew by more than {MOST_GROWTH} times.")


if __name__ == "__main__":
    main()
