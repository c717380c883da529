"""Real mail as a stream through a mailroom, which keeps confirmed variants as further logos.

Name tobacco or stations as an argument to run only that. The stations' pages are scanned and thresholded.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import spotting_pages as pages
from benchmarks.retrieval_figures import Labels
from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.mailroom.ledger.tables import Document, Outcome
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.review import send_to
from logospot_ops.senders.learned import is_learned
from tests.pipeline import documents, make_mailroom, route

ROUNDS = 20
Letter = tuple[Path, str | None]


def tobacco(folder: Path) -> list[Letter]:
    """The scans with any logo. Some of those without one are from an enrolled sender, but not labelled so."""
    data = pages.data_folder() / "tobacco"
    senders = Labels(data, (data / "mail").iterdir()).sender
    keys = {home.name for home in (data / "gallery").iterdir()}
    return [(data / "mail" / name, key if key in keys else None) for name, key in sorted(senders.items())]


def stations(folder: Path) -> list[Letter]:
    """All the files with a logo, and a third of the strangers'."""
    labels = enumerate(pages.labelled(pages.data_folder() / "stations"))
    some = (label for number, label in labels if label[1] or number % 3 == 1)
    return [(pages.scan(file, "thresholded", folder), sender) for file, sender in some]


def stream(letters: list[Letter], root: Path) -> list[tuple[Document, str | None]]:
    """Each document as its run decided it, with its true sender. A clerk then confirms the right guesses."""
    decided = []
    for number in range(ROUNDS):
        senders = {file.name: sender for file, sender in letters[number::ROUNDS]}
        for file, _ in letters[number::ROUNDS]:
            shutil.copyfile(file, root / "inbox" / file.name)
        route(root)
        mailroom = Mailroom(root)
        for document in (each for each in documents(mailroom) if each.name in senders):
            decided.append((document, sender := senders[document.name]))
            if sender and document.outcome == Outcome.REVIEW and document.guess == sender:
                department = mailroom.registry.department_of(sender) or ""
                send_to(mailroom, document.id, document.revision, department, "clerk", sender)
    route(root)
    return decided


def result_of(document: Document, sender: str | None) -> str:
    if document.outcome != Outcome.ROUTED:
        return "in review"
    if document.sender != sender:
        return "wrong"
    if document.decided_by != DecidedBy.LOGO:
        return "right with the text"
    return f"right by {'a learned' if is_learned((document.evidence or {})['logo']) else 'an enrolled'} logo"


def main(name: str, folder: Path) -> None:
    letters = SETS[name](folder)
    random.Random(0).shuffle(letters)
    root = make_mailroom(folder / name, senders={})
    gallery = pages.data_folder() / name / "gallery"
    shutil.copytree(gallery, root / "gallery", copy_function=shutil.copyfile, dirs_exist_ok=True)
    counts = {"held-out senders": Counter[str](), "other senders": Counter(), "strangers": Counter()}
    for document, sender in stream(letters, root):
        group = (
            "strangers" if not sender else f"{'held-out' if pages.is_held_out(sender) else 'other'} senders"
        )
        counts[group][result := result_of(document, sender)] += 1
        if result == "wrong" or (sender and result == "in review"):
            print(f"    {document.name} of {sender}, {result}: {document.reason}")
    for group, results in counts.items():
        print(
            f"{name}, {results.total()} of {group}:", ", ".join(f"{n} {r}" for r, n in results.most_common())
        )
    learned = Mailroom(root).registry.learned.senders.values()
    print(f"{name}: {sum(len(sender.variants) for sender in learned)} variants were kept", flush=True)


SETS = {"tobacco": tobacco, "stations": stations}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or SETS:
        with tempfile.TemporaryDirectory() as scratch:
            main(chosen, Path(scratch))
