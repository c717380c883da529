"""Parts of a message that go where another of its parts goes."""

from collections.abc import Sequence
from typing import NamedTuple

from logospot_ops.deciding.decision import DecidedBy

REASONS = {
    "twin": "It is the XML of {}, and goes with it.",
    "terms": "It holds standard terms, and goes with {} of the same message.",
    "unnamed": "It names nobody, and goes with {} of the same message.",
}
WITH_PERSONAL_MAIL = "It came in one message with a letter that is marked as personal."


class Fellow(NamedTuple):
    """A decided part of the same message."""

    key: str
    sender: str | None
    department: str | None
    by: str | None
    companion: str | None


def leader_among(fellows: Sequence[Fellow], companion: str) -> Fellow | None:
    """The message's only other document, or else a recognised one, if all of those have one route."""
    documents = [
        each
        for each in fellows
        if not each.companion and each.by not in (DecidedBy.MESSAGE, DecidedBy.COMPANION)
    ]
    if not documents and companion == "terms":
        documents = [each for each in fellows if each.by == DecidedBy.MESSAGE and each.companion != "terms"]
    if len(documents) == 1:
        return documents[0]
    recognised = [each for each in documents if each.sender]
    is_one_route = len({(each.sender, each.department) for each in recognised}) == 1
    return recognised[0] if is_one_route else None
