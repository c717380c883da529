"""Before a sender or a logo is saved, show which waiting letters it would route."""

import hashlib
from typing import TYPE_CHECKING

from logospot_ops.destinations import REVIEW
from logospot_ops.mailroom import enrollment
from logospot_ops.senders.sender import Sender
from logospot_ops.web.visit import HEAVY_WORK, Visit

if TYPE_CHECKING:
    from logospot_ops.mailroom.preview import Preview


def digest_of(*facts: object, logo: bytes = b"") -> str:
    """Stands for the change that a clerk has confirmed. Any other change is checked anew."""
    return hashlib.sha256(repr(facts).encode() + logo).hexdigest()


def preview_for(visit: Visit, key: str, details: Sender, logo: bytes | None = None) -> "Preview":
    from logospot_ops.mailroom.preview import Preview, preview  # Loads OpenCV.

    enrollment.check_sender(visit.unscoped, key, details)
    if REVIEW not in visit.grants:
        return Preview([], 0)
    with HEAVY_WORK:
        return preview(visit.unscoped, key, details, logo)
