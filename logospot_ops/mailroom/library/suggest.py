"""Group the recurring unknown logos in the review queue."""

from logospot_ops.documents.page import Box
from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW
from logospot_ops.mailroom.library.hits import Hit, Suggestion
from logospot_ops.mailroom.library.loading import load
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval.search import rank
from logospot_ops.retrieval.variants import Variant


def suggest(mailroom: Mailroom) -> list[Suggestion]:
    """Commonest first."""
    library, numbers, names = load(mailroom.ledger, WAITS_FOR_REVIEW)
    taken, groups = set(), []
    for page, entry in list(enumerate(library.entries))[:50]:
        if page not in taken and len(entry.candidates):
            box = Box(*entry.candidates["box"][0].tolist()).scaled(2, 2)
            crop = box.crop(mailroom.pages.image(library.documents[page], numbers[page]))
            finds = [find for find in rank(library, crop, Variant.HOG) if find.sure]
            taken |= {find.page for find in finds}
            hits = [Hit(library.documents[p], names[p], numbers[p], *rest) for p, *rest in finds]
            if len(hits) > 1:
                groups.append(Suggestion(hits[0], tuple(hits)))
    return sorted(groups, key=lambda group: -len(group.documents))
