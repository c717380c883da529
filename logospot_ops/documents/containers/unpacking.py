"""The documents inside a message, a ZIP archive or a PDF portfolio."""

from collections.abc import Iterator, Set
from pathlib import Path

from logospot_ops.documents import kinds
from logospot_ops.documents.containers.contents import Message, Part
from logospot_ops.documents.limits import DEFAULT_LIMITS, Limits
from logospot_ops.documents.pdf import pdf_bytes
from logospot_ops.documents.refusals import check_bytes
from logospot_ops.documents.sandbox.decoder import decode
from logospot_ops.errors import UnreadableDocument


def unpack(path: Path, limits: Limits = DEFAULT_LIMITS) -> Iterator[Part]:
    """Every attachment, readable or not, with nested containers flattened; nothing for any other file.

    A container that is damaged or past a limit is an UnreadableDocument, and an older Office file or an
    encrypted one an UnsupportedDocument. Both are raised before the first part.
    """
    if _may_be_container(path):
        check_bytes(path.stat().st_size, limits.megabytes)
        request = path.absolute(), limits.nesting, limits.parts, limits.megabytes
        yield from decode("containers.parts:documents", *request, limits=limits)


def read_message(path: Path, limits: Limits = DEFAULT_LIMITS, outer: Message | None = None) -> Message | None:
    """For a file that `unpack` found nothing in. If it is a message, that message is itself the document."""
    if kinds.kind_of(path) not in kinds.CONTAINERS:
        return None
    found = list(decode("containers.parts:own_message", path.absolute(), limits=limits))
    return found[0].within(outer) if found else None


def without_parts(path: Path, keep: Set[str], limits: Limits = DEFAULT_LIMITS) -> bytes | None:
    """A copy of a message or mbox that holds, of its parts, only those with a SHA-256 in `keep`.

    A forwarded message without a kept part is left out whole, as is a ZIP, .msg or portfolio with any other
    part. None if no part is left, or if the file is of another kind, damaged or past a limit. The bytes never
    vary.
    """
    if kinds.kind_of(path) != kinds.EMAIL:
        return None
    request = path.absolute(), set(keep), limits.nesting, limits.parts, limits.megabytes
    try:
        (copy,) = decode("containers.copies:without_parts", *request, limits=limits)
    except UnreadableDocument:
        return None
    return copy


def same_message_digest(path: Path, limits: Limits = DEFAULT_LIMITS) -> str | None:
    """A SHA-256 that two deliveries of one message share, whatever their transport headers and line ends.

    It covers the author's headers, the body, the attachments and whether DMARC failed. None for a file that
    is not one sound email or Outlook message.
    """
    if kinds.kind_of(path) not in (kinds.EMAIL, kinds.COMPOUND):
        return None
    try:
        check_bytes(path.stat().st_size, limits.megabytes)
        found = list(decode("containers.digests:same_message_digest", path.absolute(), limits=limits))
    except UnreadableDocument:
        return None
    return found[0] if found else None


def _may_be_container(path: Path) -> bool:
    kind = kinds.kind_of(path)
    with path.open("rb") as file:
        return kind in kinds.CONTAINERS or (kind == kinds.PDF and pdf_bytes.may_be_portfolio(file))
