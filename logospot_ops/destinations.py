"""Where mail can end. Parsing a DAG imports this, so it imports nothing heavy."""

import re
from collections.abc import Iterable

REVIEW = "review"
QUARANTINE = "quarantine"
DUPLICATES = "duplicates"
TRAYS = (REVIEW, QUARANTINE, DUPLICATES)
"""The destinations that are not departments."""
DISCARDED = "discarded"
"""A department that every mailroom has without listing it. Its folder is made when it is first needed."""


def slug(destination: str) -> str:
    """The name as task ids and metrics allow it."""
    return re.sub(r"[^\w-]+", "_", destination)


def check_departments(names: Iterable[str]) -> None:
    """Raise ValueError unless each name can be a folder and a task of its own."""
    taken: dict[str, str] = {}
    for name in names:
        if not re.fullmatch(r"\w[\w &+,.'()-]{0,59}", name):
            raise ValueError(
                f"{name!r} cannot name a folder: start with a letter or digit, "
                "and use at most 60 letters, digits, spaces and & + , . ' ( ) -"
            )
        key = slug(name).casefold()
        if key in TRAYS:
            raise ValueError(f"{name!r} is built in and cannot be a department")
        if key in taken:
            raise ValueError(f"{name!r} is too like {taken[key]!r}")
        taken[key] = name
