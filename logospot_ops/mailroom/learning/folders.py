"""Learn from old mail that lies in a folder for each department. Nothing is moved, archived or delivered."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import NoReturn

from sqlalchemy import func, select

from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.containers.unpacking import unpack
from logospot_ops.documents.sandbox.temporary import temporary_file
from logospot_ops.errors import SetupError, UnreadableDocument
from logospot_ops.learning.letters import How
from logospot_ops.learning.study import Study
from logospot_ops.mailroom.intake.inbox import is_clutter
from logospot_ops.mailroom.learning.concluding import conclude_senders, trial
from logospot_ops.mailroom.learning.keeping import Letters, Student
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import Document, FilingRow, LetterRow, now
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.archive import sha256_of
from logospot_ops.mailroom.storage.names import readable
from logospot_ops.spotting.jobs import map_files


@dataclass
class Findings:
    """Of one file, or of all."""

    letters: list[tuple[str, str, Study | None]] = field(default_factory=list)
    """Each letter's SHA-256 and name. One that was studied before has no study."""
    problems: list[str] = field(default_factory=list)


@dataclass
class Account:
    letters: int = 0
    new: int = 0
    routed_by_us: int = 0
    """They lie where Logospot put them, which teaches it nothing."""
    trial: dict[str, int] = field(default_factory=dict)
    """How many filed letters it would have got right, wrong and left, each judged without itself."""
    problems: list[str] = field(default_factory=list)


def filed_in(mailroom: Mailroom, folder: Path) -> tuple[dict[str, str], list[str]]:
    """Each file's department, by its path, and the folders that are no department's."""
    if not folder.is_dir():
        raise SetupError(f"{folder} is not a folder.")
    files, others = dict[str, str](), []
    for home in sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")):
        if department := mailroom.settings.department_called(home.name):
            files |= dict.fromkeys(map(str, sorted(_mail_in(home))), department)
        else:
            others.append(home.name)
    if not files:
        departments = ", ".join(mailroom.settings.departments)
        raise SetupError(f"{folder} has no mail in a folder named after a department ({departments}).")
    return files, others


def learn_from_files(
    mailroom: Mailroom,
    files: dict[str, str],
    actor: Actor,
    jobs: int = 1,
    progress: Callable[[Iterator[Findings]], Iterable[Findings]] = iter,
) -> Account:
    """Each letter is kept once it is read. Where they lay counts only once all are, since half a sender's
    letters may agree where the whole do not."""
    with mailroom.ledger.session() as session:
        kinds = {row.sha256: row.kind for row in session.execute(select(LetterRow.sha256, LetterRow.kind))}
    studied, with_kinds = set(kinds), {sha256 for sha256, kind in kinds.items() if kind}
    reader, letters, account = _Reader(mailroom, with_kinds), Letters(mailroom.ledger), Account()
    departments: defaultdict[str, set[str]] = defaultdict(set)
    for findings, department in zip(
        progress(map_files(reader.read, list(files), jobs)), files.values(), strict=True
    ):
        account.problems += findings.problems
        for sha256, name, found in findings.letters:
            departments[sha256].add(department)
            if found and sha256 not in studied:
                letters.add(sha256, name, found)
                studied.add(sha256)
                account.new += 1
            elif found and found.kind and sha256 in kinds:
                letters.add_kind(sha256, found)
    account.letters = len(departments)
    account.routed_by_us = _record(mailroom, departments, actor)
    conclude_senders(mailroom, actor)
    account.trial = trial(mailroom)
    return account


class _Reader:
    """It may work in another process, so it leaves the ledger alone."""

    def __init__(self, mailroom: Mailroom, studied: set[str]) -> None:
        self._settings, self._studied, self._student = mailroom.settings, studied, Student(mailroom)

    def read(self, file: str) -> Findings:
        findings = Findings()
        try:
            self._read(Path(file), Path(file).name, readable(file), findings)
            Path(file).stat()  # One that vanished amid reading only seems damaged.
        except (FileNotFoundError, PermissionError) as error:
            _refuse(error)
        return findings

    def _read(
        self, path: Path, name: str, whereabouts: str, findings: Findings, message: Message | None = None
    ) -> None:
        try:
            with path.open("rb") as file:
                sha256 = sha256_of(file)
            if sha256 in self._studied:
                findings.letters.append((sha256, name, None))
            elif parts := list(unpack(path, self._settings.limits)):
                for part in parts:
                    with temporary_file() as copy:
                        copy.write_bytes(part.data)
                        self._read(copy, part.name, f"{whereabouts} ({part.name})", findings, part.message)
            else:
                findings.letters.append((sha256, readable(name), self._student.study(path, message=message)))
        except UnreadableDocument as refusal:
            findings.problems.append(f"{whereabouts}: {refusal}")


def _record(mailroom: Mailroom, departments: dict[str, set[str]], actor: Actor) -> int:
    """Only what the folders have not said before. Returns how many letters lay where Logospot put them."""
    with mailroom.ledger.session() as session:
        routes = select(Document.sha256, Document.destination).where(
            func.coalesce(Document.decided_by, "").not_in([DecidedBy.PERSON, DecidedBy.HAND])
        )
        ours = {sha256 for sha256, place in session.execute(routes) if departments.get(sha256) == {place}}
        said: defaultdict[str, dict[object, set[str | None]]] = defaultdict(dict)
        for row in session.scalars(select(FilingRow).filter_by(how=How.FOLDER).order_by(FilingRow.id)):
            said[row.sha256].setdefault(row.at, set()).add(row.department)
        at = now()
        for sha256, places in departments.items():
            if sha256 not in ours and places != next(reversed(said[sha256].values()), None):
                session.add_all(
                    FilingRow(sha256=sha256, at=at, how=How.FOLDER, department=place, person=actor.person)
                    for place in sorted(places)
                )
    return len(ours)


def _mail_in(home: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(home, onerror=_refuse):
        subfolders[:] = filterfalse(is_clutter, subfolders)
        paths = (Path(folder, name) for name in filterfalse(is_clutter, names))
        yield from (path for path in paths if path.suffix.lower() != ".json" and path.is_file())


def _refuse(error: OSError) -> NoReturn:
    raise SetupError(
        f"{readable(str(error.filename))} cannot be read: {error.strerror}. Nothing was concluded from "
        "only a part of the mail. Mend that and learn again; what was read so far is kept."
    )
