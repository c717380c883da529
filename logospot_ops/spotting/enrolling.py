"""Will a crop serve as a logo? Asked before it enters the gallery."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default.forms import forms_of
from logospot_ops.spotting.default.plainness import is_plain
from logospot_ops.spotting.default.pose import Floats
from logospot_ops.spotting.default.shapes import describe_whole
from logospot_ops.spotting.default.spotter import DefaultSpotter
from logospot_ops.spotting.gallery import Gallery, Logo
from logospot_ops.spotting.logo_image import decode_enrolled, decode_logo
from logospot_ops.spotting.match import VARIANT
from logospot_ops.spotting.query import LogoQuery
from logospot_ops.spotting.verdict import NEAR_TIE, judge

MOST_COMPARED = 20
MISSED = (
    "The logo is not found even on its own page. Draw the box around all of it, a name close beside it "
    "included, and leave out other print."
)


class Collision(NamedTuple):
    sender: str
    score: float


@dataclass(frozen=True)
class LogoCheck:
    plain: bool
    """Too plain to decide alone: it will give guesses, and never a route."""
    collisions: tuple[Collision, ...]
    """The other senders whose logos it could be taken for, closest first."""
    missed: bool = False
    """The spotter does not find it even on the page that it was cut from."""


def check_logo(gallery: Gallery, sender: str, data: bytes, page: Grey | None = None) -> LogoCheck:
    """`page` is what `data` was cut from. Raises UnreadableDocument if that is no image, or is blank."""
    new = LogoQuery(decode_logo(data).pixels)
    scores: dict[str, float] = {}
    for logo in _most_alike(new.forms, [logo for logo in gallery.logos if logo.sender != sender]):
        other = LogoQuery(decode_enrolled(logo).pixels)
        score = _score(new, other.forms)
        if score >= VARIANT:  # Either may be the one that is looked for.
            score = max(score, _score(other, new.forms))
        scores[logo.sender] = max(score, scores.get(logo.sender, 0))
    close = [Collision(*pair) for pair in scores.items() if pair[1] >= NEAR_TIE * new.threshold]
    plain = all(map(is_plain, new.forms))
    missed = page is not None and not plain and not finder_of(Logo(sender, "", data))(page)
    return LogoCheck(plain, tuple(sorted(close, key=lambda found: -found.score)), missed)


def finder_of(logo: Logo) -> Callable[[Grey], bool]:
    """Make a test of whether the logo, once enrolled, would count on a page."""
    gallery = Gallery((logo,))
    spotter = DefaultSpotter(gallery)
    return lambda page: bool(judge(spotter.spot(page), gallery, spotter.threshold).counted)


def _most_alike(forms: list[Grey], logos: list[Logo]) -> list[Logo]:
    """By their thumbnails, whichever way up, and in the negative too."""
    if len(logos) <= MOST_COMPARED:
        return logos
    turns = np.array([describe_whole(np.rot90(form, quarter)) for form in forms for quarter in range(4)])

    def likeness(logo: Logo) -> float:
        other = _thumbnails(logo)
        return float((np.abs(turns[:, 1:] @ other[:, 1:].T) - (turns[:, :1] - other[:, 0]) ** 2).max())

    return heapq.nlargest(MOST_COMPARED, logos, key=likeness)


@lru_cache(4096)
def _thumbnails(logo: Logo) -> Floats:
    return np.array([describe_whole(form) for form in forms_of(decode_enrolled(logo).pixels)])


def _score(query: LogoQuery, forms: list[Grey]) -> float:
    matches = (query.verify(np.pad(form, 24, constant_values=255)) for form in forms)
    return max((match.score for match in matches if match), default=0)
