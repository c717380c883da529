"""Tell a heading or stamp from a wordmark. To the eye they are alike, so this reads them."""

import logging
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from logospot_ops.analysis.ink import dark_on_light
from logospot_ops.documents.page import Box, Grey
from logospot_ops.documents.text.ocr import Ocr
from logospot_ops.errors import LogospotError
from logospot_ops.languages.folding import fold
from logospot_ops.languages.vocabulary import every_language
from logospot_ops.mailroom.settings import Settings
from logospot_ops.retrieval.segmentation import binarize
from logospot_ops.spotting.default.forms import forms_of
from logospot_ops.spotting.default.plainness import unframed

log = logging.getLogger(__name__)

ROW, GAP = 96, 48


def are_headings(crops: Sequence[Grey], settings: Settings) -> list[bool]:
    """Whether each says little but stock words such as "Invoice" or "Received". One sheet holds them all."""
    if not crops:
        return []
    fitted = [_fitted(_unframed(dark_on_light(crop))) for crop in crops]
    sheet = np.full((len(crops) * (ROW + GAP), max(crop.shape[1] for crop in fitted) + GAP), 255, np.uint8)
    for row, crop in enumerate(fitted):
        Box(GAP // 2, GAP // 2 + row * (ROW + GAP), *crop.shape[::-1]).crop(sheet)[:] = crop
    try:
        lines = Ocr(settings.languages, settings.limits).read(sheet)
    except LogospotError as error:
        log.warning("Headings may be among the suggestions. %s", error)
        return [False] * len(crops)
    words = [""] * len(crops)
    for line in lines:
        words[(line.box.y + line.box.height // 2) // (ROW + GAP)] += f" {fold(line.text)}"
    rests = (
        every_language().without(said, "titles", "stock", "stamps", "cover", "cover_words") for said in words
    )
    return [_letters(rest) < 0.4 * _letters(said) for rest, said in zip(rests, words, strict=True)]


def _unframed(crop: Grey) -> Grey:
    """A frame hides a word from the finder of lines."""
    forms = forms_of(crop)
    return held if forms and (held := unframed(forms[0])) is not forms[0] else crop


def _fitted(crop: Grey) -> Grey:
    """Level, as stamps seldom are, and no higher than a row."""
    _, (width, height), angle = cv2.minAreaRect(cv2.findNonZero(binarize(crop)))
    image = Image.fromarray(crop)
    if max(width, height) > 2 * min(width, height):
        image = image.rotate((angle + 45) % 90 - 45, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    image.thumbnail((image.width, ROW))
    return np.asarray(image)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
