"""Libraries get one thread each: theirs cost more than they gain on images this small."""

from functools import cache

import cv2
from threadpoolctl import threadpool_limits


@cache
def hold_libraries_to_one_thread() -> None:
    """Call it once they are loaded."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
