"""Group the recurring unknown logos in the review queue.

The groups are kept in the mailroom's cache, as ids and boxes, so that a call looks only at what is new.
"""

import zlib
from collections import defaultdict
from io import BytesIO
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from sqlalchemy import ColumnElement, func, select

from logospot_ops.mailroom.ledger.changes import WAITS_FOR_REVIEW
from logospot_ops.mailroom.ledger.tables import LIBRARY_FORMAT, LibraryRow, PageRow
from logospot_ops.mailroom.library.dismissed import dismissed_files
from logospot_ops.mailroom.library.headings import are_headings
from logospot_ops.mailroom.library.hits import Suggestion
from logospot_ops.mailroom.library.loading import load
from logospot_ops.mailroom.library.proposing import with_proposal
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import PRIVATE_FILE, write_whole
from logospot_ops.retrieval.entries import Find, Library
from logospot_ops.retrieval.grouping import Group, extended, new_groups, share_out
from logospot_ops.spotting.gallery import Gallery, Logo
from logospot_ops.spotting.match import VARIANT
from logospot_ops.spotting.methods import make_spotter
from logospot_ops.spotting.verdict import same_place

TURNOVER = 0.25
"""Once this share of the queue has come or gone, grouping starts afresh, and may find cleaner crops."""
CACHE_FILE = f"suggested-{LIBRARY_FORMAT}.json"

Role = Literal["unknown", "enrolled", "ignored", "heading"]
"""A dismissed logo counts as ignored."""


class _Mark(BaseModel):
    group: Group
    role: Role = "unknown"
    gallery: str = ""
    """The fingerprint under which the role was found."""


class _Grouping(BaseModel):
    documents: list[str] = []
    """What the groups' page numbers stand for."""
    turnover: int = 0
    marks: list[_Mark] = []


def suggest(mailroom: Mailroom) -> list[Suggestion]:
    """Commonest first. No document is in two of them."""
    loaded, path = load(mailroom, WAITS_FOR_REVIEW, _is_front_page()), mailroom.cache / CACHE_FILE
    with FileLock(path.with_suffix(".lock"), mode=PRIVATE_FILE):
        try:
            grouping = _Grouping.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            grouping = _Grouping()
        if grouping.documents != loaded.library.documents:
            grouping = _regrouped(grouping, mailroom, loaded.library)
        _compare_with_gallery(grouping.marks, mailroom, loaded.library)
        write_whole(path, BytesIO(grouping.model_dump_json().encode()), mode=PRIVATE_FILE, locked=True)

    # An enrolled logo keeps its documents from lesser marks on them. An ignored one does not.
    marks = [mark for mark in _without_twins(grouping.marks) if mark.role in ("unknown", "enrolled")]
    suggestions = [
        Suggestion(loaded.hit(Find(group.page, group.box, 1.0, True)), tuple(map(loaded.hit, group.finds)))
        for mark, group in zip(marks, share_out([mark.group for mark in marks]), strict=True)
        if mark.role == "unknown" and group.finds
    ]
    suggestions = [with_proposal(mailroom, suggestion) for suggestion in suggestions]
    return sorted(suggestions, key=lambda suggestion: -len(suggestion.documents))


def _is_front_page() -> ColumnElement[bool]:
    """The first that is not blank. A logo further in is an enclosure's."""
    written = PageRow.survey["blank"].as_boolean().is_not(True)
    first = select(func.min(PageRow.number)).where(PageRow.document_id == LibraryRow.document_id, written)
    return LibraryRow.number == first.scalar_subquery()


def _regrouped(earlier: _Grouping, mailroom: Mailroom, library: Library) -> _Grouping:
    turnover = earlier.turnover + len(set(earlier.documents) ^ set(library.documents))
    if turnover > TURNOVER * len(library.documents):
        earlier, turnover = _Grouping(), 0
    places = {document: place for place, document in enumerate(library.documents)}
    moved = {old: places[document] for old, document in enumerate(earlier.documents) if document in places}
    arrived = sorted(set(places.values()) - set(moved.values()))

    marks, ungrouped = [], set(arrived)
    for mark in earlier.marks:
        finds = [find._replace(page=moved[find.page]) for find in mark.group.finds if find.page in moved]
        if mark.group.page in moved:
            group = mark.group._replace(page=moved[mark.group.page], finds=finds)
            marks.append(mark.model_copy(update={"group": extended(group, library, arrived)}))
        else:
            ungrouped.update(find.page for find in finds)

    groups = new_groups(library, ungrouped, [mark.group for mark in marks])
    shown = [
        (group, group.box.crop(image).copy())
        for group in groups
        if (image := library.image(group.page)) is not None
    ]
    headings = are_headings([crop for _, crop in shown], mailroom.settings)
    for (group, _), heading in zip(shown, headings, strict=True):
        marks.append(_Mark(group=group, role="heading" if heading else "unknown"))
    return _Grouping(documents=list(library.documents), turnover=turnover, marks=marks)


def _compare_with_gallery(marks: list[_Mark], mailroom: Mailroom, library: Library) -> None:
    files = dismissed_files(mailroom)
    known = f"{mailroom.fingerprint} {zlib.crc32(' '.join(file.name for file in files).encode())}"
    stale = [mark for mark in marks if mark.role != "heading" and mark.gallery != known]
    if not stale:
        return
    registry = mailroom.registry
    enrolled = make_spotter(registry.gallery, cache=mailroom.cache)
    dismissed = make_spotter(Gallery(tuple(Logo(file.name, file.name, file.read_bytes()) for file in files)))

    def role_of(group: Group) -> Role:
        if not (registry.logos or files) or (image := library.image(group.page)) is None:
            return "unknown"
        # With its surroundings, since the enrolled crop may take in more.
        head = image[: group.box.y + 2 * group.box.height]
        for match in enrolled.spot(head) if registry.logos else ():
            is_ignored = registry.senders[match.sender].ignore
            # A variant of an enrolled logo is worth enrolling. One of an unwanted logo is not.
            if match.score >= (VARIANT if is_ignored else enrolled.threshold) and same_place(
                match.box, group.box
            ):
                return "ignored" if is_ignored else "enrolled"
        unwanted = (match for match in (dismissed.spot(head) if files else ()) if match.score >= VARIANT)
        return "ignored" if any(same_place(match.box, group.box) for match in unwanted) else "unknown"

    for mark in stale:
        mark.role, mark.gallery = role_of(mark.group), known


def _without_twins(marks: list[_Mark]) -> list[_Mark]:
    """Another crop of an ignored logo has a group of its own, which would take that logo's place."""
    ignored = defaultdict(list)
    for find in (find for mark in marks if mark.role == "ignored" for find in mark.group.finds):
        ignored[find.page].append(find.box)

    def is_twin(group: Group) -> bool:
        return any(same_place(find.box, box) for find in group.finds for box in ignored[find.page])

    return [mark for mark in marks if mark.role != "unknown" or not is_twin(mark.group)]
