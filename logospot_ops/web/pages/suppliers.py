"""Import a supplier list into the gallery, after showing what it would change."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile

from logospot_ops.mailroom.enrollment import import_suppliers
from logospot_ops.mailroom.settings import EVERYTHING
from logospot_ops.senders.importing import BadRows, Import
from logospot_ops.senders.sender import Sender
from logospot_ops.web.preview import digest_of
from logospot_ops.web.senders import label_of
from logospot_ops.web.visit import HEAVY_WORK, ThisVisit

router = APIRouter()


@router.post("/gallery/import")
def import_list(visit: ThisVisit, suppliers: UploadFile, accept: Annotated[str, Form()] = "") -> Response:
    visit.grants.need(EVERYTHING, "A supplier list can change any sender, so importing it")
    mailroom, data, person = visit.unscoped, suppliers.file.read(), visit.visitor.name
    try:
        with HEAVY_WORK:
            result = import_suppliers(mailroom, data, person, dry_run=True)
            changes = list(_changes(result, mailroom.registry.senders))
            if changes and accept != (digest := digest_of(changes)):
                asking = {"result": result, "lines": result.warnings, "changes": changes, "digest": digest}
                return visit.show("imported.html", 409, **asking)
            result = import_suppliers(mailroom, data, person)
    except BadRows as refusal:
        return visit.show("imported.html", 400, result=None, lines=refusal.problems)
    return visit.show("imported.html", result=result, lines=result.warnings)


def _changes(result: Import, known: Mapping[str, Sender]) -> Iterator[str]:
    """A line for each sender. The known ones come first, since they can lose something."""

    def shown(value: object) -> str:
        return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"

    for key, sender in result.updated.items():
        changed = (
            f"{label_of(field)} {shown(before)} → {shown(getattr(sender, field))}"
            for field, before in known[key]
            if before != getattr(sender, field)
        )
        yield f"{sender.name or key}: {'; '.join(changed)}"
    for key, sender in result.added.items():
        stated = (f"{label_of(field)} {shown(value)}" for field, value in sender if value and field != "name")
        yield f"{sender.name or key}, new: {'; '.join(stated) or 'only its name'}"
