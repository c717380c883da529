"""The stock words of business mail, from the .toml file of each language."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from babel.dates import get_month_names
from rapidfuzz.distance import Levenshtein

from logospot_ops.languages.folding import fold
from logospot_ops.languages.kinds import FORMS, Kind

LEAST_SHARE = 0.2
"""A page is also in a language that has this share of the words that its main language has."""
_ANY_LANGUAGES = "legal_forms", "courts", "authorities"
"""Names, which a letter in any language may hold."""
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Vocabulary:
    """The lists of some languages, by the names that they have in the files. Give it folded text."""

    codes: frozenset[str]

    def has(self, kind: str, text: str) -> bool:
        return bool(self.pattern(kind, text).search(text))

    def starts(self, kind: str, text: str) -> bool:
        return bool(self.opening(kind, text))

    def opening(self, kind: str, text: str) -> re.Match[str] | None:
        first = re.search(r"[^\W_]", text)
        return first and self.pattern(kind, text).match(text, first.start())

    def without(self, text: str, *kinds: str) -> str:
        for kind in kinds:
            text = self.pattern(kind, text).sub(" ", text)
        return text

    def is_only(self, text: str, kind: str, *fillers: str) -> bool:
        """Whether the text has such a word, and no other letters but those of the lists `fillers`."""
        return self.has(kind, text) and not _WORD.search(self.without(text, kind, *fillers))

    def in_digits(self, text: str) -> str:
        """Write the numbers that the text spells out in digits."""
        values = {word: n for code in self.codes for n, word in enumerate(_entries(code, "numbers"), 1)}
        return _WORD.sub(lambda word: str(values.get(word[0], word[0])), text)

    def respelled(self, text: str, *kinds: str) -> str:
        """Mend the words in which OCR got one letter of a long word of these lists wrong."""
        known = [word for kind in kinds for word in _long_words(self.codes, kind)]

        def mended(word: re.Match[str]) -> str:
            near = (w for w in known if len(w) == len(word[0]) and Levenshtein.distance(w, word[0]) == 1)
            return word[0] if word[0] in known else next(near, word[0])

        return re.sub(r"\w+", mended, text)

    def month(self, word: str) -> int | None:
        """The number of the month that a word names, in these languages or in English."""
        return _months(self.codes | {"en"}).get(word)

    def firsts(self, kind: str) -> list[str]:
        """The first entry of each language's list, which is its plainest."""
        return [entry.strip("*") for code in sorted(self.codes) for entry in list(_entries(code, kind))[:1]]

    def pattern(self, kind: str, text: str | None = None) -> re.Pattern[str]:
        """With a `text`, it has only the entries that may be in it. Whole lists take long to compile."""
        forms = _forms(self.codes, kind)
        if text is None:
            return _compiled(tuple(forms))
        text = text.replace("1", "l")
        return _compiled(tuple([form for form, stem in forms.items() if stem in text]))


@cache
def every_language() -> Vocabulary:
    """For text that is too short to show its language, and for legal forms."""
    return Vocabulary(frozenset(_languages()))


def vocabulary_for(text: str) -> Vocabulary | None:
    """Choose the languages of a folded text by the words that only one of them has. None if it has none."""
    owners = _owners()
    counts = Counter(owners[word] for word in set(_WORD.findall(text)) if word in owners)
    most = max(counts.values(), default=0)
    return (
        Vocabulary(frozenset(code for code, n in counts.items() if n >= LEAST_SHARE * most)) if most else None
    )


@cache
def _languages() -> dict[str, dict[str, list[str]]]:
    """Each language's lists. One in a table is named as "titles.invoice"."""
    languages = {}
    for file in (file for file in files(__package__).iterdir() if file.name.endswith(".toml")):
        lists = languages[file.name.removesuffix(".toml")] = tomllib.loads(file.read_text("utf-8"))
        for table in [name for name, value in lists.items() if isinstance(value, dict)]:
            lists |= {f"{table}.{name}": entries for name, entries in lists.pop(table).items()}
    return languages


@cache
def _long_words(codes: frozenset[str], kind: str) -> set[str]:
    entries = (entry for code in codes for entry in _entries(code, kind))
    return set(re.findall(r"\w{10,}", fold(" ".join(entries)).replace("-", "")))


def _entries(code: str, kind: str) -> Iterable[str]:
    if kind == "titles":
        names = ["other_titles", *(f"titles.{each}" for each in (*FORMS, Kind.REMINDER))]
        return [entry for name in names for entry in _entries(code, name)]
    if kind != "months":
        return _languages()[code].get(kind, ())
    return {name for _, name in _month_names(code)}


def _month_names(code: str) -> list[tuple[int, str]]:
    forms = [(width, use) for width in ("wide", "abbreviated") for use in ("format", "stand-alone")]
    return [pair for width, use in forms for pair in get_month_names(width, use, code).items()]  # type: ignore[arg-type]


@cache
def _months(codes: frozenset[str]) -> dict[str, int]:
    names = [(number, fold(name).strip(".")) for code in sorted(codes) for number, name in _month_names(code)]
    return {name[:4]: number for number, name in names} | {name: number for number, name in names}


@cache
def _owners() -> dict[str, str]:
    """The language of each word of three letters or more that is in the lists of only one."""
    codes: dict[str, set[str]] = {}
    for code, lists in _languages().items():
        telling = [kind for kind in lists if "." not in kind and kind not in _ANY_LANGUAGES]
        entries = (entry for kind in [*telling, "titles"] for entry in _entries(code, kind))
        for word in _WORD.findall(fold(" ".join(entries))):
            codes.setdefault(word, set()).add(code)
    return {word: some.pop() for word, some in codes.items() if len(some) == 1 and len(word) > 2}


@cache
def _forms(codes: frozenset[str], kind: str) -> dict[str, str]:
    """Each entry as an expression, with its longest run of letters. The longest entry is first.

    OCR loses narrow spaces, and takes an l for a 1.
    """
    forms = {}
    for entry in sorted(
        {fold(e) for code in codes for e in _entries(code, kind)}, key=lambda e: (-len(e), e)
    ):
        form = (
            r"\W{0,3}".join(re.findall(r"[\w*]+", entry)).replace("*", r"[^\W\d]{0,30}").replace("l", "[l1]")
        )
        forms[form] = max(re.findall(r"\w+", entry), key=len).replace("1", "l")
    return forms


@lru_cache(4096)
def _compiled(forms: tuple[str, ...]) -> re.Pattern[str]:
    """Whole words only."""
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(forms)})(?![^\W\d])" if forms else r"\A(?!)")
