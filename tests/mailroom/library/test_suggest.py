import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from logospot_ops.analysis.logo_candidates import unread_logo_candidates
from logospot_ops.demo import logos
from logospot_ops.demo.letters import blank_page, joined, letter, letter_from, scanned
from logospot_ops.documents.page import PAGE_DPI, Box
from logospot_ops.mailroom import enrollment, review
from logospot_ops.mailroom.library import suggest as suggesting
from logospot_ops.mailroom.library.crops import crop_png
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.library.suggest import suggest
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.retrieval import entries
from logospot_ops.retrieval.entries import Find
from logospot_ops.retrieval.grouping import Group
from logospot_ops.senders.sender import Sender
from tests.mail import drop, note
from tests.pipeline import documents, make_mailroom, route
from tests.spotting.test_default import emblem_with


def received(room, **mail):
    for name, data in mail.items():
        drop(room, name, data)
    route(room)
    update_library(mailroom := Mailroom(room))
    return mailroom


def letters(prefix, company, count):
    return {f"{prefix}{n}": letter_from(company, subject=f"{prefix} {n}") for n in range(1, count + 1)}


def groups(room):
    return [sorted(hit.name for hit in group.documents) for group in suggest(Mailroom(room))]


def lettering(text, turn=0, framed=False):
    image = Image.new("L", (900, 200), 255)
    font = ImageFont.truetype(logos.FONTS / logos.SANS_BOLD, 130)
    ImageDraw.Draw(image).text((20, 20), text, 0, font)
    if framed:
        ImageDraw.Draw(image).rectangle((2, 2, font.getlength(text) + 40, 180), None, 0, 8)
    return image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


@pytest.fixture
def room(tmp_path):
    return make_mailroom(tmp_path, senders={})


def test_another_crop_of_an_ignored_logo_goes_with_it_and_a_logo_beside_it_stays():
    def mark(role, box):
        finds = [Find(page, box, 0.9, True) for page in (0, 1)]
        return suggesting._Mark(group=Group(0, box, 0.3, finds), role=role)

    crest, twin = mark("ignored", Box(100, 100, 200, 200)), mark("unknown", Box(120, 90, 160, 120))
    beside = mark("unknown", Box(700, 100, 300, 100))
    assert suggesting._without_twins([crest, twin, beside]) == [crest, beside]


def test_an_empty_queue_has_no_suggestions(room):
    assert groups(room) == []


def test_recurring_logos_are_grouped_and_enrolling_one_routes_its_mail(room):
    mailroom = received(
        room,
        **letters("v", "voltessa", 2),
        **letters("z", "zymora-labs", 2),
        z3=joined(blank_page(), letter_from("zymora-labs")),
        z4=scanned(letter_from("zymora-labs"), skew=180.5, bitonal=True, kind="TIFF"),
        once=letter_from("brightquay"),
        enclosure=joined(note(), letter_from("voltessa")),
        footer=letter(logos.logo("voltessa"), logo_at=(22, 260), letterhead=["Other People Ltd"]),
    )
    assert groups(room) == [["z1", "z2", "z3", "z4"], ["v1", "v2"]]

    enrollment.add_logo(mailroom, "zymora", crop_png(mailroom, suggest(mailroom)[0].logo), "ann")
    assert groups(room) == [["v1", "v2"]]
    enrollment.save_sender(mailroom, "zymora", Sender(department="research"), "ann")
    assert route(room) == {"research": ["z1", "z2", "z3", "z4"]}
    assert groups(room) == [["v1", "v2"]]


def test_headings_stamps_and_punched_holes_are_left_out_and_a_wordmark_is_not(room):
    holes = Image.new("L", (620, 80), 255)
    for x in 40, 500:
        ImageDraw.Draw(holes).ellipse((x, 5, x + 65, 70), 0)
    marks = {
        "heading": lettering("INVOICE"),
        "stamp": lettering("RECEIVED", 9),
        "framed stamp": lettering("OVERDUE", 7, framed=True),
        "holes": holes,
        "word": lettering("Quenby"),
    }
    received(
        room,
        **{f"{name}{n}": letter(mark, subject=str(n)) for name, mark in marks.items() for n in (1, 2, 3)},
    )
    assert groups(room) == [["word1", "word2", "word3"]]


def test_a_logo_that_looks_the_same_upside_down_is_grouped_from_heads_and_not_from_feet(room):
    windmill = Image.new("L", (400, 400), 255)
    for _ in range(4):
        ImageDraw.Draw(windmill).polygon([(200, 200), (200, 0), (350, 30), (260, 90), (300, 150)], 0)
        windmill = windmill.rotate(90)

    def sent(n, **place):
        return scanned(letter(windmill, subject=str(n), logo_width=20, **place), skew=n / 3, bitonal=True)

    heads = {f"head{n}": sent(n) for n in range(5)}
    received(room, **heads, **{f"foot{n}": sent(n, logo_at=(22, 260)) for n in range(5)})
    assert groups(room) == [list(heads)]


@pytest.mark.parametrize(("ground", "ink"), [("#003a70", "white"), ("#ffc72c", "black")])
def test_a_logo_on_a_band_is_suggested_and_a_heading_on_one_is_not(room, ground, ink):
    def on_a_band(mark, subject):
        band = Image.new("RGB", (2600, 360), ground)
        band.paste(ink, (260, 70), ImageOps.contain(mark, (900, 220)))
        return letter(band, subject=subject, logo_at=(0, 0), logo_width=210)

    logo, heading = logos.logo("voltessa").getchannel("A"), ImageOps.invert(lettering("INVOICE"))
    mailroom = received(
        room,
        **{f"heading{n}": on_a_band(heading, str(n)) for n in (1, 2, 3)},
        v1=on_a_band(logo, "1"),
        v2=on_a_band(logo, "2"),
        v3=scanned(on_a_band(logo, "3"), skew=1.5),
    )
    assert groups(room) == [["v1", "v2", "v3"]]
    enrollment.add_logo(mailroom, "voltessa", crop_png(mailroom, suggest(mailroom)[0].logo), "ann")
    enrollment.save_sender(mailroom, "voltessa", Sender(department="research"), "ann")
    assert route(room) == {"research": ["v1", "v2", "v3"]}


def test_ignoring_our_own_logo_uncovers_the_senders(room):
    def with_ours(company):
        both = Image.new("RGBA", (1600, 400), "white")
        for logo, width, x in (logos.logo("halvern-bank"), 900, 0), (logos.logo(company), 480, 1100):
            both.alpha_composite(logo.resize((width, width * logo.height // logo.width)), (x, 0))
        return both

    mail = {
        f"{key[0]}{n}": letter(with_ours(key), subject=str(n), logo_width=166)
        for key in ("voltessa", "zymora-labs")
        for n in (1, 2)
    }
    mailroom = received(room, **mail)
    (ours,) = suggest(mailroom)
    enrollment.add_logo(mailroom, "us", crop_png(mailroom, ours.logo), "ann")
    enrollment.save_sender(mailroom, "us", Sender(ignore=True), "ann")
    assert sorted(groups(room)) == [["v1", "v2"], ["z1", "z2"]]


def test_kept_groups_follow_the_queue(room, monkeypatch):
    monkeypatch.setattr(suggesting, "TURNOVER", 100)
    received(room, **letters("v", "voltessa", 2), **letters("z", "zymora-labs", 1))
    assert groups(room) == [["v1", "v2"]]
    mailroom = received(room, **letters("w", "voltessa", 1), **letters("y", "zymora-labs", 1))
    assert groups(room) == [["v1", "v2", "w1"], ["y1", "z1"]]

    shown = next(d for d in documents(room) if d.id == suggest(mailroom)[0].logo.document_id)
    review.send_to(mailroom, shown.id, shown.revision, "legal", "ann")
    expected = [sorted({"v1", "v2", "w1"} - {shown.name}), ["y1", "z1"]]
    assert sorted(groups(room)) == expected
    (mailroom.cache / suggesting.CACHE_FILE).write_text("{")
    assert sorted(groups(room)) == expected


@pytest.mark.parametrize("width", [30, 45, 60])
def test_a_logo_with_a_small_name_is_suggested_whole_and_routes_its_mail(room, width):
    mail = {f"b{n}": letter(logos.logo("brightquay"), subject=str(n), logo_width=width) for n in (1, 2, 3)}
    mailroom = received(room, **mail)
    (suggestion,) = suggest(mailroom)
    assert suggestion.logo.box.width > 0.85 * width * PAGE_DPI / 25.4
    enrollment.add_logo(mailroom, "quay", crop_png(mailroom, suggestion.logo), "ann")
    enrollment.save_sender(mailroom, "quay", Sender(department="research"), "ann")
    assert route(room) == {"research": list(mail)}


def test_an_emblem_that_would_match_nothing_without_its_name_is_not_offered(room, monkeypatch):
    def emblems_alone(page):
        return [box._replace(width=box.height) for box in unread_logo_candidates(page)]

    monkeypatch.setattr(entries, "unread_logo_candidates", emblems_alone)
    logo = emblem_with(beside="NORTH")
    received(room, **{f"n{n}": letter(logo, subject=str(n)) for n in (1, 2, 3)})
    assert groups(room) == []
