"""Clues from what was learned: logos and lines from filed letters, and the addresses of filed mail.

No person has looked at a learned logo, so the page's name may always overrule it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from logospot_ops.analysis.logo_candidates import logo_candidates
from logospot_ops.deciding.clues import Clue, Strength
from logospot_ops.deciding.decision import DecidedBy, Evidence
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.deciding.recognisers.letterheads import letterhead_of
from logospot_ops.deciding.recognisers.lettering import lettering_doubts
from logospot_ops.deciding.recognisers.logos import is_low
from logospot_ops.deciding.recognisers.sheet import Sheet
from logospot_ops.senders.learned import Standing, Stationery
from logospot_ops.senders.letterhead import Letterhead
from logospot_ops.senders.registry import Registry
from logospot_ops.spotting.match import VARIANT, Match
from logospot_ops.spotting.verdict import judge, same_place

Sign = tuple[Clue, Stationery]


def learned_clues(sheet: Sheet) -> list[Clue]:
    if not sheet.knowledge.registry.learned.senders:
        return []
    letterhead = letterhead_of(sheet.analysis)
    return _as_trusted(
        [*_by_logo(sheet, letterhead), *_by_lines(sheet, letterhead)], sheet.knowledge.registry
    )


def learned_id_clues(ids: Iterable[str], what: str, by: DecidedBy, knowledge: Knowledge) -> list[Clue]:
    """For mail without pages. `ids` are as in `Letterhead.ids`, and `what` is what a reason calls them."""
    owners = (knowledge.registry.learned.ids.get(each) for each in ids)
    signs = [
        (
            Clue(
                "address",
                (key,),
                Strength.STRONG,
                f"{what} is one learned for {knowledge.called(key)}",
                by=by,
            ),
            own,
        )
        for key, own in filter(None, owners)
    ]
    return _as_trusted(signs, knowledge.registry)


def expected(registry: Registry, key: str) -> str:
    """Where a sender's mail goes, or seems to. If nowhere, its key, so that it is like no other's."""
    learned = registry.learned.senders.get(key)
    guess = learned.guess if learned and learned.standing is not Standing.SEVERAL else None
    return (registry.department_of(key) or guess or f"/{key}").casefold()


def _as_trusted(signs: list[Sign], registry: Registry) -> list[Clue]:
    """Weaken what people's filing does not bear out yet. Senders whose mail goes one way count as one."""
    clues, first_for = [], dict[str, tuple[str, ...]]()
    trusted_places = {expected(registry, clue.senders[0]) for clue, stationery in signs if stationery.trusted}
    for clue, stationery in sorted(
        signs, key=lambda sign: (not sign[1].trusted, sign[0].strength is not Strength.STRONG)
    ):
        key, remark = clue.senders[0], ""
        place, strength = expected(registry, key), clue.strength
        if registry.senders[key].ignore:
            continue
        if not stationery.trusted and strength is Strength.STRONG:
            if registry.learned.senders[key].standing is Standing.CORRECTED:
                strength, remark = Strength.DOUBT, "; since a correction, people have yet to agree twice"
            elif trusted_places - {place}:
                strength, remark = (
                    Strength.DOUBT,
                    ", but it also fits a sender whose letters were filed differently",
                )
            else:
                strength, remark = Strength.GUESS, ", but too few of its letters have been filed alike"
        elif not stationery.trusted:
            strength = Strength.GUESS
        senders, evidence = first_for.setdefault(place, clue.senders), clue.evidence | {"learned": True}
        clues.append(
            replace(
                clue, senders=senders, strength=strength, account=clue.account + remark, evidence=evidence
            )
        )
    return clues


def _by_logo(sheet: Sheet, letterhead: Letterhead) -> Iterator[Sign]:
    page, knowledge = sheet.page, sheet.knowledge
    logos = knowledge.registry.learned.logos

    def fits(match: Match) -> bool:
        named = [known for known in logos[match.logo][1].letterheads if known.name]
        is_anothers = bool(named) and all(map(letterhead.contradicts, named))
        return match.score >= VARIANT and not is_anothers and not is_low(match.box, page, sheet.text.turn)

    # Since the page was searched, a logo may have been forgotten or given to another sender.
    matches = [replace(m, sender=logos[m.logo][0]) for m in page.matches if m.logo in logos and fits(m)]
    verdict = judge(matches, knowledge.registry.gallery, knowledge.threshold)
    counted = [*verdict.counted, *verdict.ties]
    for match in sorted(matches, key=lambda match: match not in counted):
        key, stationery, logo = logos[match.logo]
        suffices = match in counted and (logo.own or not stationery.trusted)
        scores = Evidence(score=round(match.score, 3), threshold=knowledge.threshold)
        evidence = Evidence(page=page.number, box=list(match.box), logo=match.logo) | scores
        like = "" if match in counted else "like "
        account = f"The logo on {sheet.place} is {like}one learned for {knowledge.called(key)}"
        strength = Strength.STRONG if suffices else Strength.WEAK
        clue = Clue("logo", (key,), strength, account, evidence, DecidedBy.LOGO)
        if key in knowledge.registry.with_logos and _has_a_rival(match, page.matches):
            continue
        if not logo.variant or (suffices and _has_its_senders_words(clue, sheet, letterhead)):
            yield clue, stationery


def _has_a_rival(match: Match, matches: Iterable[Match]) -> bool:
    """Whether another sender's logo resembles the same print."""
    return any(
        m.sender != match.sender and m.score >= VARIANT and same_place(m.box, match.box) for m in matches
    )


def _has_its_senders_words(clue: Clue, sheet: Sheet, letterhead: Letterhead) -> bool:
    """Whether neither the letterhead nor the logo's small print names somebody else."""
    is_named = sheet.knowledge.registry.may_be_called(clue.senders[0], letterhead.name)
    return is_named and not any(lettering_doubts(clue, sheet))


def _by_lines(sheet: Sheet, letterhead: Letterhead) -> Iterator[Sign]:
    """Beside a picture, most of the lines are not enough: they may be a parent's, which collects for many.

    Where no filed letter had a picture, one on a scan is most likely a stamp or a note.
    """
    fitting = sheet.knowledge.registry.learned.letterheads_on(letterhead)
    is_pictured = bool(fitting and logo_candidates(sheet.picture(), sheet.analysis).boxes)
    writers = [writer.line for writer in sheet.analysis.writers[:1]]
    evidence = sheet.evidence(*writers) if writers else Evidence(page=sheet.page.number)
    for known, key, stationery in fitting:
        suffices = not is_pictured or (
            known.share_on(letterhead) == 1 if known.pictured else not letterhead.exact
        )
        like = "" if suffices else "like "
        account = f"The letterhead on {sheet.place} is {like}one learned for {sheet.knowledge.called(key)}"
        yield (
            Clue("letterhead", (key,), Strength.STRONG if suffices else Strength.WEAK, account, evidence),
            stationery,
        )
