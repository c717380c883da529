"""Find past mail by its logo."""

from collections.abc import Sequence

from sqlalchemy import select

from logospot_ops.documents.page import Box, Grey
from logospot_ops.mailroom.ledger.tables import PageRow
from logospot_ops.mailroom.library.hits import Hit
from logospot_ops.mailroom.library.loading import load
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval.search import rank
from logospot_ops.retrieval.variants import Variant


def search(
    mailroom: Mailroom, logo: Grey, *, variant: Variant = Variant.DEFAULT, everything: bool = False
) -> list[Hit]:
    """One hit a document, best first. With `everything`, the ranking goes on past the cut-off."""
    library, numbers, names = load(mailroom.ledger)
    return [
        Hit(library.documents[page], names[page], numbers[page], box, score, sure)
        for page, box, score, sure in rank(library, logo, variant)
        if sure or everything
    ]


def boxes_in_files(mailroom: Mailroom, hits: Sequence[Hit]) -> list[Box]:
    """Each hit's box in its file's own units: pixels of an image, points of a PDF."""
    query = select(PageRow.document_id, PageRow.number, PageRow.unit_x, PageRow.unit_y)
    with mailroom.ledger.session() as session:
        units = {(row[0], row[1]): row[2:] for row in session.execute(query)}
    return [hit.box.scaled(*units.get((hit.document_id, hit.page), (1, 1))) for hit in hits]
