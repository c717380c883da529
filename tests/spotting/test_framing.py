import pytest
from PIL import Image, ImageDraw, ImageOps

from logospot_ops.demo import logos
from tests.spotting.sheets import bitonal, font, sheet
from tests.spotting.test_default import WEAR, judge_of


def framed(name, frame):
    logo = Image.new("L", (760, 760 if frame == "ring" else 400), 255)
    pen, (width, height) = ImageDraw.Draw(logo), logo.size
    if frame == "diamond":
        pen.polygon([(8, 200), (380, 8), (752, 200), (380, 392)], outline=0, width=12)
    else:
        pen.ellipse((8, 8, width - 8, height - 8), 0 if frame == "solid oval" else None, 0, 14)
    if frame == "double oval":
        pen.ellipse((38, 38, width - 38, height - 38), None, 0, 6)
    pen.text((380, height / 2), name, 255 * (frame == "solid oval"), font(100, logos.SANS_BOLD), anchor="mm")
    return logo


def from_a_scan(logo):
    crop = bitonal(ImageOps.expand(logo, 30, 255).rotate(1.5, fillcolor=255).reduce(2))
    ImageDraw.Draw(crop).ellipse((20, 20, 23, 23), 0)
    return crop


@pytest.mark.parametrize("crop", [lambda logo: logo, from_a_scan], ids=["artwork", "scan"])
@pytest.mark.parametrize("frame", ["oval", "double oval", "solid oval", "ring", "diamond"])
def test_another_name_in_the_same_frame_is_a_stranger(frame, crop):
    verdict = judge_of({"berger": crop(framed("BERGER", frame))})
    for wear in "clean", "faxed", "skewed", "light on dark":
        named = [
            name
            for name in ["BERGER", "BECKER", "HARDEN", "Morrison", ""]
            if verdict(WEAR[wear](sheet(framed(name, frame), width=240))).sender
        ]
        assert named == ["BERGER"], wear
