"""What a message holds besides its documents: its headers, its words and its decoration."""

import base64
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from email.message import EmailMessage
from html import unescape

from PIL import Image

from logospot_ops.documents.containers import headers, mime
from logospot_ops.documents.containers.authors import address_in, addresses_in, author_and_words
from logospot_ops.documents.containers.composing import rtf_as_text
from logospot_ops.documents.containers.contents import Message
from logospot_ops.documents.containers.messages import SHOWN_FORMATS, Leaf, Role
from logospot_ops.documents.pictures import as_grey

LONGEST_TEXT, LONGEST_SHOWN, LONGEST_SOURCE = 20_000, 500_000, 5_000_000
"""In characters: the beginning of the body, all its forms together, and one form with its markup."""
MOST_PICTURES, SMALLEST_LOGO, LARGEST_LOGO, KEPT_SIZE = 6, 40, 2_000_000, (600, 240)
"""In pixels: the longer side, the area, and what a picture is shrunk to fit."""
ENVELOPE_HEADERS = "from", "to", "subject", "date", "message-id"
REPLY_HEADERS, MOST_REPLY_ADDRESSES = ("reply-to", "x-original-from", "x-original-sender"), 6

BLOCKS = ["p", "div", "tr", "li", "table", "blockquote", "hr", "h1", "h2", "h3"]
BREAKS = dict.fromkeys(BLOCKS, "\0") | {"br": "\n", "td": " ", "th": " "}
"""Neighbouring blocks make one line break between them."""
PICTURE_DATA = re.compile(r";base64,(?:[A-Za-z0-9+/=]{60,}+\s*+)++")
# HTML's parsers take time in the square of the tags that are left open, and no tree is needed here.
HTML_TOKEN = re.compile(
    r"""<!--(?!\[if)(?:-?>|.*?(?:--!?>|\Z))  # Outlook shows a conditional comment.
    |<(?P<hidden>script|style|title|xml)(?=[\s/>]).*?(?:</(?P=hidden)[^>]*+>?|\Z)
    |</?(?P<tag>[a-z][^\s/>]*+)(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?
    |<[!?/][^>]*+>?
    |(?P<text>[^<]++|<)""",
    re.I | re.S | re.X,
)


def message_of(parsed: EmailMessage, leaves: Sequence[Leaf]) -> Message:
    """Read a message's headers, body and decoration."""
    bodies = [(leaf.part.get_content_type(), *_body_text(leaf)) for leaf in leaves if _is_shown(leaf)]
    plain, html = (
        "\n".join(text for kind, text, _ in bodies if kind == wanted)
        for wanted in ("text/plain", "text/html")
    )
    text = (plain.strip() or html)[:LONGEST_TEXT]
    fields = {name: ", ".join(headers.values(parsed, name)) for name in ENVELOPE_HEADERS}
    envelope, own_words, forwarders = author_and_words(fields, text)
    shown = headers.decoded(fields["subject"]), *(text for _, text, _ in bodies)
    is_whole = all(is_read for *_, is_read in bodies) and sum(map(len, shown)) <= LONGEST_SHOWN
    pictures = _small_and_grey(leaf.data for leaf in leaves if leaf.role is Role.DECORATION)
    replies = map(address_in, headers.values(parsed, *REPLY_HEADERS)[:MOST_REPLY_ADDRESSES])
    return Message(
        envelope,
        text,
        own_words,
        tuple(itertools.islice(pictures, MOST_PICTURES)),
        shown=tuple(map(_storable, shown)) if is_whole else None,
        forwarders=forwarders,
        reply_addresses=tuple(filter(None, replies)),
        recipients=addresses_in(", ".join(headers.values(parsed, "to", "cc"))),
        fails_dmarc=headers.fails_dmarc(parsed),
        is_automatic_answer=headers.is_automatic_answer(
            parsed, has_documents=any(leaf.role is Role.DOCUMENT for leaf in leaves)
        ),
    )


def _is_shown(leaf: Leaf) -> bool:
    """An RTF body may hold whole files, so it is a document too."""
    is_rtf = leaf.part.get_content_type() in ("text/rtf", "application/rtf")
    return leaf.role is Role.BODY or (is_rtf and not (leaf.part.is_attachment() or leaf.part.get_filename()))


def _body_text(leaf: Leaf) -> tuple[str, bool]:
    """The text without its markup, and whether that is all of it."""
    subtype, source = leaf.part.get_content_subtype(), PICTURE_DATA.sub("", mime.text(leaf.part))
    text = source[:LONGEST_SOURCE]
    if subtype != "plain":
        text = rtf_as_text(text) if subtype == "rtf" else _html_as_text(text)
    return _storable(text), len(source) <= LONGEST_SOURCE


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


def _html_as_text(html: str) -> str:
    if "<" not in html:
        return unescape(html)
    pieces = (
        re.sub(r"\s+", " ", unescape(token["text"].replace("\0", "")))
        if token["text"]
        else BREAKS.get((token["tag"] or "").lower(), "")
        for token in HTML_TOKEN.finditer(html)
    )
    lines = re.sub(r"\n?\0[\0 ]*", "\n", "".join(pieces)).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in lines)).strip()


def _small_and_grey(pictures: Iterable[bytes]) -> Iterator[str]:
    for data in pictures:
        with suppress(Exception):  # Damaged decoration does no harm.
            picture = Image.open(io.BytesIO(data), formats=SHOWN_FORMATS)
            if max(picture.size) >= SMALLEST_LOGO and picture.width * picture.height <= LARGEST_LOGO:
                grey, file = as_grey(picture), io.BytesIO()
                grey.thumbnail(KEPT_SIZE)
                grey.info.clear()
                grey.save(file, "PNG")
                yield base64.b64encode(file.getvalue()).decode()
