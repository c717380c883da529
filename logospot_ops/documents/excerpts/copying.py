"""Copy pages in the decoder. The same file and pages give the same bytes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from logospot_ops.documents.kinds import PDF, ZIP, kind_of
from logospot_ops.documents.limits import Limits
from logospot_ops.documents.sandbox.decoder import decode
from logospot_ops.errors import UnsupportedDocument


def excerpts(path: Path, selections: Sequence[Sequence[int]], limits: Limits) -> Iterator[bytes]:
    """A PDF for each list of page numbers, one at a time. Raises UnreadableDocument if it cannot be made."""
    path, kind = path.absolute(), kind_of(path)
    if kind == ZIP:  # Our pages only resemble the writer's, and would be delivered in their place.
        raise UnsupportedDocument("An Office document is never cut.")
    if kind == PDF:
        return decode("excerpts.from_pdf:excerpts", path, selections, limits=limits)
    return decode("excerpts.from_pictures:excerpts", path, kind, selections, limits, limits=limits)
