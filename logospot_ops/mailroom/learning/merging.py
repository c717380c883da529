"""Merge one sender into another, and part them again. A hidden folder of the gallery records each merge."""

from io import BytesIO

from pydantic import BaseModel, ConfigDict
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from logospot_ops.learning.letters import How
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.learning.concluding import conclude_senders
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import Document, FilingRow, LetterRow, MarkRow
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.files import make_folder, remove, remove_folder, write_whole
from logospot_ops.mailroom.storage.locations import Place
from logospot_ops.senders.editing import GalleryRefusal, extended, revised
from logospot_ops.senders.sender import Sender

FOLDER = ".merged"
LISTS = ("phrases", "vat_ids", "ibans", "emails")
IDS_AT_ONCE = 500


class Merge(BaseModel):
    """What it takes to undo a merge."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    key: str
    department: str | None
    """Where the mail of `key` went."""
    files: dict[str, bytes]
    """Its folder in the gallery."""
    before: Sender | None
    after: Sender
    """The other sender's entry."""
    logos: list[str]
    """The files that the other sender gained."""
    letters: list[str]
    documents: list[str]


def merge(mailroom: Mailroom, key: str, into: str, person: str) -> None:
    """Give `into` the logos, phrases, numbers, letters and past mail of `key`.

    It keeps its name and its department, a learned one too. If it has none, it takes that of `key`.
    """
    registry, home = mailroom.registry, mailroom.gallery_folder / key
    if into not in registry.senders or into == key:
        raise GalleryRefusal(f"Name another sender of the gallery to merge {key} into.")
    enrollment.check_removable(mailroom, key)
    source, before = registry.senders[key], mailroom.enrolled.senders.get(into)
    after = extended(before or Sender(name=registry.name_of(into)), **{f: getattr(source, f) for f in LISTS})
    after = revised(after, number=after.number or source.number)
    if not after.always_review:
        after = revised(after, department=registry.department_of(into) or registry.department_of(key))
    files = {file.name: file.read_bytes() for file in home.glob("*") if file.is_file()}
    with mailroom.ledger.session() as session:
        letters = list(session.scalars(select(LetterRow.sha256).filter_by(key=key)))
        documents = list(session.scalars(select(Document.id).filter_by(sender=key)))
    enrollment.save_senders(mailroom, {into: after}, person, f"Merged {key} into {into}.")
    had = [logo.data for logo in mailroom.enrolled.logos if logo.sender == into]
    new = (logo.data for logo in registry.logos if logo.sender == key and logo.data not in had)
    record = Merge(
        key=key,
        department=registry.guess_for(key),
        files=files,
        before=before,
        after=after,
        logos=[enrollment.add_logo(mailroom, into, data, person).name for data in new],
        letters=letters,
        documents=documents,
    )
    make_folder(_folder(mailroom, into), 0o777)
    write_whole(_folder(mailroom, into) / f"{key}.json", BytesIO(record.model_dump_json().encode()))
    with mailroom.ledger.session() as session:
        _hand_over(session, documents, key, into)
        session.add_all(
            FilingRow(sha256=each, how=How.MERGED, sender=into, person=person) for each in letters
        )
    if key in mailroom.enrolled.senders:
        enrollment.remove_sender(mailroom, key, person)
    conclude_senders(mailroom.reopened(), Actor(person=person), compare_logos=False)


def merges_into(mailroom: Mailroom, into: str) -> list[Merge]:
    files: list[Place] = sorted(_folder(mailroom, into).glob("[!.]*.json"), key=str)
    return [Merge.model_validate_json(file.read_bytes()) for file in files]


def undo_merge(mailroom: Mailroom, record: Merge, into: str, person: str) -> None:
    """Part the two again. What people have changed since stays, and so does the mail that came since."""
    key, gallery = record.key, mailroom.gallery_folder
    if key in mailroom.enrolled.senders:
        raise GalleryRefusal(f"The gallery has another {key} by now. Merge or remove that one first.")
    entry = _without_merge(mailroom.registry.senders[into], record)
    for name, data in record.files.items():
        make_folder(gallery / key, 0o777)
        write_whole(gallery / key / name, BytesIO(data))
    enrollment.save_senders(mailroom, {into: entry}, person, f"Undid the merge of {key} into {into}.")
    logos = {logo.name for logo in mailroom.enrolled.logos if logo.sender == into}
    for name in logos.intersection(record.logos):
        remove(gallery / into / name)
    if not record.before and entry == Sender(name=record.after.name) and logos <= set(record.logos):
        remove_folder(gallery / into)  # It was only learned.
    with mailroom.ledger.lock("learning"), mailroom.ledger.session() as session:
        _hand_over(session, record.documents, into, key)
        for sha256 in record.letters:
            session.execute(delete(FilingRow).filter_by(sha256=sha256, how=How.MERGED, sender=into))
            session.execute(update(LetterRow).filter_by(sha256=sha256).values(key=key))
            session.execute(update(MarkRow).filter_by(sha256=sha256).values(enrolled=None, gallery=None))
    remove(_folder(mailroom, into) / f"{key}.json")
    conclude_senders(mailroom.reopened(), Actor(person=person), compare_logos=False)


def forget_merges(mailroom: Mailroom, into: str) -> None:
    remove_folder(_folder(mailroom, into))


def _without_merge(entry: Sender, record: Merge) -> Sender:
    before, changes = record.before or Sender(), dict[str, object]()
    for field in LISTS:
        gained = set(getattr(record.after, field)) - set(getattr(before, field))
        changes[field] = tuple(value for value in getattr(entry, field) if value not in gained)
    for field in "department", "number":
        if getattr(entry, field) == getattr(record.after, field):
            changes[field] = getattr(before, field)
    return revised(entry, **changes)


def _hand_over(session: Session, documents: list[str], key: str, to: str) -> None:
    for start in range(0, len(documents), IDS_AT_ONCE):
        some = Document.id.in_(documents[start : start + IDS_AT_ONCE]) & (Document.sender == key)
        session.execute(update(Document).where(some).values(sender=to, journaled=False))


def _folder(mailroom: Mailroom, into: str) -> Place:
    return mailroom.gallery_folder / FOLDER / into
