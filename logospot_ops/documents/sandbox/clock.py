"""The time that a program takes, leaving out its waits for a processor that others are using."""

import time
from contextlib import suppress

import psutil

INTERVAL = 0.1
"""Seconds between two looks at the program."""


class Clock:
    """Counts from its making, for a process and its descendants."""

    def __init__(self, process: psutil.Process) -> None:
        self._process = process
        self._at_start = self._computed = _processor_seconds(process)
        self._idle, self._looked_at = 0.0, time.monotonic()

    def seconds(self) -> float:
        """The processor time or, if that is more, the time in which none of them wanted a processor."""
        if time.monotonic() - self._looked_at >= INTERVAL:
            # Finding its descendants is dear, and a program that is at work itself is not waiting for any.
            family = [
                self._process,
                *(() if _wants_a_processor(self._process) else descendants(self._process)),
            ]
            self._computed = max(self._computed, sum(map(_processor_seconds, family)))
            # Not the time since the last look: the program may have been waiting for us.
            self._idle += 0 if any(map(_wants_a_processor, family)) else INTERVAL
            self._looked_at = time.monotonic()
        return max(self._computed - self._at_start, self._idle)


def descendants(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return process.children(recursive=True)
    return []


def _processor_seconds(process: psutil.Process) -> float:
    """With those of its children that have ended."""
    with suppress(psutil.Error):
        times = process.cpu_times()
        return times.user + times.system + times.children_user + times.children_system
    return 0


def _wants_a_processor(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() == psutil.STATUS_RUNNING
    return False
