"""Study letters and add them to the ledger, each with its marks and the earlier marks that they are like."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select, update

from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.form import form_of
from logospot_ops.documents.page import Box, Grey, Page
from logospot_ops.documents.reading import read_pages
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.documents.text.readings import Shelf
from logospot_ops.errors import UnsupportedDocument
from logospot_ops.learning.letters import WordHashes
from logospot_ops.learning.marks import CutOut, MarkIndex
from logospot_ops.learning.study import FRONT_PAGES, Study, study_invoice, study_message, study_pages
from logospot_ops.mailroom.learning.forgetting import LETTERHEAD
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import LetterRow, MarkRow, now
from logospot_ops.mailroom.ledger.traces import is_in_use
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.pages import png
from logospot_ops.senders.learned import PREFIX

WORD_HASHES = TypeAdapter(WordHashes)


class Student:
    """Studies files by what people have set, and not by what was learned. It leaves the ledger alone."""

    def __init__(self, mailroom: Mailroom) -> None:
        self._settings, self._spotter = mailroom.settings, mailroom.spotter_for(mailroom.enrolled.gallery)
        self._knowledge = Knowledge(mailroom.settings, mailroom.enrolled, self._spotter.threshold)

    def study(self, path: Path, shelf: Shelf | None = None, message: Message | None = None) -> Study:
        """`shelf` holds what was read of the file before, and `message` is the one that it came in."""
        try:
            own, invoice = form = form_of(path, self._settings.limits, message)
            if own:
                return study_message(self._recogniser(own))
            is_xml = invoice and not form.has_pages
            found = (
                study_invoice(invoice, self._knowledge)
                if invoice and is_xml
                else self._study_pages(path, shelf)
            )
        except UnsupportedDocument:
            if not message:
                raise
            return study_message(self._recogniser(message))
        return found.within(self._recogniser(message)) if message else found

    def _recogniser(self, message: Message) -> MessageRecogniser:
        return MessageRecogniser(message, self._knowledge, lambda: self._spotter)

    def _study_pages(self, path: Path, shelf: Shelf | None) -> Study:
        settings, pictures = self._settings, dict[int, Grey]()

        def pages() -> Iterator[Page]:
            """One at a time, since the first is nearly always enough."""
            for number in range(1, FRONT_PAGES + 1):
                for page in list(read_pages(path, settings.limits, only={number})):
                    pictures[number] = page.image
                    yield page

        text = TextReader(path, settings.languages, settings.limits, picture=pictures.get, shelf=shelf)
        return study_pages(pages(), text, self._knowledge, self._spotter)


class Letters:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def add(self, sha256: str, name: str, found: Study, routed: bool = False, document_id: str = "") -> None:
        """Add a letter in one transaction, unless its document was erased while it was studied.

        A variant among its cut-outs is one that was confirmed.
        """
        letter = LetterRow(
            sha256=sha256,
            name=name,
            title=found.title,
            letterhead=LETTERHEAD.dump_python(found.letterhead, mode="json"),
            wording=WORD_HASHES.dump_python(found.wording, mode="json"),
            recognised=found.recognised,
            routed=routed,
            kind=found.kind,
            runs=found.runs,
        )
        marks, refound = [], []
        for number, cut_out in enumerate(found.cut_outs):
            mark_name, likes = f"{PREFIX}{sha256[:16]}-{number}.png", list(self._index.like(cut_out))
            refound += [like.name for like in likes if like.earlier_is_found]
            marks.append(
                MarkRow(
                    name=mark_name,
                    sha256=sha256,
                    likes=[like.label for like in likes] or [mark_name],
                    found=any(like.new_is_found for like in likes),
                    plain=any(like.plain for like in likes),
                    variant=bool(found.variant and cut_out is found.variant.cut_out),
                    box=list(cut_out.box),
                    thumbnail=cut_out.thumbnail,
                    logo=png(cut_out.logo),
                    surroundings=png(cut_out.image),
                )
            )
        with self._ledger.lock("letters"), self._ledger.session() as session:
            if session.get(LetterRow, sha256) or (document_id and not is_in_use(session, id=document_id)):
                return
            session.add(letter)
            session.flush()
            session.add_all(marks)
            session.execute(update(MarkRow).where(MarkRow.name.in_(refound)).values(found=True))
        for mark in marks:
            self._index.add(mark.name, mark.likes[0], mark.thumbnail)

    def add_kind(self, sha256: str, found: Study) -> None:
        """Complete a letter that was studied before kinds were told."""
        values = {"kind": found.kind, "runs": found.runs, "studied_at": now()}
        with self._ledger.session() as session:
            session.execute(update(LetterRow).filter_by(sha256=sha256).values(values))

    def cut_out(self, name: str) -> CutOut | None:
        with self._ledger.session() as session:
            row = session.execute(select(MarkRow.surroundings, MarkRow.box).filter_by(name=name)).first()
        if not row:
            return None
        return CutOut(
            np.asarray(cv2.imdecode(np.frombuffer(row.surroundings, np.uint8), 0), np.uint8), Box(*row.box)
        )

    @cached_property
    def _index(self) -> MarkIndex:
        index = MarkIndex(self.cut_out)
        with self._ledger.session() as session:
            for name, likes, thumbnail in session.execute(
                select(MarkRow.name, MarkRow.likes, MarkRow.thumbnail)
            ):
                index.add(name, likes[0], thumbnail)
        return index
