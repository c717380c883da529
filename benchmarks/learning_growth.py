"""Whether `logospot learn` grows in step with the letters: python -m benchmarks.learning_growth

Exits with 1 if it does not. The letters are invented, five of each sender. Two in three have a logo.
"""

import random
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from benchmarks.learning_sets import empty_mailroom
from benchmarks.processor_time import seconds_of
from logospot_ops.demo.letters import letter
from logospot_ops.demo.logos import FONTS, SANS_BOLD
from logospot_ops.mailroom.mailroom import Mailroom

SIZES, EACH = (200, 2000), 5
MOST_RATIO = 1.3
DEPARTMENTS = ("accounts", "legal", "research")


def word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).capitalize()


def logo(name: str, chance: random.Random) -> Image.Image:
    image = Image.new("L", (420, 120), 255)
    pen = ImageDraw.Draw(image)
    for tone in 0, 130, 60:
        pen.polygon([(chance.randrange(120), chance.randrange(120)) for _ in range(5)], tone)
    pen.text((126, 30), name, 0, ImageFont.truetype(FONTS / SANS_BOLD, 50))
    return image


def write_letters(folder: Path, count: int) -> None:
    for sender in range(count // EACH):
        chance, home = random.Random(sender), folder / DEPARTMENTS[sender % 7 % 3]
        name = word(chance)
        head = (
            f"{name} Trading Ltd",
            f"{sender + 1} {word(chance)} Road",
            f"Tel 01632 {chance.randrange(10**6):06}",
        )
        picture = logo(name, chance) if sender % 3 else None
        home.mkdir(parents=True, exist_ok=True)
        for number in range(EACH):
            data = letter(picture, letterhead=head, subject=f"Invoice {sender}-{number}")
            (home / f"{number}-{sender}.pdf").write_bytes(data)


def seconds_a_letter(count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        root, old = empty_mailroom(Path(folder, "mailroom"), DEPARTMENTS), Path(folder, "old")
        write_letters(old, count)
        seconds = seconds_of("learn", root, old, "--jobs", "1")
        routed = sum(bool(sender.department) for sender in Mailroom(root).registry.learned.senders.values())
    print(f"{count} letters: {seconds:.0f} s of processor time; {routed} senders learned of {count // EACH}")
    return seconds / count


if __name__ == "__main__":
    few, many = map(seconds_a_letter, SIZES)
    print(f"A letter costs {many / few:.2f} times as much among {SIZES[1]} as among {SIZES[0]}.")
    sys.exit(many / few > MOST_RATIO)
