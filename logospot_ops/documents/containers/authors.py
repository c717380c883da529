"""Who wrote a message and which words are theirs, looking through any forwarding within its text."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from logospot_ops.documents.containers.contents import Envelope
from logospot_ops.documents.containers.headers import LONGEST_HEADER, decoded
from logospot_ops.documents.containers.quotations import (
    TAG,
    QuotedHeaders,
    quoted_headers,
    start_of_quotation,
)

LONGEST_VALUE, MOST_DOMAINS = 300, 50
ADDRESS = r"(?<![\w.+'=-])[\w.+'=-]+@[\w-]+(?:\.[\w-]+)+"
NAME_OR_REMARK = re.compile(
    r'=\?[^?\s]++\?[bq]\?[^?]*+\?=|"(?:\\.|[^"\\])*+"|\((?:\\.|[^()\\]|\((?:\\.|[^()\\])*+\))*+\)', re.I
)
"""An encoded word, a quoted string, or a comment with at most one level of comments within it."""
TAGS = rf"(?:\s*(?:{TAG}|extern\w*:))*+\s*"
# These settle what no shape shows: a forward that quotes no headers, or an answer that goes to a third party.
FORWARD_SUBJECT = re.compile(rf"{TAGS}(?:fwd?|wg|tr|rv|i|doorst)\s*:", re.I)
REPLY_SUBJECT = re.compile(rf"{TAGS}(?:re|aw|r|antw|sv)\s*:", re.I)


class Authorship(NamedTuple):
    envelope: Envelope
    words: str
    forwarders: tuple[str, ...]


def author_and_words(headers: Mapping[str, str], text: str) -> Authorship:
    """`headers` are as sent, and keyed in lower case. A forward that hides its origin has no From."""
    envelope, lines = _envelope(headers), text.splitlines()
    forwarders: tuple[str, ...] = ()
    addressees = headers.get("to", "")
    while True:
        subject = envelope.subject or ""
        quoted = quoted_headers(lines, subject, envelope.from_address)
        if not _is_forward(subject, quoted, ", ".join([*forwarders, addressees])):
            break
        forwarder = envelope.forwarded_by or envelope.from_address
        forwarders += (envelope.from_address or "",)
        if not quoted:
            nobodys = replace(envelope, from_address=None, from_name=None, forwarded_by=forwarder)
            return Authorship(nobodys, "", forwarders)
        original, addressees = _envelope(quoted.fields), quoted.fields["to"]
        envelope = replace(
            original,
            date=original.date or envelope.date,
            message_id=envelope.message_id,
            forwarded_by=forwarder,
            to_domains=tuple(dict.fromkeys(envelope.to_domains + original.to_domains))[:MOST_DOMAINS],
        )
        is_quoted = lines[quoted.start].startswith(">")
        lines = [re.sub(r"^> ?", "", line) if is_quoted else line for line in lines[quoted.end :]]
    above = lines[: quoted.start] if quoted else lines
    words = "\n".join(above[: start_of_quotation(above, subject)]).strip()
    unreadable = () if envelope.from_address else ("",)
    return Authorship(envelope, words, forwarders + unreadable)


def address_in(field: str) -> str | None:
    """The one address in a field such as From. None if a mail server might read another out of it."""
    if len(field) > LONGEST_HEADER:
        return None
    # A display name or a remark may itself look like an address. Decoded, it could also hide the real one.
    bare = NAME_OR_REMARK.sub(" ", field).lower()
    bracket = re.search(rf"[<\[]\s*(?:mailto:)?{ADDRESS}", bare)
    rest = bare[bracket.start() :] if bracket else bare
    found = re.findall(ADDRESS, rest)
    is_clear = len(set(found)) == 1 and len(found) == rest.count("@") and not re.search(r'["()]', bare)
    return found[0] if is_clear and len(found[0]) <= LONGEST_VALUE else None


def addresses_in(field: str) -> tuple[str, ...]:
    """The addresses in a field such as To, without any that only stand in a display name."""
    return tuple(re.findall(ADDRESS, NAME_OR_REMARK.sub(" ", field[:LONGEST_HEADER]).lower())[:MOST_DOMAINS])


def _is_forward(subject: str, quoted: QuotedHeaders | None, readers: str) -> bool:
    """Tell a forward from an answer. Both quote headers, but an answer goes to the author that it quotes."""
    if FORWARD_SUBJECT.match(subject):
        return True
    if not (quoted and quoted.is_announced) or REPLY_SUBJECT.match(subject):
        return False
    author, readers = _envelope(quoted.fields), decoded(readers).lower()
    # Outlook quotes some addressees by their names alone.
    names = [name.strip("\"' ") for name in re.split("[;,]", readers)]
    is_named = author.from_name and author.from_name.lower() in names
    return not (is_named or author.from_address in re.findall(ADDRESS, readers))


def _envelope(fields: Mapping[str, str]) -> Envelope:
    author, date = _plain(fields.get("from")) or "", None
    with suppress(ValueError, OverflowError, TypeError):
        date = parsedate_to_datetime(fields.get("date", "")).isoformat()
    address = address_in(fields.get("from", ""))
    name = re.split(r"<|\[mailto:", author)[0].strip("\"'* ")
    domains = (
        found.rpartition("@")[2] for found in re.findall(ADDRESS, decoded(fields.get("to", "")).lower())
    )
    return Envelope(
        from_address=address,
        from_name=name if name and name.lower() != address else None,
        subject=_plain(fields.get("subject")),
        date=date,
        message_id=_plain(fields.get("message-id")),
        to_domains=tuple(dict.fromkeys(domains))[:MOST_DOMAINS],
    )


def _plain(value: str | None) -> str | None:
    """One short line that can be printed."""
    printable = "".join(
        each if each.isprintable() else " " for each in decoded(value or "")[: 2 * LONGEST_VALUE]
    )
    return " ".join(printable.split())[:LONGEST_VALUE] or None
