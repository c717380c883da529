"""What was learned: where each kind of mail goes, across senders and for each one."""

from fastapi import APIRouter, Response

from logospot_ops.destinations import REVIEW
from logospot_ops.languages.folding import fold
from logospot_ops.mailroom.directory import directory
from logospot_ops.web.lessons import lessons_across_senders, lessons_of_senders
from logospot_ops.web.visit import Paging, ThisVisit

router = APIRouter()

PAGE_SIZE = 40


@router.get("/learned")
def learned(visit: ThisVisit, name: str = "", page: int = 1) -> Response:
    visit.grants.need(REVIEW, "Seeing what was learned across departments")
    registry = directory(visit.unscoped)
    filed = {key for key, sender in registry.learned.senders.items() if sender.kinds}
    found = filed.intersection(registry.keys_like(name)) if name.strip() else filed
    seen = (key for key in found if visit.may_see_sender_of(registry.guess_for(key)))
    keys = sorted(seen, key=lambda key: (fold(registry.name_of(key)), key))
    paging = Paging(len(keys), PAGE_SIZE, page)
    shown = keys[paging.start : paging.start + PAGE_SIZE]
    senders = visit.senders(shown)
    return visit.show(
        "learned.html",
        name=name,
        paging=paging,
        kinds=lessons_across_senders(visit.unscoped),
        senders=senders,
        lessons=lessons_of_senders(visit.unscoped, senders.values()),
    )
