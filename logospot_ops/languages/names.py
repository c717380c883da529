"""Compare the names of companies. This is the only place that says when two are the same."""

import re
from typing import NamedTuple
from unicodedata import normalize

from logospot_ops.languages.folding import fold
from logospot_ops.languages.vocabulary import every_language

# Chinese and Japanese leave no spaces, so each of their characters is a word.
TOKEN = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|&")
SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_AFTER_THE_NAME = re.compile(r"\s*(?:[|\u00b7\u2022;(]|\s[-\u2013\u2014/]\s|,\s*\d|\s\d{3})")


class CompanyName(NamedTuple):
    """A name as it is compared: without case, accents, spaces or punctuation, and with & for "and"."""

    cores: frozenset[str]
    """Without the legal form. Müller has two, so that it is Muller and Mueller, who are not each other."""
    legal_form: str

    @classmethod
    def of(cls, name: str) -> "CompanyName":
        forms = fold(name), fold(normalize("NFC", name).lower().translate(str.maketrans(SPELLED_OUT)))
        cores = (spelling(form[: _legal_form_at(form)]).rstrip("&") for form in forms)
        return cls(frozenset(filter(None, cores)), spelling(forms[0][_legal_form_at(forms[0]) :]))

    @property
    def spellings(self) -> set[str]:
        """With the legal form."""
        return {core + self.legal_form for core in self.cores}

    def is_same(self, other: "CompanyName") -> bool:
        """A legal form may be left out, but Müller GmbH is not Müller AG."""
        forms = sorted((self.legal_form, other.legal_form), key=len)
        return bool(self.cores & other.cores) and (forms[0] in forms[1] or _shortens(*forms))

    def is_related(self, other: "CompanyName") -> bool:
        """Whether one is a part of the other, as a brand often is of the legal name."""
        return any(one in two or two in one for one in self.cores for two in other.cores)


def _shortens(short: str, long: str) -> bool:
    """Whether the one is an abbreviation of the other, as ltd is of limited."""
    return short[0] == long[0] and bool(re.search(".*".join(short), long))


def spelling(folded: str) -> str:
    """The letters and digits of a text, spelled as names are compared."""
    return "".join("&" if is_and(word) else word for word in TOKEN.findall(folded))


def is_and(word: str) -> bool:
    """Single letters do not count, since they are initials as well."""
    return 1 < len(word) < 4 and bool(every_language().pattern("and").fullmatch(word))


def has_legal_form(folded: str) -> bool:
    return _legal_form_at(folded) < len(folded)


def is_a_name(phrase: str) -> bool:
    """A legal form alone names nobody, and nor does a word that any letter may carry, such as "Invoice"."""
    words = every_language()
    return all(
        re.search(r"\w", words.without(fold(phrase), *kinds))
        for kinds in (["legal_forms"], ["titles", "stock"])
    )


def name_in(line: str) -> str:
    """The name with which a line begins, without the address or the numbers that follow it."""
    name = _AFTER_THE_NAME.split(line.strip(), maxsplit=1)[0] if not has_legal_form(fold(line)) else line
    words = name.split()
    ends = (count for count in range(len(words)) if _ends_in_legal_form(fold(" ".join(words[:count]))))
    first = next(ends, len(words))
    # A form may have several words, as in "GmbH & Co. KG".
    while first < len(words) and words[first][0] != "(":
        if not any(_is_all_legal_form(words[first : first + more]) for more in (1, 2)):
            break
        first += 1
    return " ".join(words[:first]).rstrip(",;:")


def _legal_form_at(folded: str) -> int:
    """Where the first legal form begins that does not open the name, or else the text's end."""
    found = (each.start() for each in every_language().pattern("legal_forms", folded).finditer(folded))
    return next((start for start in found if re.search(r"\w", folded[:start])), len(folded))


def _ends_in_legal_form(folded: str) -> bool:
    return has_legal_form(folded) and _is_all_legal_form(folded[_legal_form_at(folded) :].split())


def _is_all_legal_form(words: list[str]) -> bool:
    return every_language().is_only(fold(" ".join(words)), "legal_forms") and not re.search(
        r"\d", "".join(words)
    )
