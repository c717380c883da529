from functools import cache
from io import BytesIO

import numpy as np
import pytest

from logospot_ops.demo import logos
from logospot_ops.demo.letters import letter, rendered
from logospot_ops.errors import UnreadableDocument
from logospot_ops.retrieval.entries import Library, describe_page
from logospot_ops.retrieval.search import rank
from logospot_ops.retrieval.variants import Variant
from logospot_ops.spotting.logo_image import decode_logo


@cache
def page_of(company, **placing):
    return np.asarray(rendered(letter(company and logos.logo(company), **placing), 150)[0])


def query(company):
    logos.logo(company).save(file := BytesIO(), "PNG")
    return decode_logo(file.getvalue()).pixels


def library_of(pages, documents=None):
    entries, packed = zip(*map(describe_page, pages), strict=True)
    documents = documents or [str(place) for place in range(len(pages))]
    return Library(entries, documents, lambda some: {page: packed[page] for page in some}, pages.__getitem__)


def ink_box(page):
    rows, columns = np.nonzero(page[:300] < 200)
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def on_a_dark_band(page):
    return np.vstack([255 - page[:300] // 8 * 7, page[300:]])


def on_a_rule(page):
    _, y, _, height = ink_box(page)
    ruled = page.copy()
    ruled[y + height - 1 : y + height + 2, 40:-40] = 0
    return ruled


@pytest.fixture(scope="module")
def others():
    return [page_of(None), page_of("voltessa"), page_of("halvern-bank")]


@pytest.mark.parametrize(
    "page",
    [
        lambda: page_of("brightquay", logo_width=30, logo_at=(150, 270)),
        *(lambda turns=turns: np.rot90(page_of("brightquay"), turns).copy() for turns in (1, 2, 3)),
        lambda: on_a_dark_band(page_of("brightquay")),
        lambda: on_a_rule(page_of("brightquay")),
    ],
    ids=["small and low", "turned left", "upside down", "turned right", "light on dark", "on a rule"],
)
def test_the_logo_is_found_and_no_other(page, others):
    assert [find.page for find in rank(library_of([*others, page()]), query("brightquay"))] == [3]


def test_a_document_is_ranked_once_and_everything_ranks_the_rest(others):
    mine = page_of("brightquay")
    library = library_of([*others, others[0], mine, mine], ["a", "b", "c", "d", "d", "d"])
    best, *rest = finds = rank(library, query("brightquay"), everything=True)
    assert (best.page, best.sure) == (4, True)
    assert best.box == pytest.approx(ink_box(mine), abs=6)
    assert sorted((find.page, find.sure) for find in rest) == [(0, False), (1, False), (2, False)]
    assert [find.score for find in finds] == sorted((find.score for find in finds), reverse=True)


@pytest.mark.parametrize("variant", [Variant.LBP, Variant.HOG, Variant.TEXTURE])
def test_a_plain_variant_ranks_by_cosine_and_cuts_at_98_percent(variant, others):
    emblem = others[2][60:260, 100:250]
    finds = rank(library_of(others), emblem, variant, everything=True)
    assert finds[0].page == 2
    assert finds[0].score > 0.9
    assert rank(library_of(others), emblem, variant) == [find for find in finds if find.score >= 0.98]


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("crop", [np.full((40, 40), 255, np.uint8), np.zeros((0, 40), np.uint8)])
def test_a_blank_query_is_refused(variant, crop, others):
    with pytest.raises(UnreadableDocument, match="blank"):
        rank(library_of(others[:1]), crop, variant)


@pytest.mark.parametrize("variant", Variant)
def test_an_empty_library_has_no_hits(variant):
    assert rank(Library([], [], dict, [].__getitem__), query("voltessa"), variant, everything=True) == []
