"""What an invoice states. Amounts stay the text that it gives, so that no digit is rounded."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from logospot_ops.documents.invoices.type_codes import NOTHING_OWED
from logospot_ops.documents.page import Box

_NOT_IN_SUMMARY = {"items", "notes", "is_abridged", "is_whole_file"}


@dataclass(frozen=True)
class Spot:
    page: int
    box: list[int]
    """[x, y, width, height], in pixels of the page image."""


@dataclass(frozen=True)
class Party:
    name: str | None = None
    trading_name: str | None = None
    vat_id: str | None = None
    address: str | None = None


@dataclass(frozen=True)
class Item:
    name: str | None = None
    description: str | None = None
    quantity: str | None = None
    price: str | None = None
    amount: str | None = None
    """Without tax."""


@dataclass(frozen=True)
class Invoice:
    syntax: str | None
    """ubl, cii or fatturapa. None for a printed one."""
    source: str = "xml"
    """Or text or scan, if its values were read from what it prints."""
    is_whole_file: bool = True
    """False for one within a PDF, which has pages too."""
    number: str | None = None
    date: str | None = None
    """As 2026-03-31."""
    total: str | None = None
    """With tax."""
    currency: str | None = None
    type_code: str | None = None
    """Such as 380 or TD01."""
    is_credit_note: bool = False
    is_self_billed: bool = False
    """The buyer issued it."""
    amount_due: str | None = None
    """The total less what was paid in advance or is withheld."""
    due_date: str | None = None
    order_number: str | None = None
    buyer_reference: str | None = None
    seller: Party = Party()
    buyer: Party = Party()
    ibans: tuple[str, ...] = ()
    """To be paid into."""
    invoices_in_file: int = 1
    """FatturaPA allows several from one seller. The other values are the first one's."""
    items: tuple[Item, ...] = ()
    notes: tuple[str, ...] = ()
    is_abridged: bool = False
    """Whether it has more items or notes than were kept."""
    boxes: dict[str, Spot] = field(default_factory=dict, hash=False)
    """Where each printed value stands, by its name."""
    corrected: tuple[str, ...] = ()
    """The names of the values that a person has set."""

    @property
    def title(self) -> str:
        name = "credit note" if self.is_credit_note else "invoice"
        title = f"Self-billed {name}" if self.is_self_billed else name.capitalize()
        return NOTHING_OWED.get(self.type_code or "", title)

    @property
    def is_payable(self) -> bool | None:
        """Whether its type is a seller's claim to payment. None if it states no type."""
        if self.is_credit_note or self.is_self_billed or self.type_code in NOTHING_OWED:
            return False
        return True if self.type_code else None

    def summary(self, units: Mapping[int, tuple[float, float]] | None = None) -> dict[str, Any]:
        """As JSON for users' tasks: all but the items and notes, which may be many.

        With each page's `units`, the boxes are in the file's own. See Page.unit.
        """
        values: dict[str, Any] = asdict(self) | {"ibans": list(self.ibans), "corrected": list(self.corrected)}
        values["is_payable"] = self.is_payable
        for spot in values["boxes"].values() if units else ():
            spot["box"] = list(Box(*spot["box"]).scaled(*(units or {})[spot["page"]]))
        return {name: value for name, value in values.items() if name not in _NOT_IN_SUMMARY}
