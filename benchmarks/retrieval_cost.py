"""What the library, a search and suggestions cost, in processor time.

The large libraries repeat the pages of a sample of tobacco/mail, so common logos have hundreds of hits.
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from sqlalchemy import insert, select

from benchmarks.retrieval_figures import Labels
from benchmarks.spotting_pages import data_folder
from logospot_ops.documents.decoder import stop_decoder
from logospot_ops.mailroom.ledger.tables import Document, PageRow
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.library.loading import load
from logospot_ops.mailroom.library.search import search
from logospot_ops.mailroom.library.suggest import CACHE_FILE, suggest
from logospot_ops.mailroom.library.tables import LibraryRow
from logospot_ops.mailroom.mailroom import Mailroom
from tests.pipeline import documents, make_mailroom, route

SAMPLE = 400
SAMPLE_WITH_OCR = 30


def main() -> None:
    tobacco = data_folder() / "tobacco"
    files = sorted((tobacco / "mail").iterdir())[::2][:SAMPLE]
    with tempfile.TemporaryDirectory() as folder:
        keep(Path(folder, "warm-up"), files[:2], tobacco / "gallery")
        _, routing, keeping = keep(
            Path(folder, "enrolled"), files[:: SAMPLE // SAMPLE_WITH_OCR], tobacco / "gallery"
        )
        report_keeping("the tobacco gallery", routing, keeping)
        mailroom, routing, keeping = keep(Path(folder, "empty"), files)
        report_keeping("an empty gallery, so no spotting and no OCR", routing, keeping)

        originals, small = documents(mailroom), time_suggestions(mailroom, SAMPLE)
        repeat(mailroom, originals, range(1, 10))
        print(
            f"Ten times the queue costs {time_suggestions(mailroom, 10 * SAMPLE) / small:.1f} times as much"
        )
        repeat(mailroom, originals[:10], range(10, 11))
        print(f"After 10 more documents: {seconds(lambda: suggest(mailroom)):.2f} s")
        print(f"With nothing new: {seconds(lambda: suggest(mailroom)):.2f} s")

        repeat(mailroom, originals, range(11, 26))
        print(f"Loading what is new: {seconds(lambda: load(mailroom)):.2f} s")
        pages = len(load(mailroom).keys)
        size = (mailroom.local_state / "ledger.sqlite").stat().st_size
        print(f"The ledger with its library: {size / pages / 1000:.0f} kB a page")
        queries = Labels(tobacco, files).queries()
        times = [seconds(lambda query=query: search(mailroom, query.logo)) for query in queries]
        most = max(25 * len(query.relevant) for query in queries)
        print(
            f"A query over {pages} pages: median {median(times):.2f} s, slowest {max(times):.2f} s (up to {most} hits)"
        )


def seconds(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    work()
    stop_decoder()
    return sum(os.times()[:4]) - before


def keep(root: Path, files: list[Path], gallery: Path | None = None) -> tuple[Mailroom, float, float]:
    """The mailroom, and the seconds a page that routing and then the library took."""
    make_mailroom(root, senders={})
    if gallery:
        shutil.copytree(gallery, root / "gallery", dirs_exist_ok=True, copy_function=shutil.copyfile)
    for file in files:
        shutil.copy(file, root / "inbox")
    mailroom = Mailroom(root)
    assert mailroom.spotter  # Its index is built once, and is no part of a page's time.
    return (
        mailroom,
        seconds(lambda: route(mailroom)) / len(files),
        seconds(lambda: update_library(mailroom)) / len(files),
    )


def report_keeping(gallery: str, routing: float, keeping: float) -> None:
    print(
        f"With {gallery}: {1000 * routing:.0f} ms a page, and {1000 * keeping:.0f} ms or {keeping / routing:.0%} more for the library"
    )


def time_suggestions(mailroom: Mailroom, queue: int) -> float:
    (mailroom.cache / CACHE_FILE).unlink(missing_ok=True)
    taken = seconds(lambda: suggest(mailroom))
    print(f"Suggestions for {queue} documents: {taken:.1f} s")
    return taken


def repeat(mailroom: Mailroom, originals: list[Document], copies: range) -> None:
    ids = [document.id for document in originals]
    with mailroom.ledger.session() as session:
        for key in Document.id, PageRow.document_id, LibraryRow.document_id:
            table = key.class_.__table__
            for copy in copies:
                columns = [column + f"-{copy}" if column.name == key.key else column for column in table.c]
                session.execute(
                    insert(table).from_select(list(table.c), select(*columns).where(key.in_(ids)))
                )
    for id_ in ids:
        home = mailroom.pages.image_path(id_, 1).parent
        for copy in copies:
            home.with_name(f"{id_}-{copy}").symlink_to(home)


if __name__ == "__main__":
    main()
