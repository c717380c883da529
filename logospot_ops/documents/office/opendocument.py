"""What an OpenDocument text or spreadsheet shows, read with odfdo."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, product
from pathlib import Path

from odfdo import Document, Element, XmlPart

from logospot_ops.documents.office.flow import (
    ALIGNMENTS,
    PAGE_COUNT,
    PAGE_NUMBER,
    Block,
    Cell,
    Frame,
    Item,
    PageBreak,
    Paper,
    Paragraph,
    Picture,
    Row,
    Run,
    Section,
    not_read,
    points,
    too_long,
)
from logospot_ops.documents.office.grid import MOST_CELLS, MOST_COLUMNS, as_section

KNOWN_PARTS = re.compile(
    r"mimetype|(?:content|styles|meta|settings)\.xml|manifest\.rdf|layout-cache"
    r"|(?:META-INF|Pictures|media|Thumbnails|Configurations2|Fonts)/.*"
)
"""Those that are read, or show nothing. Charts and embedded files are not among them."""
PARAGRAPHS = "text:p", "text:h"
CELLS = "table:table-cell", "table:covered-table-cell"
UNSEEN = {
    "text:tracked-changes",
    "svg:title",
    "svg:desc",
    "dc:creator",
    "dc:date",
    "table:content-validations",
}
CHARACTERS = {
    "text:s": " ",
    "text:tab": "\t",
    "text:line-break": "\n",
    "text:page-number": PAGE_NUMBER,
    "text:page-count": PAGE_COUNT,
}
FAMILIES = dict.fromkeys(PARAGRAPHS, "paragraph") | {
    "text:span": "text",
    "draw:frame": "graphic",
    "table:table": "table",
    "table:table-column": "table-column",
    "table:table-cell": "table-cell",
}
"""Of each element's style."""
MARGINS = {"": "default", "-first": "first", "-left": "even"}
USUAL_COLUMN, WIDEST_COLUMN = 64, 450
MOST_PARENTS = 20
"""Of a style, which ends a circle."""


def sections(path: Path) -> Iterator[Section]:
    return _Reader(Document(io.BytesIO(path.read_bytes()))).sections()


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document, self._paper = document, Paper()
        self._part: XmlPart = document.content
        """Where automatic styles are sought. Those of the body and the headers may share their names."""
        self._styles = cache(self._styles_by_name)
        self._properties = cache(self._inherited)
        self._notes: list[Block] = []

    def sections(self) -> Iterator[Section]:
        body, styles = self._document.body, self._document.styles
        masters = {_stated(each, "style:name"): each for each in styles.get_elements("//style:master-page")}
        is_text = body.tag == "office:text"
        for element in [body] if is_text else _among(body.children, "table:table"):
            opening = next(_among(element.children, "table:table", *PARAGRAPHS), body) if is_text else element
            name = self._style_of(opening).get("style:master-page-name")
            master = masters.get(name or "", next(iter(masters.values()), None))
            self._paper = self._paper_of(master) if master is not None and is_text else Paper()
            section = (
                Section(self._paper, list(self._blocks(body.children))) if is_text else self._sheet(element)
            )
            if master is not None:
                self._add_margins(section, master, masters, is_text)
            section.body += self._notes
            self._notes = []
            yield section

    def _paper_of(self, master: Element) -> Paper:
        stated = self._properties(self._document.styles, "", _stated(master, "style:page-layout-name"))
        size = {side: points(stated.get(f"fo:page-{side}")) for side in ("width", "height")}
        size |= {side: points(stated.get(f"fo:margin-{side}")) for side in ("left", "right", "top", "bottom")}
        size |= {"header": size["top"], "footer": size["bottom"]}
        return Paper(**{name: length for name, length in size.items() if length})

    def _add_margins(
        self, section: Section, master: Element, masters: dict[str, Element], is_text: bool
    ) -> None:
        """A page style may hand over to another after the first page. Any others are on no page of ours."""
        following = masters.get(_stated(master, "style:next-style-name"), master)
        self._part = self._document.styles
        for margins, kind in (section.headers, "style:header"), (section.footers, "style:footer"):
            margins |= {
                name: found for end, name in MARGINS.items() if (found := self._margin(following, kind + end))
            }
            if following is not master:
                margins["first"] = self._margin(master, kind)
            for name, other in masters.items():
                if is_text and other is not master and other is not following:
                    margins |= {f"{name}{end} ": self._margin(other, kind + end) for end in MARGINS}
        self._part = self._document.content

    def _margin(self, master: Element, tag: str) -> list[Block]:
        shown = (each for each in _among(master.children, tag) if _stated(each, "style:display") != "false")
        return list(self._blocks(shown))

    def _blocks(self, elements: Iterable[Element]) -> Iterator[Block]:
        for element in _among(elements, "table:table", "draw:frame", *PARAGRAPHS):
            if element.tag == "draw:frame":
                yield Paragraph([Run("", 0), self._frame(element)])
                continue
            style = self._style_of(element)
            if style.get("fo:break-before") == "page":
                yield PageBreak()
            yield from (
                self._rows(element) if element.tag == "table:table" else [self._paragraph(element, style)]
            )

    def _paragraph(self, paragraph: Element, style: dict[str, str]) -> Paragraph:
        run = _run(style, Run("", 12))
        stops = (stop.split() for stop in style.get("tabs", "").splitlines())
        return Paragraph(
            [run, *self._items(paragraph, run)],
            ALIGNMENTS.get(style.get("fo:text-align", ""), 0),
            points(style.get("fo:margin-left")),
            points(style.get("fo:margin-top")),
            points(style.get("fo:margin-bottom")),
            [(points(place), ALIGNMENTS.get(kind, 0)) for place, kind in stops],
        )

    def _items(self, parent: Element, run: Run) -> Iterator[Item]:
        yield run._replace(text=re.sub(r"[ \t\r\n]+", " ", parent.text))
        for element in parent.children:
            if element.tag in CHARACTERS:
                yield run._replace(text=CHARACTERS[element.tag])
            elif element.tag == "draw:frame":
                yield self._frame(element)
            elif element.tag in ("text:note", "office:annotation", *PARAGRAPHS):  # The last, in a shape.
                self._notes += list(self._blocks([element]))
            elif (
                element.tag not in UNSEEN and (style := self._style_of(element)).get("text:display") != "none"
            ):
                yield from self._items(element, _run(style, run))
            yield run._replace(text=re.sub(r"[ \t\r\n]+", " ", element.tail or ""))

    def _frame(self, frame: Element) -> Picture | Frame:
        x, y, width, height = (
            points(_stated(frame, f"svg:{name}")) for name in ("x", "y", "width", "height")
        )
        # Of several images, the last is the plainest form of the same picture.
        images = [each for each in frame.children if each.tag == "draw:image"][-1:]
        pictures = [Picture(self._image(each), width or 100, height or 100) for each in images]
        blocks = [*(Paragraph([picture]) for picture in pictures), *self._blocks(frame.children)]
        anchor, style, paper = _stated(frame, "text:anchor-type"), self._style_of(frame), self._paper
        if pictures and anchor in ("as-char", ""):
            self._notes += blocks[1:]
            return pictures[0]
        is_on_page = {
            way: style.get(f"style:{way}-rel", anchor) == "page" for way in ("horizontal", "vertical")
        }
        x += ALIGNMENTS.get(style.get("style:horizontal-pos", ""), 0) * (paper.measure - width)
        x += 0 if is_on_page["horizontal"] else paper.left
        return Frame(blocks, x, y, width or paper.measure, moves=not is_on_page["vertical"])

    def _image(self, image: Element) -> bytes:
        name = _stated(image, "xlink:href").removeprefix("./")
        if name not in self._document.get_parts() or not isinstance(
            data := self._document.get_part(name), bytes
        ):
            raise not_read("it shows a picture that is not in the file")
        return data

    def _rows(self, table: Element) -> Iterator[Row]:
        cells, spans = self._cells(table)
        count = max((column + 1 for _, column in cells), default=0)
        widths = self._widths(table)
        widths += [USUAL_COLUMN] * (count - len(widths))
        total = sum(widths)
        for row, places in groupby(sorted(cells), lambda place: place[0]):
            yield Row(
                [
                    Cell(
                        cells[row, at],
                        sum(widths[:at]) / total,
                        sum(widths[at : at + spans[row, at]]) / total,
                    )
                    for _, at in places
                ]
            )

    def _sheet(self, table: Element) -> Section:
        cells, spans = self._cells(table)
        widths = self._widths(table) + [USUAL_COLUMN] * MOST_COLUMNS
        section = as_section(cells, widths.__getitem__, spans)
        section.body[:0] = self._blocks(each for each in table.children if each.tag == "table:shapes")
        return section

    def _widths(self, table: Element) -> list[float]:
        widths: list[float] = []
        for column in _among(table.children, "table:table-column", closed="table:table-row"):
            width = points(self._style_of(column).get("style:column-width")) or USUAL_COLUMN
            widths += [min(width, WIDEST_COLUMN)] * min(
                _count(column, "columns-repeated"), MOST_COLUMNS - len(widths)
            )
        return widths

    def _cells(self, table: Element) -> tuple[dict[tuple[int, int], list[Block]], dict[tuple[int, int], int]]:
        """The filled cells and their spans. Empty ones come by the million, and are only counted."""
        cells: dict[tuple[int, int], list[Block]] = {}
        spans, top = {}, 0
        for row in _among(table.children, "table:table-row"):
            left, rows = 0, _count(row, "rows-repeated")
            for cell in _among(row.children, *CELLS):
                columns = _count(cell, "columns-repeated")
                if blocks := self._cell(cell):
                    if len(cells) + rows * columns > MOST_CELLS or left + columns > MOST_COLUMNS:
                        raise too_long()
                    for place in product(range(top, top + rows), range(left, left + columns)):
                        cells[place], spans[place] = blocks, _count(cell, "columns-spanned")
                left += columns
            top += rows
        return cells, spans

    def _cell(self, cell: Element) -> list[Block]:
        """A spreadsheet's cell gives its paragraphs their style. A value without text is shown as it is."""
        style = self._style_of(cell)
        blocks: list[Block] = []
        for child in cell.children:
            if child.tag in PARAGRAPHS and not _stated(child, "text:style-name"):
                blocks.append(self._paragraph(child, {"fo:font-size": "10pt"} | style))
            else:
                blocks += self._blocks([child])
        values = (_stated(cell, f"office:{kind}value") for kind in ("string-", "date-", ""))
        return blocks or [Paragraph([Run(value, 10)]) for value in values if value]

    def _style_of(self, element: Element) -> dict[str, str]:
        family = FAMILIES.get(element.tag)
        name = _stated(element, f"{element.tag.partition(':')[0]}:style-name") if family else ""
        return self._properties(self._part, family, name) if family else {}

    def _inherited(self, part: XmlPart, family: str, name: str) -> dict[str, str]:
        """A style's properties of all kinds, with those of its parents."""
        known = self._styles(self._document.styles) | self._styles(part)
        line: list[Element] = []
        while name and (family, name) in known and len(line) < MOST_PARENTS:
            line.append(known[family, name])
            name = _stated(line[-1], "style:parent-style-name")
        if (family, "") in known:
            line.append(known[family, ""])
        properties: dict[str, str] = {}
        for style in reversed(line):
            for holder in style, *style.children:
                properties |= holder.attributes
            if stops := style.get_elements(".//style:tab-stop"):
                places = (
                    f"{_stated(s, 'style:position')} {_stated(s, 'style:type') or 'left'}" for s in stops
                )
                properties["tabs"] = "\n".join(places)
        return properties

    def _styles_by_name(self, part: XmlPart) -> dict[tuple[str, str], Element]:
        styles = part.get_elements("//style:style|//style:default-style|//style:page-layout")
        return {(_stated(each, "style:family"), _stated(each, "style:name")): each for each in styles}


def _run(style: dict[str, str], outer: Run) -> Run:
    size, weight = style.get("fo:font-size", "100%"), style.get("fo:font-weight")
    return Run(
        "",
        outer.size * float(size[:-1]) / 100 if size.endswith("%") else points(size),
        weight in ("bold", "600", "700", "800", "900") if weight else outer.bold,
    )


def _among(elements: Iterable[Element], *tags: str, closed: str = "") -> Iterator[Element]:
    """The outermost elements with those tags, through sections, lists and all else but `closed`."""
    for element in elements:
        if element.tag in tags:
            yield element
        elif element.tag not in UNSEEN and element.tag != closed:
            yield from _among(element.children, *tags, closed=closed)


def _stated(element: Element, attribute: str) -> str:
    return element.get_attribute_string(attribute) or ""


def _count(element: Element, what: str) -> int:
    return max(int(_stated(element, f"table:number-{what}") or 1), 1)
