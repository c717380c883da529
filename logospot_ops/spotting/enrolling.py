"""Will a crop serve as a logo? Asked before it enters the gallery."""

from dataclasses import dataclass
from typing import NamedTuple

from logospot_ops.spotting.gallery import Gallery
from logospot_ops.spotting.logo_image import decode_logo
from logospot_ops.spotting.methods import make_spotter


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
    spotter = make_spotter(gallery)
    matches = spotter.spot(decode_logo(data).pixels)
    others = [m for m in matches if m.sender != sender and m.score >= spotter.threshold]
    return LogoCheck(False, tuple(Collision(m.sender, m.score) for m in others))
