"""Tell whether two invoices are the same one."""

import re
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.languages.names import CompanyName
from logospot_ops.senders.identifiers import national, shape


class Bill(NamedTuple):
    invoice: Invoice
    sender: str | None


class Likeness(NamedTuple):
    is_sure: bool
    """If not, a person must compare them."""
    account: str
    """The start of a sentence, which goes on to say when the first one came."""


def number_key(invoice: Invoice) -> str | None:
    """The number as it is compared: without punctuation, and alike for what OCR confuses."""
    return shape(invoice.number or "") or None


def total_key(invoice: Invoice) -> str | None:
    """The total as it is compared. A credit note's may be printed with or without a minus."""
    try:
        total = Decimal(invoice.total or "")
        return f"{abs(total) if invoice.is_credit_note else total:.2f}"
    except InvalidOperation:
        return None


def likeness(new: Bill, first: Bill) -> Likeness | None:
    """None if they are different invoices, as a credit note and next month's invoice are."""
    one, two, is_same_firm = new.invoice, first.invoice, _is_same_firm(new, first)
    numbers = number_key(one), number_key(two)
    number, total, date = (
        _agree(*pair) for pair in (numbers, map(total_key, (one, two)), (one.date, two.date))
    )
    is_scanned = "scan" in (one.source, two.source)
    if one.title != two.title or is_same_firm is False:
        return None
    if not is_same_firm:
        return Likeness(False, "It has the number and total of") if number and total else None
    if number and total and date is not False and _agree(one.currency, two.currency) is not False:
        is_sure = one.invoices_in_file == 1 and (is_scanned or _runs(one) == _runs(two))
        return Likeness(is_sure, "It has the same sender, number and total as")
    if number:
        difference = "another date" if total else "another total" if total is False else "a total is missing"
        return Likeness(False, f"It has the same sender and number ({difference}) as")
    digits = sorted((re.sub(r"\D", "", each.number or "").lstrip("0") for each in (one, two)), key=len)
    is_misread = is_scanned and Levenshtein.distance(*map(str, numbers)) == 1
    is_near = date and (is_misread or digits[1].endswith(digits[0]))
    is_alike = (total and date is not False) or (total is None and date)
    if is_alike and (number is None or is_near):
        return Likeness(False, "Its number does not tell it from")
    return None


def _runs(invoice: Invoice) -> list[str]:
    """Its number's runs of letters and of digits, which tell 26/1-11 from 26/11-1."""
    return re.findall(r"\d+|[^\W\d_]+", (invoice.number or "").casefold())


def _agree(one: str | None, other: str | None) -> bool | None:
    return one == other if one and other else None


def _is_same_firm(one: Bill, other: Bill) -> bool | None:
    """None if nothing shows whether they are. A group may share a VAT id, and a factoring bank an IBAN."""
    if one.sender and one.sender == other.sender:
        return True
    first, second = one.invoice.seller, other.invoice.seller
    vat_id = _agree(*(national(party.vat_id or "") for party in (first, second)))
    names = [CompanyName.of(party.name or "") for party in (first, second)]
    if vat_id is False:
        return False
    is_linked = (
        vat_id
        or names[0].is_same(names[1])
        or {*map(shape, one.invoice.ibans)} & {*map(shape, other.invoice.ibans)}
    )
    if one.sender and other.sender:
        return None if is_linked else False
    return True if is_linked else None
