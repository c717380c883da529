"""One sender: its logos, details and latest mail."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Json
from sqlalchemy import func, select

from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.learning import editing, merging
from logospot_ops.mailroom.ledger.tables import Document
from logospot_ops.mailroom.review import Conflict
from logospot_ops.senders.editing import extended, revised
from logospot_ops.senders.learned import is_learned
from logospot_ops.senders.sender import Sender
from logospot_ops.web.lessons import lessons_of_senders
from logospot_ops.web.preview import digest_of, preview_for
from logospot_ops.web.problems import Missing
from logospot_ops.web.senders import Entry, label_of
from logospot_ops.web.visit import ThisVisit, Visit

router = APIRouter()

RECENT = 8
LISTS = ("phrases", "vat_ids", "ibans", "emails")


class Details(BaseModel):
    name: str = ""
    number: str = ""
    department: str = ""
    phrases: str = ""
    """One a line, as are the next three."""
    vat_ids: str = ""
    ibans: str = ""
    emails: str = ""
    ignore: bool = False

    @classmethod
    def of(cls, entry: Entry) -> "Details":
        sender = entry.details
        return cls(
            name=entry.name[:120] if sender.name or entry.learned else "",
            number=sender.number or "",
            department=sender.department or (REVIEW if sender.always_review else ""),
            ignore=sender.ignore,
            **{field: "\r\n".join(getattr(sender, field)) for field in LISTS},
        )


class Saving(Details):
    shown: Json[Details] | None = None
    """What the form held when the page was made."""
    accept: str = ""


@router.get("/senders/{key}")
def sender(visit: ThisVisit, key: str) -> Response:
    entry = visit.sender(key)
    logos = select(Document.evidence["logo"].as_string().label("logo")).filter_by(sender=key).subquery()
    recent = select(Document).filter_by(sender=key).order_by(Document.received_at.desc()).limit(RECENT)
    return visit.show(
        "sender.html",
        sender=entry,
        form=Details.of(entry),
        hits=dict(visit.rows(select(logos.c.logo, func.count()).group_by(logos.c.logo))),
        recent=visit.values(recent),
        lessons=lessons_of_senders(visit.unscoped, [entry]).get(key),
        merges=_merges(visit, key),
        rules=[(n, rule) for n, rule in enumerate(visit.mailroom.settings.rules, 1) if rule.sender == key],
    )


@router.post("/senders/{key}")
def save_sender(visit: ThisVisit, key: str, form: Annotated[Saving, Form()]) -> Response:
    """Only the fields that the clerk changed are saved, so that a colleague's change meanwhile stays."""
    entry = visit.sender(key)
    stored = Details.of(entry)
    shown = form.shown or stored
    typed = {field: getattr(form, field) for field, value in shown if getattr(form, field) != value}
    details = _with_form(entry.details, stored.model_copy(update=typed))
    if form.accept != (digest := digest_of(key, entry.details, details)):
        cautions = [
            f"Somebody has changed its {label_of(field)} to “{value or 'none'}” since you opened "
            "this page. Saving replaces that."
            for field, value in stored
            if field in typed and value not in (typed[field], getattr(shown, field))
        ]
        preview = preview_for(visit, key, details)
        if cautions or preview.routes:
            return visit.show("cautions.html", 409, cautions=cautions, preview=preview, digest=digest)
        if visit.sender(key).details != entry.details:  # The preview can take seconds.
            raise Conflict("Somebody changed this sender just now. Save again.")
    editing.save(visit.unscoped, key, details, visit.visitor.name)
    return visit.done("Saved. The next run looks at the waiting mail again.", visit.page_of_sender(key))


@router.post("/senders/{key}/remove")
def remove_sender(visit: ThisVisit, key: str) -> Response:
    name = visit.sender(key).name
    editing.remove(visit.unscoped, key, visit.visitor.name)
    return visit.done(f"Removed {name} from the gallery.", visit.url("gallery"))


@router.post("/senders/{key}/merge")
def merge_sender(
    visit: ThisVisit, key: str, into: Annotated[str, Form()], accept: Annotated[str, Form()] = ""
) -> Response:
    source, target = visit.sender(key), visit.sender(enrollment.sender_key(visit.unscoped, into.strip()))
    if source.details.ignore != target.details.ignore and accept != (digest := digest_of(key, target.key)):
        caution = (
            f"{target.name} is ignored. After the merge, no mail of {source.name} would be routed."
            if target.details.ignore
            else f"{source.name} is ignored. After the merge, its logos would route mail as {target.name}'s."
        )
        return visit.show(
            "cautions.html", 409, cautions=[caution], preview=None, digest=digest, action="Merge"
        )
    merging.merge(visit.unscoped, key, target.key, visit.visitor.name)
    return visit.done(f"Merged {source.name} into {target.name}.", visit.page_of_sender(target.key))


@router.post("/senders/{key}/unmerge")
def undo_merge(visit: ThisVisit, key: str, merged: Annotated[str, Form()]) -> Response:
    record = next((each for each in _merges(visit, key) if each.key == merged), None)
    if not record:
        raise Missing("There is no such merge to undo.")
    merging.undo_merge(visit.unscoped, record, key, visit.visitor.name)
    return visit.done(f"Undone: {merged} is a sender of its own again.", visit.url("gallery"))


@router.post("/senders/{key}/forget")
def forget_sender(visit: ThisVisit, key: str) -> Response:
    name = visit.sender(key).name
    editing.forget(visit.unscoped, key, visit.visitor.name)
    return visit.done(f"Forgot what was learned of {name}.", visit.url("gallery"))


@router.post("/senders/{key}/logos/{name}/remove")
def remove_logo(visit: ThisVisit, key: str, name: str) -> Response:
    editing.remove_logo(visit.unscoped, visit.sender(key).key, name, visit.visitor.name)
    what = "the learned logo" if is_learned(name) else f"the logo {name}"
    return visit.done(f"Removed {what}.", visit.page_of_sender(key))


def _merges(visit: Visit, key: str) -> list[merging.Merge]:
    return [
        each for each in merging.merges_into(visit.unscoped, key) if visit.may_see_sender_of(each.department)
    ]


def _with_form(sender: Sender, form: Details) -> Sender:
    sender = revised(
        sender,
        name=form.name.strip() or None,
        number=form.number.strip() or None,
        department=form.department if form.department not in ("", REVIEW) else None,
        always_review=form.department == REVIEW,
        **dict.fromkeys(LISTS, ()),
        ignore=form.ignore,
    )
    return extended(sender, **{field: getattr(form, field).splitlines() for field in LISTS})
