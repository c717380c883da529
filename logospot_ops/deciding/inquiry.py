"""Gather a document's clues, reading no more of its text than the decision hangs on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.roles import Role
from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.policy import weigh
from logospot_ops.deciding.recognisers.identifiers import address_clues, identifier_clues
from logospot_ops.deciding.recognisers.learned import expected, learned_clues
from logospot_ops.deciding.recognisers.lettering import lettering_doubts
from logospot_ops.deciding.recognisers.logos import logo_clues, senders_by_logo
from logospot_ops.deciding.recognisers.messages import MessageRecogniser
from logospot_ops.deciding.recognisers.names import heads_the_page, name_clues
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.documents.payment_codes import PaymentCode, payment_code
from logospot_ops.documents.qr_codes import QrCode
from logospot_ops.documents.text.page_text import DocumentText, PageText
from logospot_ops.stacks.edges import Edges
from logospot_ops.stacks.piece import Edge

TEXT_RECOGNISERS: tuple[Callable[[Sheet], Iterable[Clue]], ...] = (
    name_clues,
    identifier_clues,
    address_clues,
)
"""For the senders that people have listed. What was learned counts only where these find nobody."""
MAY_START = 0.15
"""From this chance that a letter starts on a later page, the page must show that it is the sender's."""
UNSURE_EDGE = "It is unsure where in the stack this letter starts or ends"


def edges_of(text: DocumentText, knowledge: Knowledge) -> Edges:
    return Edges(text, partial(senders_by_logo, knowledge=knowledge))


class Inquiry:
    """`pages` leaves out the blank ones. `given` are the clues from outside the pages."""

    def __init__(
        self,
        pages: Sequence[SpottedPage],
        text: DocumentText,
        knowledge: Knowledge,
        given: Sequence[Clue],
        message: MessageRecogniser | None = None,
        edges: Edge = "sure",
    ) -> None:
        self.pages, self.text, self.knowledge = pages, text, knowledge
        self.clues = list(given)
        self.front = list(pages[:1])
        """The letter's first page, behind its cover sheet if it has one."""
        self.other_letters: set[int] = set()
        """Pages on which another sender's letter seems to start."""
        if pages:
            self._search_the_front()
        if message:  # Only now, so that a known From does not spare a scan from being read.
            self._consult(message)
        if pages:
            self._search_for_other_letters(edges)

    def sheets(self) -> Iterator[Sheet]:
        """Every page, read whole as it is reached."""
        return (self.sheet(page, self.text.whole(page.number)) for page in self.pages)

    def qr_codes(self) -> Iterator[tuple[int, QrCode]]:
        """Every QR code with its page's number. A page is searched as it is reached."""
        return ((page.number, code) for page in self.pages for code in self.text.qr_codes(page.number))

    def payment_codes(self) -> Iterator[PaymentCode]:
        """The EPC and Swiss codes among them."""
        read = ((code.content, page, code.box) for page, code in self.qr_codes() if code.content)
        return filter(None, starmap(payment_code, read))

    def may_read(self, page: SpottedPage) -> bool:
        """False for a scan that its logo decides, if the settings ask for that."""
        is_spared = self.knowledge.settings.logo_alone and senders_by_logo(page, self.knowledge)
        return not is_spared or self.text.own(page.number) is not None

    def _search_the_front(self) -> None:
        first, *later = self.pages
        self._search(first)
        if later and self._is_cover(first, later[0]):
            self.front.append(later[0])
            on_cover, self.clues = self.clues, []
            self._search(later[0])
            self.clues += on_cover

    def _search(self, page: SpottedPage) -> None:
        """Try the logos, then the text from the cheapest reading on, then what was learned."""
        text, knowledge = self.text, self.knowledge
        logos = list(
            logo_clues(page, knowledge, self._place(page), lambda: self.sheet(page, text.whole(page.number)))
        )
        self.clues += logos
        for clue in logos if not knowledge.settings.logo_alone else ():
            if clue.strength is Strength.STRONG:
                head = text.lettered(page.number) if text.own(page.number) else text.head(page.number)
                self.clues += lettering_doubts(clue, self.sheet(page, head))
        named = [key for clue in self.clues if clue.strength is Strength.WEAK for key in clue.senders]
        if knowledge.reads_text or any(knowledge.registry.senders[key].name for key in named):
            self.clues += self._by_text(page)
        if knowledge.registry.learned.senders and weigh(self.clues).status == "unknown":
            self.clues[:0] = learned_clues(self.sheet(page, text.lettered(page.number)))

    def _by_text(self, page: SpottedPage) -> list[Clue]:
        """Behind a known logo only the head is read, unless its IBANs will be checked anyway."""
        text, known = self.text, weigh(self.clues)
        if known.status == "known":
            has_ibans = known.sender and self.knowledge.registry.senders[known.sender].ibans
            reading = text.whole if has_ibans else text.head if self.may_read(page) else text.own
            return self._read(page, reading(page.number))
        clues = self._read(page, ends := text.own(page.number) or text.ends(page.number))
        if weigh(self.clues + clues).status == "unknown":
            clues = self._read(page, text.lettered(page.number))
        is_open = weigh(self.clues + clues).status == "unknown"
        hints = [clue for clue in self.clues + clues if clue.strength is Strength.WEAK]
        # A name or number in the footer counts only in the light of what stands over it, such as "Pay to".
        rests_on_the_foot = not is_open and all(
            2 * c.evidence["box"][1] > page.height for c in clues if "box" in c.evidence
        )
        if not ends.is_whole and ((is_open and hints) or rests_on_the_foot):
            return self._read(page, text.whole(page.number))
        return clues

    def _consult(self, message: MessageRecogniser) -> None:
        """A learned sender with the department of a listed From is most likely the same firm."""
        registry, listed = self.knowledge.registry, message.believed_authors()
        places = {expected(registry, key) for key in listed}

        def is_a_double(clue: Clue) -> bool:
            key = clue.senders[0] if clue.evidence.get("learned") else None
            return bool(key and key not in listed and expected(registry, key) in places)

        self.clues = [clue for clue in self.clues if not is_a_double(clue)]
        self.clues += message.clues(self.clues)

    def _is_cover(self, first: SpottedPage, second: SpottedPage) -> bool:
        if senders_by_logo(first, self.knowledge):
            return False
        is_worth_reading = bool(senders_by_logo(second, self.knowledge)) or (
            self.knowledge.reads_text and analyse(self.text.ends(first.number)).may_be_cover_sheet
        )
        return is_worth_reading and analyse(self.text.whole(first.number)).is_cover_sheet

    def _search_for_other_letters(self, edges: Edge) -> None:
        """Known senders show by their clues, and strangers by the signs that any letter starts with.

        With edges that are not sure, a person has seen the pages or will, so only known senders are sought.
        """
        front, starts = weigh(self.clues), edges_of(self.text, self.knowledge)
        sender = front.sender if front.status == "known" else None
        doubts = [UNSURE_EDGE] * (edges == "doubtful")
        own_logos = starts.logos(self.front[-1])
        for before, page in pairwise(self.pages[len(self.front) - 1 :]):
            clues = [
                c
                for c in logo_clues(page, self.knowledge, self._place(page))
                if c.strength is Strength.STRONG
            ]
            logos = starts.logos(page)
            is_asked = not (logos & own_logos or doubts or self.other_letters) and (sender or edges == "sure")
            may_start = bool(is_asked) and starts.chance(before, page) >= MAY_START
            text = (
                self.text.lettered(page.number)
                if may_start or (logos - own_logos and not clues)
                else self.text.own(page.number)
            )
            named = self._named_on(self.sheet(page, text), sender) if text and sender else []
            others = [
                clue
                for clue in clues + named
                if clue.strength is Strength.STRONG and front.sender not in clue.senders
            ]
            if front.status == "unknown":  # Behind a stranger's page, a known sender's may be an enclosure.
                for clue in clues[:1]:
                    who = self.knowledge.called(clue.senders[0])
                    account = (
                        f"The logo of {who} first appears on page {page.number}, which may be an enclosure"
                    )
                    self.clues.append(replace(clue, strength=Strength.DOUBT, account=account))
            else:
                self.clues += others
            is_the_senders = any(sender in clue.senders for clue in clues + named)
            if edges == "sure" and (others or (may_start and not is_the_senders)):
                self.other_letters.add(page.number)
                doubts += [f"Another letter seems to start on page {page.number}"] * (not others)
        guess = (front.sender,) if front.sender else ()
        self.clues += (Clue("edge", guess, Strength.DOUBT, account, front.evidence) for account in doubts)

    def _named_on(self, sheet: Sheet, sender: str) -> list[Clue]:
        """Who wrote a later page. A form that goes with a letter may name the sender without a letterhead."""
        registry, page = self.knowledge.registry, sheet.analysis
        listed = [clue for recognise in TEXT_RECOGNISERS for clue in recognise(sheet)]
        learned = [
            replace(clue, senders=(sender,))
            if expected(registry, clue.senders[0]) == expected(registry, sender)
            else clue
            for clue in learned_clues(sheet)
        ]
        is_a_letter = page.greets or (page.lines_in(Role.ADDRESSEE) and page.writers)
        counts = (Strength.STRONG,) if is_a_letter else (Strength.STRONG, Strength.WEAK)
        if not is_a_letter and heads_the_page(sender, sheet):
            listed.append(Clue("name", (sender,), Strength.WEAK, f"Its name heads {sheet.place}"))
        return [clue for clue in listed + learned if clue.strength in counts]

    def _read(self, page: SpottedPage, text: PageText | None) -> list[Clue]:
        sheet = self.sheet(page, text) if text else None
        return [clue for recognise in TEXT_RECOGNISERS for clue in recognise(sheet)] if sheet else []

    def sheet(self, page: SpottedPage, text: PageText) -> Sheet:
        return Sheet(page, text, self.knowledge, self._place(page), partial(self.text.picture, page.number))

    def _place(self, page: SpottedPage) -> str:
        return f"page {page.number}" + " (behind a cover sheet)" * (page in self.front[1:])
