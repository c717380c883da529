"""All that is worked out from one page's text. Naming, learning, stacks, rules and suggestions ask this."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from logospot_ops.analysis.headings import headings_of
from logospot_ops.analysis.layout import LARGE, Block, is_legible
from logospot_ops.analysis.numbering import PageNumber, page_number
from logospot_ops.analysis.roles import ADDRESSES, Role, assign_roles, opening_of
from logospot_ops.analysis.wording import Wording
from logospot_ops.documents.text.page_text import TOP, Line, PageText, around
from logospot_ops.languages.folding import fold
from logospot_ops.languages.names import CompanyName, has_legal_form, name_in

NOTE_WORDS, NOTICE_WORDS = 40, 170
"""The most prose on a cover sheet with a salutation, and on one without, where it is a notice."""
NAME_WITHIN, ADDRESS_LINES = 2, 4
"""A writer's name is among the first lines of its block, and its details begin soon after."""
SLIP_WIDTH = 48
"""In type sizes."""
TITLE_WITHIN = 3
"""Lines from the top."""


class Writer(NamedTuple):
    """A name in the place of the page's writer."""

    name: str
    """As it is printed, without a label or an address."""
    line: Line
    is_backed: bool
    """A legal form or contact details show that it is a firm's, and no heading or slogan."""


class PageAnalysis(Wording):
    """Get it from `analyse`."""

    @cached_property
    def opening(self) -> list[Line]:
        return opening_of(self)

    @cached_property
    def roles(self) -> dict[Line, Role]:
        roles = assign_roles(self, self.opening)
        is_later_page = self.number and self.number.number > 1
        # On top of a printed e-mail stands whoever printed it, and on top of a later page the addressee.
        for line in (line for line, role in roles.items() if role is Role.LETTERHEAD):
            if self.is_printed_mail:
                roles[line] = Role.OTHER_PARTY
            elif is_later_page and not self.is_large(line):
                roles[line] = Role.UNKNOWN
        return roles

    def lines_in(self, *roles: Role) -> list[Line]:
        return [line for line in self.lines if self.roles[line] in roles]

    @cached_property
    def writers(self) -> list[Writer]:
        """The names in the letterhead and the return address, the likeliest first."""
        own = self.lines_in(Role.LETTERHEAD, Role.RETURN_ADDRESS)
        blocks = ([line for line in block if line in own] for block in self.blocks)
        found = filter(None, map(self._writer_in, blocks))
        return sorted(found, key=lambda each: (not has_legal_form(fold(each.name)), not each.is_backed))

    def is_outranked(self, line: Line) -> bool:
        """Whether another firm's name has a better claim to the letterhead, being larger or higher up."""
        name = CompanyName.of(name_in(line.text))
        return any(
            other.is_backed
            and other.line not in self.block(line)
            and not CompanyName.of(other.name).is_related(name)
            and line.size < LARGE * other.line.size
            and (other.line.size > LARGE * line.size or other.line.box.y + other.line.box.height < line.box.y)
            for other in self.writers
        )

    @cached_property
    def headings(self) -> list[Block]:
        """The title and the subject line."""
        firms = [writer.line for writer in self.writers if has_legal_form(fold(writer.name))]
        return [
            block for block in headings_of(self) if not set(block) <= {*firms, *self.lines_in(Role.FAX_LINE)}
        ]

    @cached_property
    def number(self) -> PageNumber | None:
        return page_number(self)

    @cached_property
    def salutation(self) -> Line | None:
        return next((line for line in self.legible if self.starts(line, "salutations")), None)

    @property
    def greets(self) -> bool:
        return self.salutation is not None

    @cached_property
    def address(self) -> list[Line]:
        """The lines that may be the addressee's: also any block with a postcode that a window could show."""
        postal = [block for block in self.blocks if block[2:] and any(map(self.is_postal, block))]
        placed = [line for block in postal for line in block if self.depth(block[0]) > TOP]
        return [line for line in self.lines_in(Role.ADDRESSEE) + placed if self.depth(line) < ADDRESSES]

    @cached_property
    def is_narrow(self) -> bool:
        """Whether its text is as narrow as a till roll."""
        return (
            bool(self.legible)
            and around([line.box for line in self.legible]).width < SLIP_WIDTH * self.type_size
        )

    @cached_property
    def is_a_slip(self) -> bool:
        """Whether it is set as a till receipt is: narrow, or addressed to nobody."""
        return not self.greets and (self.is_narrow or not self.lines_in(Role.ADDRESSEE))

    @cached_property
    def is_addressed_to_a_person(self) -> bool:
        """By a word such as Mr, or by what looks like a name over the firm's."""
        above = (self.over(line) for line in self.address if has_legal_form(line.folded))
        names = (
            line for line in above if line and re.fullmatch(r"(?:[A-Z]\w*\.? ){1,2}[A-Z][\w'-]+", line.text)
        )
        is_named = any(not self.has(line, "confidential", "titles") for line in names)
        return is_named or any(self.has(line, "persons") for line in self.address)

    @cached_property
    def closes(self) -> bool:
        return any(self.starts(line, "closings") for line in self.legible)

    @cached_property
    def is_mail(self) -> bool:
        """Whether it is addressed, titled or dated as mail is, unlike a report with a firm's name on top."""
        addressed = self.lines_in(Role.ADDRESSEE, Role.RETURN_ADDRESS)
        return (
            self.greets
            or self.closes
            or any(line in addressed or self.has(line, "titles") for line in self.opening)
            or any(self.is_label(line, "sent") for line in self.opening)
        )

    @cached_property
    def is_printed_mail(self) -> bool:
        """Whether it opens with an e-mail's fields. A memo has them too, but no address or time."""
        fields = [line for line in self.opening if self.is_label(line, "sender", "sent", "recipient")]
        values = [each.text for line in fields for each in (line, *self.right_of(line)[:1])]
        has_all = all(
            any(self.is_label(line, kind) for line in fields) for kind in ("sender", "sent", "recipient")
        )
        return has_all and any(re.search(r"\w@\w|\d:\d\d", value) for value in values)

    @cached_property
    def may_be_cover_sheet(self) -> bool:
        """Judged by the head alone, so that the rest of an ordinary letter need not be read."""
        return any(self._is_cover_title(line) or self._is_cover_field(line) for line in self.lines)

    @cached_property
    def is_cover_sheet(self) -> bool:
        """A cover says how a letter travelled: a title such as "Fax", fields, and little else."""
        prose = sum(len(line.confidences) for line in self.legible if self.is_prose(line))
        short = [line for line in self.lines if not self.is_prose(line)]
        fields = sum(any(self.is_label(line, kind) for line in short) for kind in ("recipient", "sender"))
        counts = [line for line in self.lines if self.has(line, "page_count")]
        is_titled = any(map(self._is_cover_title, short)) or any(self.has(line, "cover") for line in counts)
        says_so = any(
            len(self.words.pattern("cover").findall(line.folded)) > 1
            for line in short
            if not re.search(r"\d", line.text)
        )
        is_cover = says_so or (is_titled and fields + bool(counts) > 1)
        return is_cover and prose <= (NOTE_WORDS if self.greets else NOTICE_WORDS)

    @cached_property
    def is_terms(self) -> bool:
        """Whether it is titled as standard terms. "Terms of employment" are somebody's contract."""

        def is_the_title(text: str) -> bool:
            is_a_firms = self.words.has("terms", text) and has_legal_form(text)
            return is_a_firms or self.words.is_only(text, "terms", "terms_words")

        return not self.greets and any(is_the_title(line.folded) for line in self.legible[:TITLE_WITHIN])

    def _is_cover_title(self, line: Line) -> bool:
        """With a colon or a number, "Fax" is a field of any letterhead."""
        return not re.search(r"[:\d]", line.text) and self.words.is_only(line.folded, "cover", "cover_words")

    def _is_cover_field(self, line: Line) -> bool:
        return (
            self.is_label(line, "sender")
            or self.has(line, "page_count")
            or (self.has(line, "cover") and self.has(line, "cover_words"))
        )

    def _writer_in(self, block: Block) -> Writer | None:
        """The first line that can be a name, unless a later one has a legal form."""
        names = {line: name for line in block if not self.is_street(line) and (name := self._name_on(line))}
        firms = [line for line, name in names.items() if has_legal_form(fold(name))]
        if not (line := next(iter(firms or names), None)):
            return None
        # Lower in a block, a line may be any field of a form.
        place = block.index(line)
        heads_details = place < NAME_WITHIN and any(
            map(self.has_details, block[place : place + ADDRESS_LINES])
        )
        is_broken = place and block[place - 1] in names and self.starts(line, "legal_forms")
        name = f"{names[block[place - 1]]} {line.text}" if is_broken else names[line]
        return Writer(name, line, bool(firms) or heads_details)

    def _name_on(self, line: Line) -> str:
        label = self.words.opening("sender", line.folded) if self.is_label(line, "sender") else None
        text = line.text[label.end() if label else 0 :].lstrip(" .:;")
        name = name_in(text)
        named, rest = replace(line, text=name), replace(line, text=text[len(name) :])
        is_a_detail = self.has_details(named) or (self.is_postal(line) and not self.is_postal(rest))
        is_a_detail |= bool(re.match(r"\d\d+ |\d \S+ \S", name))  # A house number, unlike "7 News".
        is_a_label = re.search(r"[:#]", name) or self.is_label(line, "remit")
        is_no_name = self.is_stock(named) or is_a_label or (is_a_detail and not has_legal_form(fold(name)))
        return name if is_legible(line) and not is_no_name else ""


@lru_cache(16)
def analyse(text: PageText) -> PageAnalysis:
    """Each text is analysed once, however many ask."""
    return PageAnalysis(text)
