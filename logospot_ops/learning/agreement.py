"""What people's filings of one sender's letters amount to. Only this says what is enough."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from logospot_ops.learning.letters import Filing, How, Letter
from logospot_ops.senders.learned import Standing

FILES = {How.FOLDER, How.REVIEW, How.ALWAYS, How.MOVED, How.CORRECTION}
MOST_TRIED = 20


@dataclass(frozen=True)
class Agreement:
    standing: Standing
    filed: dict[str, int]
    """The latest department first."""
    letters: list[Letter]
    """Those that show it."""


def standing_filings(letter: Letter) -> list[Filing]:
    """In order, without those that were undone."""
    kept: list[Filing] = []
    for filing in letter.filings:
        if filing.how in FILES:
            kept.append(filing)
        elif filing.how is How.UNDONE and kept:
            kept.pop()
    return kept


def latest_filings(letter: Letter) -> list[Filing]:
    """Where it lies now. There are several if it lay in several folders."""
    filings = standing_filings(letter)
    return [filing for filing in filings if filing.order == filings[-1].order]


def agreement(letters: Iterable[Letter], corrections: Sequence[Filing] = ()) -> Agreement:
    """`corrections` are those of the routes that this sender was given, whoever's the letters were."""
    filed = [(filing, letter) for letter in letters for filing in latest_filings(letter)]
    filed.sort(key=lambda pair: -pair[0].order)
    fresh_starts = [*corrections, *(filing for filing, _ in filed if filing.how is How.ALWAYS)]
    start = max(fresh_starts, key=lambda filing: filing.order, default=None)
    was_corrected = start is not None and start.how is How.CORRECTION
    if start:
        filed = [(filing, letter) for filing, letter in filed if filing.order >= start.order + was_corrected]

    counts = Counter(filing.department for filing, _ in filed if filing.department)
    if len(counts) > 1:
        examples = {filing.department: letter for filing, letter in filed}
        return Agreement(Standing.SEVERAL, counts, list(examples.values()))
    if start and not was_corrected:
        return Agreement(Standing.AGREED, counts, [filed[-1][1]])
    if pair := two_different([letter for _, letter in reversed(filed)]):
        return Agreement(Standing.AGREED, counts, pair)
    if start and start.department:
        return Agreement(Standing.CORRECTED, counts or {start.department: 1}, [])
    return Agreement(
        Standing.ONCE if filed else Standing.UNFILED, counts, [letter for _, letter in filed[-1:]]
    )


def two_different(letters: Sequence[Letter]) -> list[Letter]:
    """Two that are not copies of one letter, or none."""
    pairs = ([one, other] for one in letters[:MOST_TRIED] for other in letters)
    return next((pair for pair in pairs if pair[0].wording.differs_from(pair[1].wording)), [])
