import csv
import re

from logospot_ops.demo.letters import joined, letter_from, scanned
from logospot_ops.mailroom.finding.indexing import update_word_index
from tests.faults import folder_fault
from tests.mail import drop, invoice, summons
from tests.pipeline import opened, placed, route
from tests.stacks.paper import SEPARATOR
from tests.web.hosting import named, words


def test_words_find_a_letter_and_the_page_says_how_many_were_not_searched(clerk, root):
    update_word_index(opened(root))
    page = words(clerk.get("/documents", params={"text": "toner"}))
    assert (
        "1 document " in page
        and "unknown-2.pdf" in page
        and "1 letter in this range was not searched in full" in page
    )
    assert "not searched" not in words(clerk.get("/documents", params={"text": "toner", "outcome": "review"}))


def test_the_export_takes_the_page_s_filters(clerk):
    assert "/export?department=legal" in clerk.get("/documents?department=legal").text
    rows = csv.DictReader(clerk.get("/export?department=legal").content.decode("utf-8-sig").splitlines())
    assert [row["name"] for row in rows] == ["summons.pdf"]


def test_erasing_shows_what_goes_and_then_who_did_it(clerk, root):
    address = f"/documents/{named(root, 'invoice.pdf').id}"
    assert "again.pdf" in words(clerk.get(f"{address}/erase"))
    page = words(clerk.post(f"{address}/erase"))
    assert "Its erasure was ordered on" in page and "Erased." in page and "ada" in page
    assert not {"departments/accounts/invoice.pdf", "duplicates/again.pdf"} & set(placed(root))
    for gone in ("download", "pages/1/image"):
        assert clerk.get(f"{address}/{gone}").status_code == 404
    assert all(clerk.get(other).is_success for other in ("/", "/documents", "/review", "/export"))


def test_an_unfinished_erasure_shows_on_its_page_and_the_overview_until_a_run_ends_it(clerk, root):
    address = f"/documents/{named(root, 'message.eml').id}"
    with folder_fault(root / "departments/accounts", "empty"):
        clerk.post(f"{address}/erase")
    assert "Its history says why" in words(clerk.get(address))
    assert "The erasure of message.eml is unfinished" in words(clerk.get("/"))
    route(root)
    assert "Its history says why" not in words(clerk.get(address))
    assert "unfinished" not in words(clerk.get("/"))


def test_one_box_finds_by_sender_stack_vat_id_and_words(clerk, root):
    with (root / "gallery/ashgrove-pike/sender.toml").open("a") as file:
        file.write('name = "Äshgrove Solicitors"\nvat_ids = ["DE136695976"]\n')
    drop(root, "Tuesday.pdf", joined(invoice(7), SEPARATOR, summons(7)))
    drop(root, "0001.pdf", scanned(letter_from("brightquay", subject="Demurrage at Kelsby")))
    route(root)
    update_word_index(opened(root))

    def found(typed):
        rows = csv.DictReader(
            clerk.get("/export", params={"find": typed}).content.decode("utf-8-sig").splitlines()
        )
        return {row["name"] for row in rows}

    theirs = {"summons.pdf", "ruled.pdf", "Tuesday (page 3).pdf"}
    assert found("ashgrove solic") == found("DE 136 695 976") == found("de136695976") == theirs
    assert found("tuesday.pdf") == {"Tuesday (page 1).pdf", "Tuesday (page 3).pdf"}
    assert found("solicitors tuesday") == {"Tuesday (page 3).pdf"}
    assert found("demurrage") == found("brightquay demurrage") == {"0001.pdf"}
    assert found("solicitors demurrage") == found("% _ '") == set()


def test_the_search_page_has_the_one_box_too_and_both_say_what_it_searches(clerk):
    assert re.search(
        r'action="/documents">\s*<label[^>]*>Find <input[^>]*name="find"', clerk.get("/search").text
    )
    for address in "/search", "/documents":
        assert "Of a scan, only the text that was read counts." in words(clerk.get(address))
