"""Names under which any received file can be delivered."""

import re
from pathlib import PurePosixPath

VERSION_MARK = "?versionId="
"""s3fs takes what follows it in a key for a version."""

# File systems allow 255 bytes. The rest is kept for a tag on a clash and for ".json".
_MOST_BYTES = 235
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def readable(text: str) -> str:
    """Replace bytes that are not UTF-8, and characters that would break or disguise a line."""
    return _UNREADABLE.sub("_", text)


def deliverable_name(received: str) -> str:
    plain = readable(received).replace("/", "_").replace(VERSION_MARK, "_").lstrip(".")
    stem, suffix = _split(plain or "document")
    return stem.encode()[: _MOST_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix


def tagged(name: str, tag: str) -> str:
    stem, suffix = _split(name)
    return f"{stem} ({tag}){suffix}"


def _split(name: str) -> tuple[str, str]:
    suffix = PurePosixPath(name).suffix
    return (name.removesuffix(suffix), suffix) if len(suffix) <= 10 else (name, "")
