"""How well search and suggestions do on labelled mail. The tests that guard the figures use this too."""

import csv
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from benchmarks.spotting_pages import labelled
from logospot_ops.deciding.decision import Decision
from logospot_ops.documents.page import Box, Grey
from logospot_ops.mailroom import enrollment
from logospot_ops.mailroom.decisions import settle
from logospot_ops.mailroom.ledger.changes import Actor
from logospot_ops.mailroom.ledger.tables import Document, PageRow
from logospot_ops.mailroom.library.crops import crop_png
from logospot_ops.mailroom.library.hits import Hit, Suggestion
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.library.loading import load
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval.entries import CANDIDATE, SHAPE, on_page
from logospot_ops.senders.sender import Sender
from logospot_ops.spotting.logo_image import decode_logo
from tests.pipeline import decide_all, deliver_all, documents, make_mailroom

FIRST_SUGGESTIONS = 20
COMMON = 5
UNLABELLED = "unlabelled"


class Labels:
    """Of a folder of data, for some of its files. Without logos.csv, a sender has one mark."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self.folder, names = folder, {file.name for file in files}
        self.enrolled = {
            file.name: sender for file, sender in labelled(folder) if sender and file.name in names
        }
        rows = [{"file": name, "sender": sender, "mark": "logo"} for name, sender in self.enrolled.items()]
        if (folder / "logos.csv").exists():
            with (folder / "logos.csv").open(newline="") as file:
                rows = [row | {"file": Path(row["file"]).name} for row in csv.DictReader(file)]
        self.logos = [row for row in rows if row["file"] in names]
        self.sender = {row["file"]: row["sender"] for row in self.logos} | self.enrolled
        self.marks: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for row in self.logos:
            self.marks[row["sender"], row["mark"]].add(row["file"])

    def queries(self) -> list["Query"]:
        """Each gallery crop that has a relevant file."""
        queries = []
        for path in sorted(self.folder.glob("gallery/*/*.png")):
            if relevant := self.marks.get((path.parent.name, path.stem)):
                others = {
                    name for name, sender in self.sender.items() if sender == path.parent.name
                } - relevant
                queries.append(Query(decode_logo(path.read_bytes()).pixels, relevant, others))
        return queries


class Query(NamedTuple):
    logo: Grey
    relevant: set[str]
    same_sender: set[str]
    """The files with another of this sender's marks."""


class Measures(NamedTuple):
    precision: float
    recall: float
    f_measure: float
    average_precision: float


class SuggestionFigures(NamedTuple):
    groups: int
    unlabelled: int
    """Groups whose files mostly have no logo."""
    common_marks: int
    marks_held: int
    least_purity: float
    routed: float
    """The share of the logo pages that go to the right sender once the suggestions are enrolled."""
    wrong: int
    unjudged: int
    """Files without a labelled logo that the crop of such a group routes."""


def filled_mailroom(root: Path, files: Iterable[Path]) -> Mailroom:
    """With an empty gallery, so that all the files wait for review."""
    make_mailroom(root, "logo_alone = true", senders={})
    for file in files:
        shutil.copy(file, root / "inbox")
    route_unread(root)
    update_library(mailroom := Mailroom(root))
    return mailroom


def route_unread(root: Path) -> None:
    """Route by logos, and send to review what would need OCR. That is slow, and no part of these figures."""

    def leave_unread(mailroom: Mailroom, document: Document, actor: Actor) -> None:
        with mailroom.ledger.session() as session:
            settle(session, mailroom, document, actor, Decision("It was not read."))

    decide_all(root, read=leave_unread)
    deliver_all(root)


def measure(hits: Sequence[Hit], relevant: set[str], left_out: Iterable[str] = ()) -> Measures:
    """Of a full ranking, and of its part above the cut-off. Finding nothing has a precision of 0."""
    hits = [hit for hit in hits if hit.name not in left_out]
    sure = [hit.name in relevant for hit in hits if hit.sure]
    precision, recall = sum(sure) / max(len(sure), 1), sum(sure) / len(relevant)
    f_measure = 2 * precision * recall / (precision + recall) if any(sure) else 0
    return Measures(precision, recall, f_measure, float(precisions(hits, relevant).mean()))


def mean(measures: Iterable[Measures]) -> Measures:
    return Measures(*np.mean(list(measures), axis=0).tolist())


def precisions(hits: Sequence[Hit], relevant: set[str]) -> np.ndarray:
    """The precision at each relevant file in turn, and 0 for those that are not ranked."""
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit.name in relevant]
    return np.pad(np.arange(1, len(ranks) + 1) / ranks, (0, len(relevant) - len(ranks)))


def boxes_found(mailroom: Mailroom, labels: Labels) -> tuple[float, float]:
    """The shares of the labelled boxes that a candidate, and that a shape, overlaps by half their union."""
    loaded = load(mailroom)
    with mailroom.ledger.session() as session:
        units = {
            row.document_id: (1 / row.unit_x, 1 / row.unit_y) for row in session.scalars(select(PageRow))
        }
    pages = {
        loaded.names[key]: (entry, units[key[0]])
        for key, entry in zip(loaded.keys, loaded.library.entries, strict=True)
    }
    found = []
    for row in (row for row in labels.logos if row["x"]):
        entry, unit = pages[row["file"]]
        box = Box(*(int(row[field]) for field in Box._fields)).scaled(*unit)
        stored = np.frombuffer(entry.candidates, CANDIDATE), np.frombuffer(entry.shapes, SHAPE)
        found.append([any(_overlap(box, on_page(other)) >= 0.5 for other in kind["box"]) for kind in stored])
    return tuple(np.mean(found, axis=0).tolist())


def enroll_suggestions(
    mailroom: Mailroom, suggestions: Sequence[Suggestion], labels: Labels
) -> SuggestionFigures:
    """Enroll each of the first under its files' commonest sender, and route the mail again."""
    groups = [[hit.name for hit in group.documents] for group in suggestions[:FIRST_SUGGESTIONS]]
    senders = [Counter(map(labels.sender.get, names)).most_common(1)[0] for names in groups]
    for suggestion, (sender, _) in zip(suggestions, senders, strict=False):
        key = sender or UNLABELLED
        enrollment.save_sender(mailroom, key, Sender(department="accounts"), "benchmark")
        enrollment.add_logo(mailroom, key, crop_png(mailroom, suggestion.logo), "benchmark")
    route_unread(Path(mailroom.location))
    routed = {
        document.name: document.sender for document in documents(mailroom) if document.outcome == "routed"
    }
    common = [
        files for (sender, _), files in labels.marks.items() if len(files) >= COMMON and sender != "other"
    ]
    return SuggestionFigures(
        groups=len(groups),
        unlabelled=sum(sender is None for sender, _ in senders),
        common_marks=len(common),
        marks_held=sum(
            any(2 * len(files.intersection(names)) > len(names) for names in groups) for files in common
        ),
        least_purity=min(count / len(names) for (_, count), names in zip(senders, groups, strict=True)),
        routed=sum(routed.get(name) == sender for name, sender in labels.enrolled.items())
        / len(labels.enrolled),
        wrong=sum(sender != labels.sender.get(name, UNLABELLED) for name, sender in routed.items()),
        unjudged=sum(sender == UNLABELLED and name not in labels.sender for name, sender in routed.items()),
    )


def _overlap(one: Box, other: Box) -> float:
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    shared = max(across, 0) * max(down, 0)
    return shared / (one.width * one.height + other.width * other.height - shared)
