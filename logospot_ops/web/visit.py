"""One request: its visitor, its mailroom and the ways to answer."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from functools import cached_property, partial
from threading import Lock
from typing import Annotated, Any
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from fastapi import Depends, Request, Response
from sqlalchemy import ColumnElement, Executable, func, select

from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom.ledger.changes import NEEDS_A_PERSON
from logospot_ops.mailroom.ledger.scope import scoped_ledger
from logospot_ops.mailroom.ledger.seals import UNREAD, seals_on, seals_on_messages
from logospot_ops.mailroom.ledger.tables import Document, PageRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.web.access import Forbidden, Visitor
from logospot_ops.web.grants import grants_of
from logospot_ops.web.problems import Missing
from logospot_ops.web.rendering import address, render
from logospot_ops.web.senders import Entry, enrolled_sender, read_senders

NOTICE_COOKIE = "logospot_notice"
ZONE_COOKIE = "logospot_zone"
"""Set by the script to the time zone that Airflow's own pages show."""

UNDECIDED = Document.state.in_(UNREAD)

HEAVY_WORK = Lock()
"""Held while matching logos. Running tasks need the API server too, so that gets one core at most."""


@dataclass(frozen=True)
class Paging:
    total: int
    size: int
    wanted: int

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def number(self) -> int:
        """Deciding a page's last document may leave a clerk past the end."""
        return min(max(self.wanted, 1), self.last)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.visitor: Visitor = request.state.visitor
        self.unscoped: Mailroom = request.app.state.open_mailroom()
        """All departments' mail. It is for counts, and for changes to what `mailroom` has shown."""
        self.grants = grants_of(self.visitor, self.unscoped.settings)
        self.mailroom = copy(self.unscoped)
        """Its ledger is read-only, and holds only the visitor's mail."""
        self.mailroom.ledger = scoped_ledger(self.unscoped.ledger, self.grants.places)
        self.url = partial(address, request)
        self._sees: dict[str | None, bool] = {}
        # Here, so that no route can forget it.
        if "document_id" in request.path_params:
            self.document(request.path_params["document_id"])
        if "key" in request.path_params:
            self.sender(request.path_params["key"])

    @cached_property
    def zone(self) -> tzinfo:
        try:
            return ZoneInfo(self.request.cookies[ZONE_COOKIE])
        except (KeyError, ValueError, OSError):
            return UTC

    @cached_property
    def departments(self) -> list[str]:
        """Those whose mail the visitor may see."""
        return [name for name in self.mailroom.settings.departments if name in self.grants]

    def midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone)

    def rows(self, query: Executable) -> Sequence[Any]:
        with self.mailroom.ledger.session() as session:
            return session.execute(query).all()

    def values(self, query: Executable) -> list[Any]:
        return [row[0] for row in self.rows(query)]

    def count(self, *conditions: ColumnElement[bool]) -> int:
        return int(self.values(select(func.count()).select_from(Document).where(*conditions))[0])

    def document(self, document_id: str) -> Document:
        with self.mailroom.ledger.session() as session:
            document = session.get(Document, document_id)
        if not document:
            raise Missing("There is no such document among the mail that you may see.")
        return document

    def seals(self, documents: Sequence[Document]) -> dict[str, Document]:
        """By id, those of the documents that are withheld, each with the letter that is the cause."""
        with self.unscoped.ledger.session() as session:
            return seals_on(session, [document.id for document in documents])

    def subjects(self, documents: Sequence[Document]) -> dict[str, str | None]:
        """By id, the subjects of those of the documents' messages that may be shown."""
        with self.unscoped.ledger.session() as session:
            withheld = seals_on_messages(session, documents)
        return {d.id: d.message.get("subject") for d in documents if d.message and d.id not in withheld}

    def readable(self, document_id: str) -> Document:
        """The document, for a route that gives out or uses some of its content."""
        document = self.document(document_id)
        if seal := self.seals([document]).get(document.id):
            why = "it is opened as personal mail" if seal.is_sealed else "a run has read it"
            raise Forbidden(f"Nothing of {document.name} is shown until {why}.")
        return document

    def page(self, document_id: str, number: int) -> PageRow:
        self.readable(document_id)
        for page in self.values(select(PageRow).filter_by(document_id=document_id)):
            if page.number == number:
                return page
        raise Missing("There is no such page. Its document may have been purged.")

    def sender(self, key: str) -> Entry:
        entry = enrolled_sender(self.unscoped, key)
        if not entry or not self.may_see(entry):
            raise Missing("There is no such sender among those that you may see.")
        return entry

    def page_of_sender(self, key: str) -> str:
        """After a change, which may have handed the sender to another department."""
        return self.url("senders", key) if self.may_see(self.senders([key])[key]) else self.url("gallery")

    def may_see(self, sender: Entry) -> bool:
        return self.may_see_sender_of(sender.guess)

    def may_see_sender_of(self, department: str | None) -> bool:
        """A sender belongs where its mail goes."""
        if department not in self._sees:
            self._sees[department] = (
                self.mailroom.settings.department_called(department or "") or REVIEW
            ) in self.grants
        return self._sees[department]

    def senders(self, keys: Iterable[str | None]) -> dict[str, Entry]:
        """For keys that the visitor's own mail names. Of those that fail `may_see`, show only the name."""
        return read_senders(self.unscoped, keys)

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(NOTICE_COOKIE, ""))
        response = render(
            self.request,
            template,
            status,
            visitor=self.visitor,
            grants=self.grants,
            may_see=self.may_see,
            departments=self.mailroom.settings.departments,
            own_departments=self.departments,
            waiting=self.count(NEEDS_A_PERSON),
            zone=self.zone,
            notice=notice[1:],
            went_well=notice.startswith("+"),
            **values,
        )
        if notice:
            response.delete_cookie(NOTICE_COOKIE, path=self.url())
        return response

    def done(self, notice: str, then: str, went_well: bool = True) -> Response:
        """Lead on to the page `then`, which shows the notice. The script goes there by itself."""
        by_script = self.request.headers.get("x-requested-with") == "fetch"
        response = Response(status_code=204 if by_script else 303, headers={"Location": then})
        # Quoting makes up to 12 bytes of a character, and a cookie holds 4,096.
        text = quote(("+" if went_well else "-") + notice[:320], safe="")
        response.set_cookie(NOTICE_COOKIE, text, max_age=60, path=self.url(), samesite="strict")
        return response


ThisVisit = Annotated[Visit, Depends(Visit)]
