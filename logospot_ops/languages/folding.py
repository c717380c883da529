"""Text as it is compared: without case or accents."""

import re
import unicodedata

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_WITHOUT_STROKES = str.maketrans(
    dict(zip("łøđðħŧ\u0131", "loddhti", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def fold(text: str) -> str:
    """Lower case without accents, strokes or ligatures: Łódź is lodz."""
    if text.isascii():
        return text.lower()
    plain = _BEYOND_ASCII.sub(_without_marks, unicodedata.normalize("NFKD", text.casefold()))
    return plain.translate(_WITHOUT_STROKES)


def closed_up(text: str) -> str:
    """Close the gaps in a word that is set in spaced letters, as titles and marks may be."""
    return re.sub(r"\b(?:\w ){4,}\w\b", lambda spaced: spaced[0].replace(" ", ""), text)


def _without_marks(found: re.Match[str]) -> str:
    return "".join(c for c in found[0] if unicodedata.category(c) not in ("Mn", "Cf")).replace("\u2019", "'")
