"""How likely it is that a letter starts on a page. A page is read only if cheaper signs leave doubt."""

import json
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from math import exp

from logospot_ops.analysis.page import analyse
from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.documents.text.page_text import DocumentText
from logospot_ops.stacks.signs import (
    NEW_LOGO,
    Ends,
    Signs,
    page_signs,
    pair_signs,
    picture_signs,
)

STAGES = "pictures", "this page's text", "both pages' text"
SETTLED = 0.04
"""No more is read once the chance is this near to 0 or 1."""
BIAS = "bias"


class Edges:
    """The edges between one file's pages, which must not be blank."""

    def __init__(self, text: DocumentText, logos: Callable[[SpottedPage], set[str]]) -> None:
        """`logos` gives the senders whose logos a page bears."""
        self.text, self.logos = text, logos
        self._ends = lru_cache(2)(lambda number: Ends(analyse(text.ends(number))))

    def chance(self, before: SpottedPage, page: SpottedPage) -> float:
        """That a letter starts on `page`, in a stack where about every other page starts one."""
        is_free_to_read = bool(self.text.own(page.number) and self.text.own(before.number))
        for stage, signs in zip(STAGES, self.signs(before, page), strict=True):
            chance = chance_of(signs, weights()[stage])
            if stage != STAGES[0] and self._ends(page.number).page.is_terms:
                return 0.0
            # Pictures can only show a known sender's start. A stranger's may look like any later page.
            is_open = SETTLED < chance < 1 - SETTLED or (stage == STAGES[0] and not signs.get(NEW_LOGO))
            if not (is_free_to_read or is_open):
                break
        return chance

    def signs(self, before: SpottedPage, page: SpottedPage) -> Iterator[Signs]:
        """All that is known at each of STAGES."""
        signs = {BIAS: 1.0}
        if before.shape and page.shape:
            signs |= picture_signs(before.shape, page.shape, self.logos(before), self.logos(page))
        yield signs
        yield (signs := signs | page_signs(self._ends(page.number)))
        yield signs | pair_signs(self._ends(before.number), self._ends(page.number))

    def is_cover_sheet(self, page: SpottedPage) -> bool:
        return (
            not self.logos(page)
            and analyse(self.text.ends(page.number)).may_be_cover_sheet
            and analyse(self.text.whole(page.number)).is_cover_sheet
        )


def chance_of(signs: Signs, weights: Signs) -> float:
    return 1 / (1 + exp(-sum(value * weights[name] for name, value in signs.items())))


@cache
def weights() -> dict[str, Signs]:
    """By stage. `python -m benchmarks.fit_stacks` writes them."""
    return json.loads(files(__package__).joinpath("weights.json").read_bytes())
