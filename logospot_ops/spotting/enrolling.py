"""Will a crop serve as a logo? Asked before it enters the gallery."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.forms import forms_of
from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.logo_image import decode_enrolled, decode_logo
from logospot_ops.spotting.plainness import is_plain
from logospot_ops.spotting.query import LogoQuery
from logospot_ops.spotting.verdict import NEAR_TIE

WORTH_A_SECOND_LOOK = 0.3


class Collision(NamedTuple):
    sender: str
    score: float


@dataclass(frozen=True)
class LogoCheck:
    plain: bool
    """Too plain to decide alone: it will give guesses, and never a route."""
    collisions: tuple[Collision, ...]
    """The other senders whose logos it could be taken for, closest first."""


def check_logo(gallery: Gallery, sender: str, data: bytes) -> LogoCheck:
    """Raises UnreadableDocument if `data` is not an image, or is blank."""
    new = LogoQuery(decode_logo(data).pixels)
    scores: dict[str, float] = {}
    for logo in gallery.logos:
        if logo.sender != sender:
            pixels = decode_enrolled(logo).pixels
            score = _score(new, forms_of(pixels))
            if score > WORTH_A_SECOND_LOOK:  # An intricate logo forgives more than a bold one.
                score = max(score, _score(LogoQuery(pixels), new.forms))
            scores[logo.sender] = max(score, scores.get(logo.sender, 0))
    close = [Collision(*pair) for pair in scores.items() if pair[1] >= NEAR_TIE * new.threshold]
    return LogoCheck(all(map(is_plain, new.forms)), tuple(sorted(close, key=lambda found: -found.score)))


def _score(query: LogoQuery, forms: list[Grey]) -> float:
    matches = (query.verify(np.pad(form, 24, constant_values=255)) for form in forms)
    return max((match.score for match in matches if match), default=0)
