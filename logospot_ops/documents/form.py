"""Tell what form a document has: a message, an XML invoice, or pages."""

from pathlib import Path
from typing import NamedTuple

from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.containers.unpacking import read_message
from logospot_ops.documents.invoices.finding import read_invoice
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.limits import Limits


class Form(NamedTuple):
    message: Message | None = None
    """Set if the file is itself a message."""
    invoice: Invoice | None = None
    """The e-invoice that it is or holds, or that came beside it."""

    @property
    def has_pages(self) -> bool:
        return not (self.message or (self.invoice and self.invoice.is_whole_file))


def form_of(path: Path, limits: Limits, outer: Message | None = None, twin: Invoice | None = None) -> Form:
    """For a file that is no container. It came in the message `outer`, beside the XML `twin`."""
    if message := read_message(path, limits, outer):
        return Form(message)
    return Form(invoice=read_invoice(path, limits) or twin)
