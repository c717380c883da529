"""What users' tasks learn of a delivery. The .json beside a delivered file holds the same."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict, cast


class Delivery(TypedDict):
    id: str
    """Stable across retries. A corrected document gets a new one."""
    document_id: str
    name: str
    """As received."""
    path: str
    """In the archive, where it stays when the department moves its copy."""
    sha256: str
    received_at: str
    department: str
    """Or review, quarantine or duplicates."""
    sender: str | None
    sender_number: str | None
    """The supplier's number in the ERP."""
    guess: str | None
    kind: str | None
    """Such as invoice or application, or letter for all else. None if it could not be read."""
    personal: bool
    companion: str | None
    """It is twin for an invoice's XML that came with its PDF, terms for standard terms, and else None."""
    decided_by: str | None
    reason: str | None
    evidence: dict[str, Any]
    invoice: dict[str, Any] | None
    """The number, date, total, currency and more of an invoice or credit note. What is unsure is None."""
    message: dict[str, Any] | None
    """The from_address, subject, date and more of the message that it came in, or that it is."""
    original_path: str | None
    """In the archive: the message or portfolio that it came in, less the parts that went elsewhere."""
    erased: NotRequired[bool]
    """True in the recall of a document that was erased. Delete your own copies too."""


def stored_delivery(details: dict[str, Any], present_address: Callable[[str], str]) -> Delivery:
    """Complete a stored delivery. The first release kept fewer keys, and the archive may have moved."""
    paths = {key: details[key] and present_address(details[key]) for key in ("path", "original_path")}
    later = dict.fromkeys(["sender_number", "invoice", "message", "kind", "companion"]) | {"personal": False}
    return cast(Delivery, later | details | paths)
