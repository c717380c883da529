"""What a Word file (ECMA-376) shows, read with python-docx."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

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
)

Element = Any
KNOWN_PARTS = re.compile(
    r"word/(?:(?:document|header|footer|footnotes|endnotes|comments|styles|settings|webSettings|fontTable"
    r"|numbering|people|intelligence)\w*\.xml|(?:theme|media|fonts|glossary|printerSettings)/.*)"
)
"""Those that are read, or show nothing. Charts, diagrams and embedded files are not among them."""
NOTES = re.compile(r"/word/(?:footnotes|endnotes|comments)\d*\.xml")
TWIP, EMU = 1 / 20, 1 / 12_700
"""In points."""
OFF = "0", "false", "off"
UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
"""Properties, tracked deletions, and the second form of a drawing for older programs."""
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
FIELDS = {"PAGE": PAGE_NUMBER, "NUMPAGES": PAGE_COUNT, "SECTIONPAGES": PAGE_COUNT}
MOST_PARENTS = 20
"""Of a style, which ends a circle."""


def sections(path: Path) -> Iterator[Section]:
    document = docx.Document(str(path))
    styles, part = _Styles(document.styles.element), document.part
    margins: dict[str, dict[str, Any]] = {"header": {}, "footer": {}}
    parts = sorted(part.package.iter_parts(), key=lambda each: each.partname)
    notes = [each for each in parts if NOTES.fullmatch(each.partname)]
    runs_on: Section | None = None
    for elements, layout in _by_section(document.element.body):
        paper = _paper(layout)
        section = Section(paper, list(_Story(part, styles, paper).blocks(elements)))
        for kind, found in ("header", section.headers), ("footer", section.footers):
            for reference in layout.iterfind(qn(f"w:{kind}Reference")):  # Else the last section's hold.
                margins[kind][reference.get(qn("w:type"))] = part.related_parts[reference.get(qn("r:id"))]
            found |= {name: _whole(margin, styles, paper) for name, margin in margins[kind].items()}
            found.setdefault("first", [])
            if not _is_on(layout.find(qn("w:titlePg"))):
                del found["first"]
            if not _is_on(document.settings.element.find(qn("w:evenAndOddHeaders"))):
                found.pop("even", None)
        is_continuous = _value(layout, "w:type") == "continuous"
        if runs_on and is_continuous and not layout.xpath("w:headerReference|w:footerReference"):
            runs_on.body += section.body
            continue
        if runs_on:
            yield runs_on
        runs_on = section
    if runs_on:
        runs_on.body += (block for note in notes for block in _whole(note, styles, runs_on.paper))
        yield runs_on


def _by_section(body: Element) -> Iterator[tuple[list[Element], Element]]:
    """A section's layout stands at its end."""
    elements = []
    body.get_or_add_sectPr()
    for element in body:
        elements.append(element)
        layout = element if _name(element) == "sectPr" else element.find(".//w:pPr/w:sectPr", nsmap)
        if layout is not None:
            yield elements, layout
            elements = []
    if elements:
        yield elements, body.sectPr


def _paper(layout: Element) -> Paper:
    size = {"width": _value(layout, "w:pgSz", "w"), "height": _value(layout, "w:pgSz", "h")}
    stated = size | {side: _value(layout, "w:pgMar", side) for side in Paper._fields[2:]}
    return Paper(**{name: abs(_points(value)) for name, value in stated.items() if value})


def _whole(part: Any, styles: "_Styles", paper: Paper) -> list[Block]:
    return list(_Story(part, styles, paper).blocks(parse_xml(part.blob)))


class _Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in root.iterfind(qn("w:style"))}
        self._defaults = root.findall("w:docDefaults/*", nsmap)
        self._plain = next(iter(root.xpath("w:style[@w:type='paragraph'][@w:default='1']/@w:styleId")), None)
        self.line_of = cache(self._line_of)

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        """What holds its properties, the nearest first."""
        return [paragraph, *self.line_of(_value(paragraph, "w:pPr/w:pStyle") or self._plain), *self._defaults]

    def _line_of(self, name: str | None) -> list[Element]:
        line: list[Element] = []
        while name in self._by_id and len(line) < MOST_PARENTS:
            line.append(self._by_id[name])
            name = _value(line[-1], "w:basedOn")
        return line


class _Story:
    """The body, a header, a footer or the notes."""

    def __init__(self, part: Any, styles: _Styles, paper: Paper) -> None:
        self._part, self._styles, self._paper = part, styles, paper
        self._field = ""
        """The page field whose saved value is being passed over."""

    def blocks(self, elements: Iterable[Element]) -> Iterator[Block]:
        frame: tuple[dict[str, str], list[Block]] | None = None
        for element in _among(elements, "p", "tr", "altChunk"):
            if _name(element) == "altChunk":
                raise not_read("it takes some of its text from another file")
            if _name(element) == "tr":
                yield self._row(element)
                continue
            holders = self._styles.of_paragraph(element)
            blocks, place = list(self._paragraph(element, holders)), _first(holders, "w:pPr/w:framePr")
            if place is None or not place.get(qn("w:y")):
                yield from blocks
            elif frame and frame[0] == dict(place.attrib):  # Paragraphs with one place share a frame.
                frame[1].extend(blocks)
            else:
                frame = dict(place.attrib), blocks
                yield Paragraph([Run("", 0), self._frame(place, blocks)])

    def _row(self, row: Element) -> Row:
        cells = list(_among(row, "tc"))
        spans = [max(int(_value(cell, "w:tcPr/w:gridSpan") or 1), 1) for cell in cells]
        columns = row.getparent().iterfind("w:tblGrid/w:gridCol", nsmap)
        grid = [max(_points(column.get(qn("w:w"))), 1) for column in columns]
        if len(grid) < sum(spans):
            grid, spans = [1] * len(cells), [1] * len(cells)
        edges = list(accumulate(grid, initial=0))
        ends = pairwise(edges[column] / edges[-1] for column in accumulate(spans, initial=0)) if cells else ()
        return Row(
            [Cell(list(self.blocks(cell)), x, end - x) for cell, (x, end) in zip(cells, ends, strict=True)]
        )

    def _paragraph(self, paragraph: Element, holders: list[Element]) -> Iterator[Block]:
        def length(path: str, attribute: str) -> float:
            return _points(next(filter(None, (_value(each, path, attribute) for each in holders)), None))

        stops = [stop for each in holders for stop in each.iterfind("w:pPr/w:tabs/w:tab", nsmap)]
        kinds = {_points(stop.get(qn("w:pos"))): stop.get(qn("w:val")) for stop in reversed(stops)}
        shape = (
            ALIGNMENTS.get(_value(_first(holders, "w:pPr/w:jc"), ".") or "", 0),
            length("w:pPr/w:ind", "left"),
            length("w:pPr/w:spacing", "before"),
            length("w:pPr/w:spacing", "after"),
            [(place, ALIGNMENTS.get(kind, 0)) for place, kind in kinds.items() if kind != "clear"],
        )
        if _is_on(_first(holders, "w:pPr/w:pageBreakBefore")):
            yield PageBreak()
        style = _style([*paragraph.iterfind(qn("w:pPr")), *holders[1:]])
        items: list[Item] = [style]
        self._field = ""
        for item in self._items(paragraph, holders[1:], style):
            if isinstance(item, Run | Picture | Frame):
                items.append(item)
            else:
                yield from (Paragraph(items, *shape), item) if items[1:] else (item,)
                items = [style]
        yield Paragraph(items, *shape)

    def _items(self, parent: Element, holders: list[Element], style: Run) -> Iterator[Item | Block]:
        for element in parent:
            name = _name(element)
            if name == "r":
                own = [element, *self._styles.line_of(_value(element, "w:rPr/w:rStyle")), *holders]
                if not _is_on(_first(own, "w:rPr/w:vanish")):
                    yield from self._items(element, holders, _style(own))
            elif name == "t":
                yield style._replace(text="" if self._field else element.text or "")
            elif name in ("instrText", "fldSimple") and (field := _page_field(element)):
                self._field = field if name == "instrText" else ""
                yield style._replace(text=field)
            elif name == "fldChar" and element.get(qn("w:fldCharType")) == "end":
                self._field = ""
            elif name == "br" and element.get(qn("w:type")) == "page":
                yield PageBreak()
            elif name in CHARACTERS:
                yield style._replace(text=CHARACTERS[name])
            elif name in ("drawing", "pict", "object"):
                yield from self._drawing(element)
            elif name not in UNSEEN:
                yield from self._items(element, holders, style)

    def _drawing(self, drawing: Element) -> Iterator[Item]:
        """The pictures and text boxes of a drawing, under one another."""
        width, height = _drawing_size(drawing)
        shown = list(_among(drawing, "blip", "imagedata", "txbxContent", "textpath"))
        images = [each for each in shown if _name(each) in ("blip", "imagedata") and _link(each)]
        pictures = [Picture(self._image(each), width, height / len(images)) for each in images]
        blocks: list[Block] = [Paragraph([picture]) for picture in pictures]
        for each in shown:
            blocks += [Paragraph([Run(each.get("string"))])] if each.get("string") else self.blocks(each)
        anchor, paper = drawing.find(qn("wp:anchor")), self._paper
        if anchor is not None:
            x, _ = _offset(anchor.find(qn("wp:positionH")), paper.left, paper.measure, paper.width, width)
            y, moves = _offset(anchor.find(qn("wp:positionV")), paper.top, 0, paper.height, height)
            yield Frame(blocks, x, y, width, moves)
        elif len(blocks) == len(pictures):
            yield from pictures
        else:
            yield Frame(blocks, paper.left, 0, width, moves=True)

    def _image(self, image: Element) -> bytes:
        if _link(image) not in self._part.related_parts:
            raise not_read("it shows a picture that is not in the file")
        return self._part.related_parts[_link(image)].blob

    def _frame(self, place: Element, blocks: list[Block]) -> Frame:
        paper = self._paper
        x, y, width = (_points(place.get(qn(f"w:{name}"))) for name in "xyw")
        across, down = (place.get(qn(f"w:{name}Anchor"), "page") for name in "hv")
        x += paper.left * (across != "page")
        return Frame(blocks, x, y + paper.top * (down == "margin"), width or paper.width - x, down == "text")


def _offset(position: Element, margin: float, measure: float, side: float, size: float) -> tuple[float, bool]:
    """Where a drawing starts along one side of the paper, and whether that counts from its paragraph."""
    origin = position.get("relativeFrom")
    offset = float(position.findtext(qn("wp:posOffset")) or 0) * EMU
    align = position.findtext(qn("wp:align")) or ""
    share = 1 if align == "bottom" else ALIGNMENTS.get(align, 0)
    if origin in ("paragraph", "line"):
        return offset, True
    if origin in ("page", "leftMargin", "topMargin"):
        return offset + share * (side - size), False
    measure = measure or side - 2 * margin
    if origin in ("rightMargin", "bottomMargin"):
        return margin + measure + offset, False
    return margin + offset + share * (measure - size), False


def _drawing_size(drawing: Element) -> tuple[float, float]:
    if (extent := drawing.find("*/wp:extent", nsmap)) is not None:
        return float(extent.get("cx")) * EMU, float(extent.get("cy")) * EMU
    css = ";".join(shape.get("style", "") for shape in drawing)  # VML, as Word 2003 wrote it.
    stated = {name: _points(size) for name, size in re.findall(r"(?<![\w-])(width|height):([\d.]+pt)", css)}
    return stated.get("width", 200), stated.get("height", 100)


def _link(image: Element) -> str | None:
    return image.get(qn("r:embed")) or image.get(qn("r:id")) or image.get(qn("r:link"))


def _page_field(element: Element) -> str | None:
    words = (element.get(qn("w:instr")) or element.text or "").split()
    return FIELDS.get(words[0].upper()) if words else None


def _style(holders: list[Element]) -> Run:
    half_points = _value(_first(holders, "w:rPr/w:sz"), ".") or "20"
    size = float(half_points) / 2 if half_points[-1].isdigit() else _points(half_points)
    return Run("", size, _is_on(_first(holders, "w:rPr/w:b")))


def _among(elements: Iterable[Element], *names: str) -> Iterator[Element]:
    """The outermost elements with those names, through content controls and whatever else wraps them."""
    for element in elements:
        if _name(element) in names:
            yield element
        elif _name(element) not in UNSEEN:
            yield from _among(element, *names)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _first(holders: Iterable[Element], path: str) -> Element | None:
    return next((found for each in holders for found in each.iterfind(path, nsmap)), None)


def _value(element: Element | None, path: str, attribute: str = "val") -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else found.get(qn(f"w:{attribute}"))


def _is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(qn("w:val")) not in OFF


def _points(length: str | None) -> float:
    """A bare number is in twips."""
    return points(length) if length and length[-1].isalpha() else float(length or 0) * TWIP
