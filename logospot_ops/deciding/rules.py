"""The first rule of mailroom.toml that fits a document."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.phrases import Passage
from logospot_ops.deciding.decision import Evidence
from logospot_ops.deciding.settings import Rule
from logospot_ops.documents.invoices.invoice import Invoice
from logospot_ops.documents.text.page_text import PageText
from logospot_ops.languages.kinds import Kind
from logospot_ops.languages.vocabulary import every_language
from logospot_ops.senders.identifiers import domains_of


class Source(NamedTuple):
    """Some of a document's text. It is read only if the sources before it lack the phrase."""

    place: str
    """As a reason says it: "on page 2"."""
    passages: Callable[[], list[Passage]]
    page: int | None = None


@dataclass(frozen=True)
class Words:
    """Where a rule's phrases are looked for."""

    headings: Sequence[Source] = ()
    texts: Sequence[Source] = ()
    is_whole: bool = True
    """False for a file that cannot be read, in which an `unless` phrase cannot be ruled out."""

    @classmethod
    def on_pages(
        cls, numbers: Sequence[int], front: Sequence[int], text_of: Callable[[int], PageText]
    ) -> "Words":
        """`front` are the pages whose headings count."""

        def headings(number: int) -> list[Passage]:
            return [Passage(lines) for lines in analyse(text_of(number)).headings]

        def text(number: int) -> list[Passage]:
            return [Passage(text_of(number).lines)]

        return cls(
            [Source(f"in the heading of page {n}", cache(partial(headings, n)), n) for n in front],
            [Source(f"on page {n}", cache(partial(text, n)), n) for n in numbers],
        )

    @classmethod
    def of_texts(cls, titles: Sequence[str], texts: Sequence[str | None], place: str) -> "Words":
        """For what has words but no pages."""

        def source(*some: str | None) -> list[Source]:
            return [Source(f"in {place}", cache(lambda: [Passage.of(text) for text in some if text]))]

        return cls(source(*titles), source(*titles, *texts))

    @classmethod
    def of_invoice(cls, invoice: Invoice) -> "Words":
        """XML prints no title, so its heading is what such a document is called."""
        texts = [invoice.number, invoice.order_number, invoice.buyer_reference, *invoice.notes]
        texts += [text for party in (invoice.seller, invoice.buyer) for text in (party.name, party.address)]
        texts += [text for item in invoice.items for text in (item.name, item.description)]
        kind = Kind.CREDIT_NOTE if invoice.is_credit_note else Kind.INVOICE
        return cls.of_texts(every_language().firsts(f"titles.{kind}"), texts, "the e-invoice")

    def with_subject(self, subject: str | None) -> "Words":
        """A message's subject counts for its attachments."""
        more = Words.of_texts([subject] if subject else [], [], "the message's subject")
        return Words([*self.headings, *more.headings], [*self.texts, *more.texts], self.is_whole)


@dataclass(frozen=True)
class Facts:
    """What a rule may ask of a document, besides its words."""

    sender: str | None
    kind: Kind
    is_personal: bool = False
    recipients: Sequence[str] = ()
    folder: str = ""
    """Under the inbox."""


@dataclass(frozen=True)
class Fit:
    department: str
    """Or review."""
    account: str
    evidence: Evidence


def first_fit(rules: Iterable[tuple[int, Rule]], facts: Facts, words: Words) -> Fit | None:
    """`rules` are numbered."""
    for position, rule in rules:
        if not _fits_the_facts(rule, facts) or (rule.unless and not words.is_whole):
            continue
        heading = _find(rule.heading, words.headings)
        if rule.heading and not heading:
            continue
        anywhere = _find(rule.phrases, words.texts)
        if (rule.phrases and not anywhere) or _find(rule.unless, words.texts):
            continue
        if not (found := heading or anywhere):
            account = f"rule {position} applies" + f" to {facts.kind.phrase}" * bool(rule.kind)
            return Fit(rule.department, account, Evidence(rule=position))
        phrase, source = found
        evidence = Evidence(rule=position, rule_phrase=phrase)
        evidence |= Evidence(rule_page=source.page) if source.page else {}
        return Fit(rule.department, f'rule {position} finds "{phrase}" {source.place}', evidence)
    return None


def _fits_the_facts(rule: Rule, facts: Facts) -> bool:
    """Only a rule that asks for personal mail fits it."""
    addressed = {each for address in facts.recipients for each in (address, *domains_of(address))}
    return (
        rule.sender in (None, facts.sender)
        and rule.personal == facts.is_personal
        and (not rule.kind or facts.kind in rule.kind)
        and (not rule.to or not addressed.isdisjoint(rule.to))
        and (not rule.folder or f"{facts.folder}/".casefold().startswith(f"{rule.folder}/".casefold()))
    )


def _find(phrases: Sequence[str], sources: Iterable[Source]) -> tuple[str, Source] | None:
    pairs = ((phrase, source) for source in sources for phrase in phrases)
    return next(((p, source) for p, source in pairs if any(each.find(p) for each in source.passages())), None)
