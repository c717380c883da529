"""How well and how cheaply `logospot explain` decides: python -m benchmarks.deciding [PART...]

Exits with 1 if a target is missed.
"""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

from stdnum import iban
from stdnum.iso7064 import mod_11_10

from benchmarks.spotting import ocr, scanned_pdfs, seconds_a_page
from benchmarks.spotting_pages import data_folder
from logospot_ops.deciding.explain import Explainer
from logospot_ops.deciding.matter import PagesMatter
from logospot_ops.demo import letters
from logospot_ops.documents.text.reader import TextReader
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.senders.editing import as_toml, folder_name
from logospot_ops.senders.sender import Sender

Targets = Iterator[tuple[str, bool]]
DEPARTMENTS = ("accounts", "legal", "research")
LEAST_RIGHT = {"text": 14, "logos": 231, "modern": 46}
SCANS, BATCH = 24, 50


def mailroom_with(folder: Path, gallery: Path, suppliers: list[dict[str, str]]) -> Path:
    shutil.copytree(gallery, folder / "gallery", copy_function=shutil.copyfile)
    (folder / "mailroom.toml").write_text(f"departments = {list(DEPARTMENTS)}")
    for row in suppliers:
        lists = {"phrases": "name", "vat_ids": "vat_id", "ibans": "iban", "emails": "email"}
        details = {key: [row[column]] for key, column in lists.items()}
        home = folder / "gallery" / folder_name(row["name"])
        home.mkdir(exist_ok=True)
        sender = Sender(name=row["name"], department=row["department"], **details)
        (home / "sender.toml").write_text(as_toml(sender))
    return folder


def explainer_of(folder: Path) -> Explainer:
    room = Mailroom(folder)
    return Explainer(room.settings, room.registry, room.spotter)


def rows_of(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))


def accuracy(name: str, truth: str, folder: Path) -> Targets:
    file = data_folder() / truth
    # Some of tobacco's logo-free pages do come from an enrolled sender, and truth.csv does not say which.
    rows = [row for row in rows_of(file) if row["sender"] or name != "logos"]
    explainer = explainer_of(mailroom_with(folder, file.parent / "gallery", []))
    counts: Counter[str] = Counter()
    for row in rows:
        found = explainer.explain(str(file.parent / row["file"]))
        if (found.sender or "") != row["sender"]:
            counts["wrong" if found.sender else "missed"] += 1
            print(f"  {row['file']} ({row['sender'] or 'no sender'}): {found.reason}")
        else:
            counts[f"right by {found.by}" if found.sender else "rightly no sender"] += 1
    right = counts["right by logo"] + counts["right by text"]
    account = ", ".join(f"{count} {what}" for what, count in counts.most_common())
    least = LEAST_RIGHT[name]
    yield f"{name}: {account} (at least {least} right, none wrong)", right >= least and not counts["wrong"]


def suppliers(folder: Path) -> Targets:
    cases = data_folder() / "cases"
    explainer = explainer_of(mailroom_with(folder, cases / "gallery", rows_of(cases / "suppliers.csv")))
    for row in rows_of(cases / "expected.csv"):
        if row["group"] == "suppliers":
            found = explainer.explain(str(cases / row["file"]))
            end = found.department or found.outcome
            yield f"{row['trait']}: {end}. {found.reason}", end == row["expect"]


def scans(folder: Path) -> Targets:
    tobacco = data_folder() / "tobacco"
    explainer = explainer_of(mailroom_with(folder, tobacco / "gallery", []))
    for what, truth in ("with no enrolled logo", "truth.csv"), ("that name a sender", "text-truth.csv"):
        rows = [row for row in rows_of(tobacco / truth) if truth != "truth.csv" or not row["sender"]]
        pdfs = scanned_pdfs([tobacco / row["file"] for row in rows], folder, SCANS)
        ours, plain = in_turns([lambda pdf: explainer.explain(str(pdf)), ocr], pdfs, SCANS // 2)
        ratio, most = ours / plain, 0.3 if truth == "truth.csv" else 0.4
        yield f"Scans {what} cost {ratio:.2f} of 300 dpi and Tesseract (at most {most})", ratio <= most


def known_scans(folder: Path) -> Targets:
    tobacco = data_folder() / "tobacco"
    reading = explainer_of(mailroom_with(folder, tobacco / "gallery", []))
    alone = replace(reading, settings=reading.settings.model_copy(update={"logo_alone": True}))
    rows = [row for row in rows_of(tobacco / "truth.csv") if row["sender"]]
    pdfs = scanned_pdfs([tobacco / row["file"] for row in rows], folder, SCANS)
    works = [lambda pdf: reading.explain(str(pdf)), lambda pdf: alone.explain(str(pdf)), ocr]
    ours, spotting, plain = in_turns(works, pdfs, SCANS // 2)
    costs = (
        f"{ours / plain:.2f} of 300 dpi and Tesseract (at most 0.2; {spotting / plain:.2f} with logo_alone)"
    )
    yield f"Scans with an enrolled logo cost {costs}", ours <= 0.2 * plain


def invoices(folder: Path) -> Targets:
    (folder / "none").mkdir()
    explainer = explainer_of(mailroom_with(folder, folder / "none", []))
    home = data_folder() / "companies/machine-builder"
    rows = [row for row in rows_of(home / "truth.csv") if row["total"] and row["file"].endswith(".pdf")]
    scans, digital = (
        [home / row["file"] for row in rows if bool(row["scanned"]) is kind] for kind in (True, False)
    )

    def without_values(pdf: Path) -> None:
        with mock.patch.object(PagesMatter, "invoice", return_value=None):
            explainer.explain(str(pdf))

    ours, plain = in_turns([lambda pdf: explainer.explain(str(pdf)), ocr], scans, SCANS // 2)
    yield f"Scanned invoices with their values cost {ours / plain:.2f} of 300 dpi and Tesseract", ours < plain
    for (
        pdf
    ) in digital:  # Neither side is to pay for a language's first use, or to find a page still analysed.
        explainer.explain(str(pdf))
    ours, bare = in_turns(
        [lambda pdf: explainer.explain(str(pdf)), without_values], digital * 4, len(digital) * 2
    )
    yield f"Values add {ours / bare - 1:.0%} to a born-digital invoice (at most 10%)", ours <= 1.1 * bare


def digital(folder: Path) -> Targets:
    file = folder / "long.pdf"
    file.write_bytes(letters.joined(*[letters.letter()] * 20))

    def read(pdf: Path) -> None:
        reader = TextReader(pdf)
        assert not any(reader.whole(number).ocr for number in range(1, 21))

    def render(pdf: Path) -> None:
        subprocess.run(["pdftoppm", "-gray", "-r", "200", pdf], capture_output=True, check=True)

    ours, rendering = in_turns([read, render], [file] * 6, 3)
    yield f"The text of 20 digital pages costs {ours / rendering:.2f} of drawing them", ours < rendering / 2


def many_senders(folder: Path) -> Targets:
    """As a task does it: open the mailroom, and decide on a batch. Digital letters are the cheapest mail."""
    listed = invented_suppliers(10_000)
    gallery = data_folder() / "cases" / "gallery"
    rooms = [mailroom_with(folder / str(count), gallery, listed[:count]) for count in (20, len(listed))]
    files = [folder / f"{number}.pdf" for number in range(BATCH)]
    for number, file in enumerate(files):
        row = listed[number % 20]
        name = row["name"] if number % 2 else "Jones Plumbing"
        file.write_bytes(letters.letter(letterhead=[name, "4 Mill Road"]))

    def task(room: Path) -> None:
        explainer = explainer_of(room)
        assert sum(bool(explainer.explain(str(file)).sender) for file in files) == BATCH // 2

    time.sleep(3)  # Files that have only just been written are not cached.
    first = [seconds_a_page(explainer_of, [room]) for room in rooms]
    few, many = in_turns([lambda _, room=room: task(room) for room in rooms], [folder] * 2, 1)
    print(f"  The first task after an import spends {first[1] - first[0]:.1f} s more on the registry.")
    yield f"10,000 senders cost {many / few:.2f} times what 20 do (at most 1.2)", many / few <= 1.2


def invented_suppliers(count: int) -> list[dict[str, str]]:
    chance, rows = random.Random(0), {}
    syllables = [start + end for start in "bdfghklmnprstvw" for end in ("a", "el", "in", "or", "us", "en")]
    trades = ["Tools", "Stahl", "Logistics", "Elektro", "Office Supplies", "Bau", "Consulting", "Foods"]
    while len(rows) < count:
        word = "".join(chance.choices(syllables, k=3))
        name = f"{word.title()} {chance.choice(trades)} {chance.choice(['GmbH', 'Ltd', 'AG', 'SARL'])}"
        vat, account = str(chance.randrange(10**7, 10**8)), str(chance.randrange(10**17, 10**18))
        rows[word] = {
            "name": name,
            "department": chance.choice(DEPARTMENTS),
            "vat_id": f"DE{vat}{mod_11_10.calc_check_digit(vat)}",
            "iban": f"DE{iban.calc_check_digits(f'DE00{account}')}{account}",
            "email": f"{word}.example",
        }
    return list(rows.values())


def in_turns(works: list[Callable[[Path], object]], files: list[Path], at_once: int) -> list[float]:
    """Processor time of each. Taking turns shares out the changes in the machine's load."""
    rounds = [files[start : start + at_once] for start in range(0, len(files), at_once)]
    return [
        sum(each) for each in zip(*([seconds_a_page(w, some) for w in works] for some in rounds), strict=True)
    ]


PARTS: dict[str, Callable[[Path], Targets]] = {
    "text": partial(accuracy, "text", "tobacco/text-truth.csv"),
    "logos": partial(accuracy, "logos", "tobacco/truth.csv"),
    "modern": partial(accuracy, "modern", "modern/truth.csv"),
    "suppliers": suppliers,
    "scans": scans,
    "known": known_scans,
    "invoices": invoices,
    "digital": digital,
    "senders": many_senders,
}

if __name__ == "__main__":
    missed = 0
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            for target, met in PARTS[part](Path(scratch)):
                print("met   " if met else "MISSED", target, flush=True)
                missed += not met
    sys.exit(bool(missed))
