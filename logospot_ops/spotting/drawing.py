"""A page with its matches drawn on, for checking a finding by eye."""

from pathlib import Path

from PIL import Image, ImageDraw

from logospot_ops.documents.reading import read_pages
from logospot_ops.spotting.findings import Finding

SURE, UNSURE = "#008a3e", "#d9480f"


def draw(finding: Finding) -> Image.Image:
    """The deciding page, or the first if there is not even a guess."""
    (page,) = read_pages(Path(finding.file), only=[finding.page or 1])
    picture = Image.fromarray(page.image).convert("RGB")
    pen, colour = ImageDraw.Draw(picture), SURE if finding.sender else UNSURE
    for match in finding.logos or filter(None, [finding.best]):
        x, y, width, height = match.box.scaled(1 / page.unit[0], 1 / page.unit[1])
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=3)
        label = f"{match.sender}{'' if finding.sender else '?'} {match.score:.2f}"
        pen.text((x, y + height + 4), label, colour, font_size=22, stroke_width=3, stroke_fill="white")
    return picture
