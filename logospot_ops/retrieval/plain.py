"""The paper's search: rank candidates by the cosine of their descriptors, and cut at 0.98."""

import cv2
import numpy as np

from logospot_ops.documents.page import Box, Grey
from logospot_ops.retrieval.descriptors import COLUMNS, describe
from logospot_ops.retrieval.entries import CANDIDATE, Find, Library, on_page, stacked
from logospot_ops.retrieval.segmentation import binarize
from logospot_ops.retrieval.variants import Variant

CUT_OFF = 0.98


def rank_by_cosine(library: Library, logo: Grey, variant: Variant) -> list[Find]:
    """Each document's most similar candidate, best first."""
    candidates, pages = stacked((entry.candidates for entry in library.entries), CANDIDATE)
    seen = candidates["features"][:, COLUMNS[variant]].astype(np.float32)
    query = describe(Box(*cv2.boundingRect(binarize(logo))).crop(logo))[COLUMNS[variant]]
    cosines = seen @ query / (np.linalg.norm(seen, axis=1) * np.linalg.norm(query))
    best: dict[str, Find] = {}
    for row in np.argsort(-cosines, kind="stable").tolist():
        page = int(pages[row])
        if library.documents[page] not in best:
            cosine = min(float(cosines[row]), 1.0)
            best[library.documents[page]] = Find(
                page, on_page(candidates["box"][row]), cosine, cosine >= CUT_OFF
            )
    return list(best.values())
