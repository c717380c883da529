"""What is decided about a document, and the evidence for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypedDict

from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.page import Box
from logospot_ops.languages.kinds import Kind
from logospot_ops.stacks.piece import Piece


class DecidedBy(StrEnum):
    """What or who chose a document's route."""

    LOGO = "logo"
    TEXT = "text"
    INVOICE = "invoice"
    MESSAGE = "message"
    COMPANION = "companion"
    """It follows another part of its message."""
    PERSON = "person"
    HAND = "hand"
    """Someone took its file out of the review folder."""


Companion = Literal["twin", "terms", "unnamed"]
"""Why a part may follow another: it is its XML, it holds standard terms, or only the From names a sender."""


class StoredClue(TypedDict):
    kind: str
    senders: list[str]
    strength: str
    page: int | None
    account: str


class KindEvidence(TypedDict, total=False):
    by: str | None
    """title, subject, writer, wording, xml or message."""
    page: int
    box: list[int]


class Evidence(TypedDict, total=False):
    """Why, as plain JSON. Phrases are quoted from the settings, never from the document."""

    page: int
    box: list[int]
    """[x, y, width, height] of the logo or phrase, in pixels of the page image."""
    logo: str
    score: float
    threshold: float
    runner_up: str
    runner_up_score: float
    phrase: str
    """The phrase that named the sender."""
    rule: int
    """The rule that chose the department, counted from 1."""
    rule_phrase: str
    rule_page: int
    learned: bool
    """The sender was recognised, or its department chosen, by what was learned."""
    kind: KindEvidence
    first_copy: str
    """The id of the document that it is, or may be, a copy of."""
    likely: str
    """For a letter in review, the department that the filing suggests."""
    clues: list[StoredClue]
    """All that were weighed."""
    pieces: list[Piece]
    """How the file would be cut, if it seems to hold several letters."""


@dataclass(frozen=True)
class Decision:
    reason: str
    """One plain sentence."""
    department: str | None = None
    """None sends the document to review."""
    sender: str | None = None
    guess: str | None = None
    by: DecidedBy | None = None
    evidence: Evidence = field(default_factory=Evidence)
    companion: Companion | None = None
    kind: Kind = Kind.LETTER
    personal: bool = False
    invoice: Invoice | None = None


def in_units(evidence: Evidence, unit_of: Callable[[int], tuple[float, float]]) -> Evidence:
    """Scale the boxes from pixels of the page images to the file's own units. See Page.unit."""

    def scaled(found: Any) -> Any:
        return (
            found | {"box": list(Box(*found["box"]).scaled(*unit_of(found["page"])))}
            if "box" in found
            else found
        )

    return scaled(evidence) | ({"kind": scaled(evidence["kind"])} if "kind" in evidence else {})
