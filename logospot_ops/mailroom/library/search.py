"""Find past mail by its logo."""

from collections.abc import Sequence

from logospot_ops.documents.page import Box, Grey
from logospot_ops.mailroom.ledger.tables import PageRow
from logospot_ops.mailroom.library.hits import Hit
from logospot_ops.mailroom.library.loading import fetch, load
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval.search import rank
from logospot_ops.retrieval.variants import Variant


def search(
    mailroom: Mailroom, logo: Grey, *, variant: Variant = Variant.DEFAULT, everything: bool = False
) -> list[Hit]:
    """One hit a document, best first. With `everything`, the ranking goes on past the cut-off."""
    loaded = load(mailroom)
    return [loaded.hit(find) for find in rank(loaded.library, logo, variant, everything)]


def boxes_in_files(mailroom: Mailroom, hits: Sequence[Hit]) -> list[Box]:
    """Each hit's box in its file's own units: pixels of an image, points of a PDF."""
    keys = [(hit.document_id, hit.page) for hit in hits]
    units = dict(fetch(mailroom.ledger, keys, PageRow.unit_x, PageRow.unit_y))
    return [hit.box.scaled(*units.get(key, (1, 1))) for hit, key in zip(hits, keys, strict=True)]
