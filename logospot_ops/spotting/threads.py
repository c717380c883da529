"""Libraries get one thread each: theirs cost more than they gain on images this small."""

import cv2
from threadpoolctl import threadpool_limits


def hold_libraries_to_one_thread() -> None:
    """Affects the libraries that are loaded by now."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
