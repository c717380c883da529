"""One page, as a recogniser sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from logospot_ops.analysis.page import PageAnalysis, analyse
from logospot_ops.analysis.phrases import Passage
from logospot_ops.analysis.survey import SpottedPage
from logospot_ops.deciding.decision import Evidence
from logospot_ops.deciding.knowledge import Knowledge
from logospot_ops.documents.page import Grey
from logospot_ops.documents.text.page_text import Line, PageText, around


@dataclass(frozen=True)
class Sheet:
    page: SpottedPage
    text: PageText
    """Of a scan it may hold only the head and the foot."""
    knowledge: Knowledge
    place: str
    """What a reason calls it: "page 2 (behind a cover sheet)"."""
    picture: Callable[[], Grey]

    @property
    def analysis(self) -> PageAnalysis:
        return analyse(self.text)

    @cached_property
    def passage(self) -> Passage:
        """Block by block, since a name on two lines may have a column beside it."""
        return Passage(line for block in self.analysis.blocks for line in block)

    def evidence(self, *lines: Line) -> Evidence:
        box = self.text.on_page(around([line.box for line in lines]), self.page.width, self.page.height)
        return Evidence(page=self.page.number, box=list(box))
