"""sender.toml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from logospot_ops.senders.identifiers import plain_address
from logospot_ops.toml_files import Name, Phrase, Table, holding

SENDER_FILE = "sender.toml"

Number = Annotated[str, holding(r"\d", "digits, as every VAT id and IBAN does")]
"""A VAT id or an IBAN as it was typed. Its check digits may be wrong, as they are on some real paper."""
Email = Annotated[str, AfterValidator(plain_address)]
SupplierNumber = Annotated[
    str,
    Field(max_length=40, coerce_numbers_to_str=True),
    holding(r"^\w[^\x00-\x1f]*$", "a letter or digit first, and one line"),
]


class Sender(Table):
    name: Name | None = None
    number: SupplierNumber | None = None
    """In the ERP. It is text, so that leading zeros stay."""
    department: Name | None = None
    phrases: tuple[Phrase, ...] = ()
    vat_ids: tuple[Number, ...] = ()
    ibans: tuple[Number, ...] = ()
    emails: tuple[Email, ...] = ()
    """Addresses, or domains that stand for all their addresses."""
    ignore: bool = False
    always_review: bool = False
    """Without a department, none is learned either."""
