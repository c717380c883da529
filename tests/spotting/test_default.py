from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks import spotting_stages
from logospot_ops.demo import logos
from logospot_ops.spotting.match import THRESHOLD, VARIANT
from logospot_ops.spotting.methods import make_spotter
from tests.spotting import sheets
from tests.spotting.sheets import BANK, LABS, QUAY, STRANGER, bitonal, lettering, on_white, sheet, stamped


def judge_of(images):
    gallery = sheets.gallery_of(images)
    spotter = make_spotter(gallery)
    return lambda page: sheets.verdict_on(page, gallery, spotter)


@pytest.fixture(scope="module")
def verdict():
    return judge_of(sheets.enrolled())


def faxed(page):
    return bitonal(page.resize((page.width, page.height // 2), Image.Resampling.BOX)).resize(page.size)


def speckled(page):
    specks = np.random.default_rng(0).random(page.size[::-1]) < 0.02
    return Image.fromarray(np.where(specks, np.uint8(60), page))


def ruled(page):
    ImageDraw.Draw(page).line((0, 112, 800, 112), 0, 2)
    return page


def washed_out(page):
    return Image.fromarray(spotting_stages.washed_out(np.asarray(page)))


def grainy(page):
    grain = np.random.default_rng(0).random((page.height // 2, page.width // 2)) < 0.2
    return Image.fromarray(np.where(np.kron(grain, np.ones((2, 2))), np.uint8(0), bitonal(page, 200)))


WEAR = {
    "clean": lambda page: page,
    "bitonal": bitonal,
    "faxed": faxed,
    "faint": lambda page: page.point(lambda value: 185 + value * 70 // 255),
    "on grey paper": lambda page: page.point(lambda value: value * 0.7),
    "skewed": lambda page: page.rotate(6, Image.Resampling.BILINEAR, fillcolor=255),
    "light on dark": ImageOps.invert,
    "speckled": speckled,
    "stretched": lambda page: page.resize((page.width, round(1.2 * page.height))),
    "dithered": lambda page: page.resize((1600, 1280)).convert("1").convert("L").reduce(2),
    "under a rule": ruled,
    "cut by the edge": lambda page: page.crop((100, 0, 800, 640)),
    "a fax without its resolution": lambda page: page.resize((1040, 400)).crop((0, 0, 640, 400)),
}


@pytest.mark.parametrize("sender", [BANK, QUAY, LABS])
@pytest.mark.parametrize("wear", WEAR)
def test_names_the_sender_of_a_worn_page(verdict, wear, sender):
    assert verdict(WEAR[wear](sheet(logos.logo(sender)))).sender == sender


@pytest.mark.parametrize("width", [130, 300, 700])
def test_boxes_the_logo_at_any_size(verdict, width):
    logo = logos.logo(QUAY)
    (match,) = verdict(sheet(logo, width=width)).counted
    assert match.box == pytest.approx((60, 50, width, width * logo.height / logo.width), abs=5)


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_tells_how_the_page_is_turned(verdict, angle):
    (match,) = verdict(sheet(logos.logo(BANK)).rotate(-angle, expand=True)).counted
    assert (match.angle - angle + 180) % 360 == pytest.approx(180, abs=2)


def test_reports_every_sender_on_a_page(verdict):
    found = verdict(stamped(sheet(logos.logo(BANK)), logos.logo(LABS), width=200, at=(520, 200)))
    assert {match.sender for match in found.counted} == {BANK, LABS}
    assert found.sender is None


@pytest.mark.parametrize("wear", WEAR)
def test_a_stranger_is_not_named(verdict, wear):
    assert not verdict(WEAR[wear](sheet(logos.logo(STRANGER)))).counted


@pytest.mark.parametrize("wear", ["clean", "faxed"])
@pytest.mark.parametrize(("emblem", "name"), [(BANK, STRANGER), (STRANGER, QUAY), (LABS, None), (None, BANK)])
def test_a_shared_emblem_or_name_is_not_the_sender(verdict, emblem, name, wear):
    logo = on_white(logos.logo(name)) if name else Image.new("L", (700, 200), 255)
    logo.paste(255, (0, 0, 210, 200))
    if emblem:
        logo.paste(on_white(logos.logo(emblem)).crop((0, 0, 205, 200)))
    assert not verdict(WEAR[wear](sheet(logo))).counted


def emblem_with(above="", beside=""):
    logo, font = Image.new("L", (640, 300), 255), sheets.font(60, logos.SANS_BOLD)
    emblem = on_white(logos.logo(BANK)).crop((0, 0, 205, 200))
    emblem = emblem.crop(ImageOps.invert(emblem).getbbox())
    logo.paste(emblem, (60, 80))
    ImageDraw.Draw(logo).text((60 + emblem.width // 2, 72), above, 0, font, anchor="ms")
    ImageDraw.Draw(logo).text((68 + emblem.width, 170), beside, 0, font, anchor="lm")
    return logo


@pytest.mark.parametrize(
    ("known", "printed"),
    [
        ({"above": "AVON"}, {}),
        ({}, {"above": "AVON"}),
        ({}, {"beside": "NORTH"}),
        ({"beside": "NORTH"}, {"beside": "SOUTH"}),
    ],
    ids=["a word missing", "a word more above", "a word more beside", "another word"],
)
def test_a_relative_of_the_logo_is_a_variant(known, printed):
    verdict = judge_of({"group": emblem_with(**known)})
    assert verdict(sheet(emblem_with(**known), width=400)).sender == "group"
    assert VARIANT <= verdict(sheet(emblem_with(**printed), width=400)).guess.score < THRESHOLD


def station(number):
    logo = Image.new("L", (240, 260), 60)
    pen = ImageDraw.Draw(logo)
    pen.text((120, 50), "WAVE", 255, sheets.font(68, logos.SANS_BOLD), anchor="mm")
    pen.line((0, 95, 240, 95), 255, 6)
    pen.text((120, 178), number, 255, sheets.font(140, logos.SANS_BOLD), anchor="mm")
    return logo


def test_grain_is_no_ring_around_a_logo_and_hides_none():
    verdict, ringed = judge_of({"wave": station("17")}), sheet(station("17"), width=150, at=(120, 90))
    assert verdict(grainy(ringed)).sender == "wave"
    ImageDraw.Draw(ringed).ellipse((70, 46, 320, 296), None, 0, 4)
    assert VARIANT <= verdict(grainy(ringed)).guess.score < THRESHOLD


@pytest.mark.parametrize(("printed", "sender"), [(BANK, BANK), (LABS, LABS), (STRANGER, None)])
def test_a_washed_out_print_is_known_by_its_outline(verdict, printed, sender):
    assert verdict(washed_out(sheet(logos.logo(printed)))).sender == sender


def test_a_line_drawing_is_not_a_simple_solid_logo():
    solid, drawn = (Image.new("L", (220, 240), 255) for _ in range(2))
    corners = [(110, 10), (210, 65), (210, 175), (110, 230), (10, 175), (10, 65)]
    ImageDraw.Draw(solid).polygon(corners, 0)
    ImageDraw.Draw(drawn).polygon(corners, None, 0, 18)
    for corner in corners[1::2]:
        ImageDraw.Draw(solid).line([(110, 120), corner], 255, 6)
        ImageDraw.Draw(drawn).line([(110, 120), corner], 0, 18)
    assert not judge_of({"cube": solid})(sheet(drawn, width=120)).counted


def test_one_other_digit_is_another_sender():
    verdict = judge_of({"wave-17": station("17"), "wave-32": station("32")})
    named = {
        n: verdict(sheet(station(n), width=130)).sender for n in ["17", "32", "12", "37", "52", "33", "7"]
    }
    assert {n: sender for n, sender in named.items() if sender} == {"17": "wave-17", "32": "wave-32"}


def test_the_same_logo_for_two_senders_is_a_tie():
    found = judge_of({"one": logos.logo(BANK), "other": logos.logo(BANK)})(sheet(logos.logo(BANK)))
    assert found.sender is None
    assert {match.sender for match in found.counted + found.ties} == {"one", "other"}


def test_a_disc_does_not_claim_a_punched_hole_nor_a_letter_a_headline():
    disc = Image.new("L", (120, 120), 255)
    ImageDraw.Draw(disc).ellipse((10, 10, 110, 110), 0)
    page = stamped(sheet(disc, width=50), lettering("A  NOTICE"), width=450, at=(200, 100))
    found = judge_of({"disc": disc, "letter": lettering("A")})(page)
    assert not found.counted
    assert found.guess.plain


def test_a_hole_at_the_edge_is_not_a_logo_whose_other_parts_would_lie_beyond():
    paw, page = Image.new("L", (200, 200), 255), sheet()
    for toe_or_pad in (50, 50, 195, 195), (5, 60, 40, 110), (5, 135, 40, 185):
        ImageDraw.Draw(paw).ellipse(toe_or_pad, 0)
    verdict = judge_of({"paw": paw})
    assert verdict(sheet(paw, width=100)).sender == "paw"
    assert not verdict(stamped(page, paw, width=100, at=(-23, 100))).counted


def test_a_wordmark_counts_in_a_letterhead_but_not_in_an_address():
    wordmark = lettering("Norvale")
    verdict, address = judge_of({"norvale": wordmark}), sheet()
    lines = "Accounts Payable\nNorvale\n14 Station Road"
    ImageDraw.Draw(address).text((60, 150), lines, 0, sheets.font(24, logos.SANS_BOLD), spacing=9)
    assert verdict(sheet(wordmark, width=200)).sender == "norvale"
    assert not verdict(address).counted


def test_small_print_in_a_corner_of_the_box_may_change():
    def wordmark(line):
        logo = Image.new("L", (900, 260), 255)
        pen = ImageDraw.Draw(logo)
        pen.text((10, 235), "N", 0, sheets.font(300, logos.SANS_BOLD), anchor="ls")
        pen.text((270, 165), "orvale", 0, sheets.font(170, logos.SANS_BOLD), anchor="ls")
        pen.text((870, 235), line, 0, sheets.font(36), anchor="rs")
        return logo

    verdict = judge_of({"norvale": wordmark("14 STATION ROAD, LEEDS")})
    for line in "A division of Tarn Holdings", "":
        assert verdict(sheet(wordmark(line), width=350)).sender == "norvale"


def test_an_emblem_over_a_wide_name_on_a_strangers_tile_is_a_variant():
    emblem, tile = emblem_with(), Image.new("L", (800, 420), 255)
    tile.paste(emblem, (250, -50))
    ImageDraw.Draw(tile).text((400, 238), "WESTFIELD", 0, sheets.font(110, logos.SANS_BOLD), anchor="mt")
    found = judge_of({"group": emblem})(sheet(ImageOps.invert(tile), width=330))
    assert VARIANT <= found.guess.score < THRESHOLD


def loose_crop():
    page = sheet(logos.logo(BANK), width=400, at=(60, 190))
    return bitonal(page.crop((30, 160, 500, 342)))


def beside_an_address():
    page = sheet(logos.logo(BANK), width=400)
    ImageDraw.Draw(page).text((474, 50), "Remit to:\n14 Station Road\nLeeds\nLS1 4DY", 0, sheets.font(16))
    return page.crop((40, 30, 500, 185))


def white_artwork():
    image = Image.new("RGBA", logos.logo(BANK).size, "white")
    image.putalpha(ImageOps.invert(on_white(logos.logo(BANK))).point(lambda value: 255 * (value > 80)))
    return image


CROPS = {
    "loose, with scraps of text": loose_crop,
    "with scraps of an address": beside_an_address,
    "clipped at the top": lambda: sheet(logos.logo(BANK), width=400).crop((40, 63, 480, 185)),
    "clipped at the side": lambda: sheet(logos.logo(BANK), width=400).crop((72, 30, 480, 185)),
    "white on transparent": white_artwork,
    "light on a dark banner": lambda: ImageOps.expand(ImageOps.invert(on_white(logos.logo(BANK))), 40, 0),
    "on tinted paper": lambda: ImageOps.expand(on_white(logos.logo(BANK)), 30, 255).point(lambda v: v * 0.8),
    "tiny": lambda: logos.logo(BANK).reduce(5),
    "huge": lambda: logos.logo(BANK).resize([4 * side for side in logos.logo(BANK).size]),
    "16 bits": lambda: Image.fromarray(np.asarray(on_white(logos.logo(BANK))).astype(np.uint16) * 257),
    "with a palette": lambda: logos.logo(BANK).quantize(32),
}


@pytest.mark.parametrize("crop", CROPS)
def test_any_crop_serves(crop):
    assert judge_of({BANK: CROPS[crop]()})(bitonal(sheet(logos.logo(BANK)))).sender == BANK


@pytest.mark.parametrize("size", [(1, 1), (15, 900), (17, 17), (3000, 18), (300, 200)])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)])
def test_odd_pages_have_no_sender(verdict, size, levels):
    assert not verdict(np.random.default_rng(0).integers(*levels, size, np.uint8)).counted


def test_threads_may_share_a_spotter(verdict):
    senders = [BANK, QUAY, LABS] * 3
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(verdict, [sheet(logos.logo(sender)) for sender in senders])
        assert [each.sender for each in found] == senders
