"""Clues from the message that a document came in, or that it is: its From, and its signature."""

import base64
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, takewhile
from operator import itemgetter

import numpy as np
from PIL import Image

from logospot_ops.analysis.kinds import Finding, kind_of_message
from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.phrases import Passage
from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.analysis.titles import Title, title_in
from logospot_ops.analysis.wording import WORDS_IN_PROSE
from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.decision import DecidedBy
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.changed_iban import IbanCheck
from logospot_ops.deciding.recognisers.identifiers import listed_numbers
from logospot_ops.deciding.recognisers.learned import learned_id_clues
from logospot_ops.deciding.recognisers.logos import logo_clues
from logospot_ops.deciding.recognisers.names import further_words, mentions
from logospot_ops.documents.containers.contents import Envelope, Message
from logospot_ops.documents.containers.quotations import is_date_field
from logospot_ops.documents.page import Box
from logospot_ops.documents.text.page_text import Line, PageText
from logospot_ops.languages.folding import fold
from logospot_ops.languages.names import CompanyName
from logospot_ops.languages.vocabulary import every_language
from logospot_ops.senders.identifiers import FREE_MAIL, PORTAL, domains_of
from logospot_ops.spotting.match import Spotter

SIGNATURE_LINES, LONGEST_CLOSING = 30, 60
COVER_WORDS = 15
"""A note that only says what is attached has no more."""
POSTSCRIPT = re.compile(r"p\.? ?s\b", re.I)
SHEET, PICTURE = (1240, 1754), (600, 240)
"""In pixels: the page on which the message's pictures are laid out, and the room for each."""
ENLARGEMENT = 2
LINE_HEIGHT = 20


@dataclass(frozen=True)
class MessageRecogniser:
    message: Message
    knowledge: Knowledge
    spotter: Callable[[], Spotter]
    """Called only if the message's pictures matter."""
    for_piece: bool = False
    """A piece of a stack may be anybody's letter, so the stack's message can hold it but names nobody."""

    def clues(self, found: Sequence[Clue], is_the_document: bool = False) -> list[Clue]:
        """`found` are the document's own. A signature can confirm those, but never routes an attachment."""
        if self.for_piece or self._is_from_us():
            return []
        clues = list(self.from_clues())
        is_open = weigh([*found, *clues]).status == "unknown"
        signs = (
            [*self._signature(), *(self._logos() if is_open else ())] if is_open or is_the_document else []
        )
        if is_the_document:
            return self.with_learned(clues + signs)
        return clues + [replace(sign, kind="signature", strength=Strength.WEAK) for sign in signs]

    def with_learned(self, clues: list[Clue]) -> list[Clue]:
        """Where the clues of mail without pages name nobody, add one from an address that was learned."""
        if weigh(clues).status != "unknown":
            return clues
        return [
            *learned_id_clues(self.author_ids(), "The message's From", DecidedBy.MESSAGE, self.knowledge),
            *clues,
        ]

    def author_ids(self) -> tuple[str, ...]:
        """The address in From, if it may be learned: it is believed, and neither ours nor a portal's."""
        address = self.message.envelope.from_address
        is_believed = all(map(self._is_trusted, self._forwarders)) and not any(self.holds())
        return (
            (f"from {address.lower()}",)
            if address and is_believed and not (self._is_from_us() or _is_a_portal(address))
            else ()
        )

    @property
    def _forwarders(self) -> set[str]:
        return {*self.message.forwarders, *filter(None, [self.message.envelope.forwarded_by])}

    def holds(self) -> Iterator[Clue]:
        """What sends the message and all in it to review, whoever the sender is."""
        if self.message.is_automatic_answer:
            account = "The message is an automatic answer, such as a bounce, a receipt or an absence note"
            yield Clue("message", (), Strength.DOUBT, account)
        if self.message.fails_dmarc:
            account = "The message failed a mail server's DMARC check, so its From may be forged"
            yield Clue("message", (), Strength.DOUBT, account)

    def changed_ibans(self, check: IbanCheck) -> Iterator[Clue]:
        """Check all that a reader sees. If `check` is for no sender with IBANs, do so for those who wrote."""
        check = check if check.keys else IbanCheck(self.possible_authors(), self.knowledge)
        if self.message.shown is None:
            yield from check.in_text(None, "the message")
        for text in (check.keys and self.message.shown) or ():
            for passage, is_signature in _passages(text):
                yield from check.in_text(passage, "the message", is_imprint=is_signature)

    def possible_authors(self) -> list[str]:
        """The senders whose address it bears as a writer's, whether or not that is believed."""
        message = self.message
        addresses = message.envelope.from_address, *message.reply_addresses, *message.forwarders
        return [key for address in addresses for key in self._listed(address)]

    def believed_authors(self) -> list[str]:
        return [key for clue in self.from_clues() if clue.strength is Strength.STRONG for key in clue.senders]

    @cached_property
    def kind(self) -> Finding:
        """What the message itself is."""
        envelope = self.message.envelope
        return kind_of_message(envelope.subject or "", self.message.own_words, envelope.from_name or "")

    @cached_property
    def subject(self) -> Title | None:
        """The kinds that its subject names."""
        return (
            None if self.for_piece else title_in(fold(self.message.envelope.subject or ""), every_language())
        )

    @property
    def is_passed_on(self) -> bool:
        """Whether it only carries other people's letters, as a scanner's or a portal's does."""
        return self.for_piece or self._is_from_us() or _is_a_portal(self.message.envelope.from_address or "")

    @property
    def has_a_strangers_words(self) -> bool:
        """Whether someone from outside says more in it than that something is attached."""
        lines = self.message.own_words.splitlines()
        said = list(takewhile(lambda line: not _is_closing(line), lines))
        said += [
            line
            for line in lines[len(said) :]
            if POSTSCRIPT.match(line) or len(line.split()) >= WORDS_IN_PROSE
        ]
        words = sum(len(line.split()) for line in said if not _is_salutation(line))
        return words > COVER_WORDS and not self.is_passed_on

    def is_signed_by(self, key: str) -> bool:
        return any(key in clue.senders for clue in self._signature())

    def is_from(self, key: str, printed: str) -> bool:
        """Whether its From is that sender's, or is named like it. `printed` is the text of its letter."""
        envelope, registry = self.message.envelope, self.knowledge.registry
        if any(key in clue.senders for clue in self.with_learned(list(self.from_clues()))):
            return True
        address = envelope.from_address or ""
        domains = [] if any(map(FREE_MAIL.fullmatch, domains_of(address))) else list(domains_of(address))
        authors = [envelope.from_name or "", *(domain.partition(".")[0] for domain in domains)]
        names = [
            CompanyName.of(name) for name in (key, registry.name_of(key), *registry.senders[key].phrases)
        ]
        return any(domain in printed.lower() for domain in domains[:1]) or any(
            len(author) > 3 and CompanyName.of(author).is_related(name)
            for author in authors
            for name in names
        )

    def _is_from_us(self) -> bool:
        """A scanner or a colleague may send anybody's letter."""
        envelope = self.message.envelope
        ours = {*self.knowledge.settings.own.domains, *_addressees(envelope)}
        author = list(domains_of(envelope.from_address or ""))
        return bool(author) and any(own in author or author[0] in domains_of(own) for own in ours)

    def from_clues(self) -> Iterator[Clue]:
        """The sender whose address is in From. On a stranger's word, that is only a guess."""
        envelope = self.message.envelope
        if self.for_piece or self._is_from_us() or not (keys := self._listed(envelope.from_address)):
            return
        which, who = "forwarded message" if envelope.forwarded_by else "message", self.knowledge.called(*keys)
        if all(map(self._is_trusted, self._forwarders)):
            yield Clue(
                "address",
                keys,
                Strength.STRONG,
                f"The {which} is from an address of {who}",
                by=DecidedBy.MESSAGE,
            )
        else:
            account = f"A forwarder who is neither listed nor under [own] says that the message is from {who}"
            yield Clue("address", keys, Strength.GUESS, account, by=DecidedBy.MESSAGE)

    def _is_trusted(self, forwarder: str) -> bool:
        """The To field does not show who is one of us here, since the forwarder wrote it."""
        is_ours = not set(domains_of(forwarder)).isdisjoint(self.knowledge.settings.own.domains)
        return is_ours or bool(self._listed(forwarder))

    def _listed(self, address: str | None) -> tuple[str, ...]:
        """The senders who have this address. A portal's is nobody's."""
        return self.knowledge.with_email(address) if address and not _is_a_portal(address) else ()

    def _signature(self) -> Iterator[Clue]:
        signature, is_marked = _signature_in(self.message.own_words)
        page, called = analyse(as_a_page(signature)), self.knowledge.called
        for line in page.lines:
            if page.is_prose(line) and not page.has(line, "register"):
                continue
            if keys := self._named(line):
                account = f"The message's signature names {called(*keys)}"
                yield Clue("name", keys, Strength.WEAK, account, by=DecidedBy.MESSAGE)
            for what, keys, label in listed_numbers(page, line, self.knowledge):
                if not page.words.has("theirs", label):
                    # A customer may well quote the account that they have paid into.
                    strength = Strength.STRONG if is_marked and what != "IBAN" else Strength.WEAK
                    account = f"The {what} of {called(*keys)} is in the message's signature"
                    yield Clue("identifier", keys, strength, account, by=DecidedBy.MESSAGE)

    def _named(self, line: Line) -> tuple[str, ...]:
        """Those whose name begins the line, and does not run on into another."""
        passage = Passage([line])
        likely = self.knowledge.names_in([passage]).items()
        return tuple(
            key
            for key, names in likely
            if any(not hit.before and not further_words(hit) for hit in mentions(passage, names))
        )

    def _logos(self) -> Iterator[Clue]:
        """Weak, since a signature also shows partners, awards and ways to pay."""
        if not (self.message.pictures and self.knowledge.registry.logos):
            return
        sheet = Image.new("L", SHEET, 255)
        for row, encoded in enumerate(self.message.pictures):
            picture = Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG"])
            scale = min(ENLARGEMENT, PICTURE[0] / picture.width, PICTURE[1] / picture.height)
            size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
            sheet.paste(picture.resize(size), (150, 50 + row * (PICTURE[1] + 40)))
        page = SpottedPage(1, *SHEET, False, tuple(self.spotter().spot(np.asarray(sheet))))
        for clue in logo_clues(page, self.knowledge, ""):
            if clue.strength is Strength.STRONG:
                account = f"The message shows the logo of {self.knowledge.called(*clue.senders)}"
                yield Clue("logo", clue.senders, Strength.WEAK, account, by=DecidedBy.MESSAGE)


def as_a_page(texts: Sequence[str]) -> PageText:
    """The lines set one under another."""
    lines = tuple(
        Line(" ".join(split), Box(0, row * LINE_HEIGHT, SHEET[0], 10), 10, (100,) * len(split))
        for row, text in enumerate(texts)
        if (split := text.split())
    )
    return PageText(lines, *SHEET)


def _is_a_portal(address: str) -> bool:
    return any(map(PORTAL.fullmatch, domains_of(address)))


def _addressees(envelope: Envelope) -> Iterator[str]:
    return (domain for domain in envelope.to_domains if not FREE_MAIL.fullmatch(domain))


def _is_closing(line: str) -> bool:
    folded = fold(line.strip()) if len(line) < LONGEST_CLOSING else ""
    return folded == "--" or every_language().starts("closings", folded)


def _is_salutation(line: str) -> bool:
    return len(line) < LONGEST_CLOSING and every_language().starts("salutations", fold(line))


def _passages(text: str) -> Iterator[tuple[str, bool]]:
    """Part a body, with the mail that it quotes, into prose and signatures. True marks a signature."""
    marked, left, closed_at_depth = [], 0, 0
    for line in text.splitlines():
        unquoted = line.lstrip("> \t")
        depth = line.removesuffix(unquoted).count(">")
        if _is_closing(unquoted):
            left, closed_at_depth = SIGNATURE_LINES, depth
        elif depth != closed_at_depth or is_date_field(unquoted) or POSTSCRIPT.match(unquoted):
            left = 0
        marked.append((unquoted, left > 0))
        left -= 1
    for is_signature, run in groupby(marked, itemgetter(1)):
        yield "\n".join(line for line, _ in run), is_signature


def _signature_in(text: str) -> tuple[list[str], bool]:
    """The author's signature, and whether a closing or "--" marks it. If not, its start is a guess."""
    lines = text.splitlines()
    short = {at: fold(line.strip()) for at, line in enumerate(lines) if len(line) < LONGEST_CLOSING}
    closings = [at for at, line in enumerate(lines) if _is_closing(line)]
    thanks = [at for at, line in short.items() if every_language().is_only(line, "thanks")]
    gaps = [at for at, line in short.items() if not line]
    start = (closings[:1] or thanks[-1:] or gaps[-1:] or [len(lines)])[0] + 1
    return lines[start : start + SIGNATURE_LINES], bool(closings)
