"""What comes out of a container. All text here is a stranger's."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from logospot_ops.documents.invoices.invoice import Invoice


@dataclass(frozen=True)
class Envelope:
    """What a message says of itself. Of a forwarded message, it is the original's."""

    from_address: str | None = None
    from_name: str | None = None
    subject: str | None = None
    date: str | None = None
    """As 2026-03-31T09:00:00+02:00."""
    message_id: str | None = None
    forwarded_by: str | None = None
    to_domains: tuple[str, ...] = ()
    """Of its addressees, and of those that it was forwarded to."""

    def summary(self) -> dict[str, Any]:
        """As JSON for the ledger and for users' tasks."""
        return asdict(self) | {"to_domains": list(self.to_domains)}


@dataclass(frozen=True)
class Message:
    envelope: Envelope
    text: str = ""
    """The beginning of the body."""
    own_words: str = ""
    """What its author wrote: without a forwarder's note, and without the earlier mail that it quotes."""
    pictures: tuple[str, ...] = ()
    """Its decoration, as small grey PNGs in base64."""
    shown: tuple[str, ...] | None = None
    """All that a reader may see: the subject and each form of the body, here and in the messages around it.

    None if that is not known, as for a body that is too long to keep.
    """
    forwarders: tuple[str, ...] = ()
    """Everyone who passed it on. An empty string stands for any writer without a readable address."""
    reply_addresses: tuple[str, ...] = ()
    """Its Reply-To and the like, where a group or a portal that replaces From puts the author."""
    recipients: tuple[str, ...] = ()
    """The addresses in its To and Cc, and in those of the messages around it."""
    fails_dmarc: bool = False
    """True also if a message around it does."""
    is_automatic_answer: bool = False
    """A bounce, a receipt or an auto-reply."""

    def within(self, outer: "Message | None") -> "Message":
        """This message as an attachment of `outer`."""
        if not outer:
            return self
        own, around = self.envelope, outer.envelope
        forwarder = around.forwarded_by or around.from_address
        forwarder = own.forwarded_by if forwarder == own.from_address else forwarder
        domains = tuple(dict.fromkeys(own.to_domains + around.to_domains))
        vouching = *outer.forwarders, *filter(None, [around.from_address]), *self.forwarders
        return replace(
            self,
            envelope=replace(own, forwarded_by=forwarder, to_domains=domains),
            shown=None if self.shown is None or outer.shown is None else (*self.shown, *outer.shown),
            forwarders=tuple(dict.fromkeys(vouching)),
            recipients=(*self.recipients, *outer.recipients),
            fails_dmarc=self.fails_dmarc or outer.fails_dmarc,
        )


class Part(NamedTuple):
    name: str
    """One step of a path, never empty or hidden. Two parts may share it."""
    data: bytes
    message: Message | None = None
    """The innermost that it was attached to."""
    twin_of: int | None = None
    """If it is an invoice's XML: the position, among the parts, of the PDF that shows the same invoice."""
    invoice: Invoice | None = None
    """If it is such a PDF: what that XML states."""
