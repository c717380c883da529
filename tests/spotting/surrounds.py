"""Logos that are a name in a stock surround, which many senders may share."""

from math import cos, pi, sin

from PIL import Image, ImageDraw

from logospot_ops.demo import logos
from tests.spotting.sheets import font

SIZE, CENTRE = (760, 500), (380, 250)
OVAL, RING = (10, 60, 750, 440), (140, 10, 620, 490)


def around(angle, radius):
    return CENTRE[0] + 1.5 * radius * cos(angle), CENTRE[1] + radius * sin(angle)


def double_oval(pen):
    pen.ellipse(OVAL, None, 0, 14)
    pen.ellipse((40, 90, 720, 410), None, 0, 6)


def roundel(pen):
    pen.ellipse(RING, None, 0, 14)
    pen.rectangle((60, 180, 700, 320), 255, 0, 12)


def wreath(pen):
    for leaf in range(-10, 42):
        x, y = around(leaf * pi / 30, 195 + 30 * (leaf % 2))
        pen.ellipse((x - 16, y - 8, x + 16, y + 8), 0)


def roof(pen):
    pen.line([(30, 190), (380, 10), (730, 190)], 0, 14)
    pen.line((100, 330, 660, 330), 0, 10)


def rules(pen):
    for y, width in (120, 4), (140, 8), (360, 8), (380, 4):
        pen.line((60, y, 700, y), 0, width)


def seal(pen):
    pen.ellipse(RING, None, 0, 10)
    pen.ellipse((240, 110, 520, 390), None, 0, 6)
    pen.regular_polygon((*CENTRE, 80), 3, fill=0)


SHIELD = [(110, 30), (240, 70), (380, 20), (520, 70), (650, 30), (660, 300), (380, 490), (100, 300)]
SURROUNDS = {
    "oval": lambda pen: pen.ellipse(OVAL, None, 0, 14),
    "double oval": double_oval,
    "solid oval": lambda pen: pen.ellipse(OVAL, 0),
    "ring": lambda pen: pen.ellipse(RING, None, 0, 10),
    "diamond": lambda pen: pen.polygon([around(n * pi / 2, 245) for n in range(4)], None, 0, 12),
    "shield": lambda pen: pen.polygon(SHIELD, None, 0, 12),
    "star": lambda pen: pen.polygon([around(n * pi / 16, 240 - n % 2 * 40) for n in range(32)], None, 0, 10),
    "roundel": roundel,
    "wreath": wreath,
    "roof": roof,
    "rules": rules,
    "seal": seal,
}


def surrounded(name, surround, size=90):
    logo = Image.new("L", SIZE, 255)
    SURROUNDS[surround](pen := ImageDraw.Draw(logo))
    if surround != "seal":
        pen.text(CENTRE, name, 255 * (surround == "solid oval"), font(size, logos.SANS_BOLD), anchor="mm")
        return logo
    legend = f"{name} * " * 2
    for place, character in enumerate(legend):
        mask = Image.new("L", SIZE)
        ImageDraw.Draw(mask).text((CENTRE[0], 62), character, 255, font(70, logos.SANS_BOLD), anchor="mm")
        logo.paste(0, mask=mask.rotate(-360 * place / len(legend), Image.Resampling.BICUBIC))
    return logo
