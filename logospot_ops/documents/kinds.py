"""What a file is, by its content."""

import re
from pathlib import Path

import puremagic

PDF, TIFF, JPEG, PNG, HEIC, EMAIL, EMPTY = "pdf", "tiff", "jpeg", "png", "heic", "email", "empty file"
PICTURES = (TIFF, JPEG, PNG, HEIC)
SUFFIXES = {PDF: ".pdf", TIFF: ".tif", JPEG: ".jpg", PNG: ".png", HEIC: ".heic", EMAIL: ".eml"}
HEAD_BYTES = 1 << 16

SIGNATURES = {
    TIFF: rb"II[*+]\0|MM\0[*+]",
    JPEG: rb"\xff\xd8\xff",
    PNG: rb"\x89PNG\r\n\x1a\n",
    HEIC: rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1(?!.{4,24}avif))",
}
HEADER_BLOCK = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From .*\n)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)")
MAIL_HEADER = re.compile(
    rb"^(from|to|subject|date|received|message-id|mime-version|return-path):", re.I | re.M
)
# Many types share each of these beginnings, and puremagic would name any one of them.
FAMILIES = {
    b"PK\x03\x04": "ZIP archive, or a Word, Excel or other Office document",
    b"\xd0\xcf\x11\xe0": "Outlook message, or an older Office document",
}
# Archives store a PDF unpacked within their first bytes.
ARCHIVE = re.compile(
    rb"PK\x03\x04|Rar!|7z\xbc\xaf|\xd0\xcf\x11\xe0|\x1f\x8b|\x78\x9f\x3e\x22|.{257}ustar", re.S
)


def kind_of(path: Path) -> str:
    """pdf, tiff, jpeg, png, heic or email; any other type is named in plain words."""
    with path.open("rb") as file:
        return kind_of_bytes(file.read(HEAD_BYTES))


def kind_of_bytes(data: bytes) -> str:
    head = data[:HEAD_BYTES]
    if not head.strip(b"\0"):
        return EMPTY
    for kind, signature in SIGNATURES.items():
        if re.match(signature, head, re.S):
            return kind
    headers = HEADER_BLOCK.match(head)
    if headers and len({name.lower() for name in MAIL_HEADER.findall(headers[1])}) >= 2:
        return EMAIL
    if re.search(rb"%PDF-\d", head[:4096]) and not ARCHIVE.match(head):
        return PDF
    return _other_kind(head)


def _other_kind(head: bytes) -> str:
    if family := FAMILIES.get(head[:4]):
        return family
    try:
        return puremagic.magic_string(head)[0].name or "unknown"
    except (puremagic.PureError, IndexError):
        return "unknown binary data" if b"\0" in head else "plain text"
