"""Guards the figures of docs/search.md, on the files with a logo and some of the rest."""

import pytest

from benchmarks import retrieval_figures as figures
from logospot_ops.mailroom.library.search import search
from logospot_ops.mailroom.library.suggest import suggest

pytestmark = pytest.mark.full


def with_some_strangers(folder, one_in):
    files = sorted((folder / "mail").iterdir())
    with_logos = figures.Labels(folder, files).sender
    return [file for place, file in enumerate(files) if file.name in with_logos or place % one_in == 0]


def searched(mailroom, labels):
    return figures.mean(
        figures.measure(search(mailroom, query.logo, everything=True), query.relevant, query.same_sender)
        for query in labels.queries()
    )


def test_on_scans(data, tmp_path):
    files = with_some_strangers(data / "tobacco", one_in=8)
    labels, mailroom = figures.Labels(data / "tobacco", files), figures.filled_mailroom(tmp_path, files)

    found = searched(mailroom, labels)
    assert found.average_precision >= 0.97
    assert found.precision >= 0.98
    assert found.recall >= 0.93
    assert figures.boxes_found(mailroom, labels)[0] >= 0.75
    assert (tmp_path / ".logospot/ledger.sqlite").stat().st_size < 100_000 * len(files)

    suggested = figures.enroll_suggestions(mailroom, suggest(mailroom), labels)
    assert suggested.marks_held >= 9
    assert suggested.unlabelled <= 2
    assert suggested.least_purity >= 0.95
    assert suggested.routed >= 0.85
    assert suggested.wrong == 0


def test_on_modern_pdfs(data, tmp_path):
    files = with_some_strangers(data / "modern", one_in=4)
    labels, mailroom = figures.Labels(data / "modern", files), figures.filled_mailroom(tmp_path, files)
    assert searched(mailroom, labels).average_precision >= 0.95
    suggested = figures.enroll_suggestions(mailroom, suggest(mailroom), labels)
    assert suggested.groups >= 9
    assert suggested.least_purity == 1
    assert suggested.wrong == 0
