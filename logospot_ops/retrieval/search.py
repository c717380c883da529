"""Rank a library's documents by a logo."""

from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval.descriptors import COLUMNS, describe
from logospot_ops.retrieval.entries import Library
from logospot_ops.retrieval.miniature import ZOOM
from logospot_ops.retrieval.variants import Variant

CUT_OFF = 0.98


class Find(NamedTuple):
    page: int
    box: Box
    score: float
    sure: bool


def rank(library: Library, logo: Grey, variant: Variant) -> list[Find]:
    columns = COLUMNS.get(variant, COLUMNS[Variant.HOG])
    query, best = describe(logo)[columns], {}
    for page, entry in enumerate(library.entries):
        for box, features in entry.candidates:
            seen = features[columns].astype(np.float32)
            score = float(seen @ query / np.linalg.norm(seen) / np.linalg.norm(query))
            find = Find(page, Box(*box.tolist()).scaled(ZOOM, ZOOM), score, score >= CUT_OFF)
            document = library.documents[page]
            best[document] = max(best.get(document, find), find, key=lambda find: find.score)
    return sorted(best.values(), key=lambda find: -find.score)
