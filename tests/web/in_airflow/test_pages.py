import re
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from logospot_ops.demo.letters import letter_from, scanned
from logospot_ops.demo.logos import UNKNOWN_SENDER
from logospot_ops.web.access import CHANGES_NOTHING
from tests.mail import note, summons
from tests.pipeline import opened, placed, route
from tests.scheduler import Api
from tests.web.hosting import (
    LOGO_BOX,
    PASSWORD,
    clerk_of,
    named,
    seen,
)
from tests.web.in_airflow.steps import arrive, go_back, log_in, open_mailroom, open_tab, upload

pytestmark = pytest.mark.full

NOT_FOR_A_DEPARTMENT = ("/review", "/learned", "/suggestions", "/dismissed/{name}", "/erase")


def drag_around_the_logo(page, pages):
    image = pages.locator(".stage img")
    expect(image).to_have_js_property("complete", True)
    pages.locator("html").evaluate("() => import(document.querySelector('[type=module]').src)")
    shown = image.bounding_box()
    scale = shown["width"] / int(image.get_attribute("width"))
    x, y, width, height = (value * scale for value in LOGO_BOX.values())
    page.mouse.move(shown["x"] + x + width, shown["y"] + y + height)
    page.mouse.down()
    page.mouse.move(shown["x"] + x, shown["y"] + y, steps=4)
    page.mouse.up()


def test_every_route_is_guarded(root, url):
    values = {"document_id": named(root, "invoice.pdf").id, "number": 1, "key": "brightquay"}
    viewer, stranger, clerk = (Api(url, user, PASSWORD).http for user in ("viewer", "stranger", "clerk"))
    anonymous = httpx.Client(base_url=url, trust_env=False, timeout=120)
    token = clerk.headers["Authorization"].removeprefix("Bearer ")
    routes, before = clerk_of(root).app.routes, opened(root).registry
    assert len(routes) > 20
    for found in routes:
        name = "style.css" if "static" in found.path else "logo.png"
        path = "/logospot" + found.path.format(name=name, **values)
        for method in found.methods:

            def status(client, method=method, path=path, **headers):
                return client.request(method, path, params=LOGO_BOX, headers=headers).status_code

            assert status(anonymous) == status(anonymous, Cookie="_token=stale") == 401, path
            assert status(stranger) == 403, path
            if method == "GET":
                assert status(viewer) == (403 if found.path.endswith(NOT_FOR_A_DEPARTMENT) else 200), path
                continue
            assert status(viewer) == (400 if CHANGES_NOTHING in found.tags else 403), path
            assert status(anonymous, Cookie=f"_token={token}", Origin="http://example.com") == 403, path
    assert [found.path for found in routes if CHANGES_NOTHING in found.tags] == ["/search"]
    assert opened(root).registry == before


def test_grants_hold_for_fab_s_users_and_roles(root, url):
    arrive(root, {"summons.pdf": summons()})
    path = f"/logospot/documents/{named(root, 'summons.pdf').id}/download"
    statuses = [Api(url, user, PASSWORD).http.get(path).status_code for user in ("admin", "clerk", "viewer")]
    assert statuses == [200, 200, 404]


def test_the_clerk_s_name_is_that_of_the_login(root, url):
    arrive(root, {"signed.pdf": note(100)})
    decision = {"seen": seen(named(root, "signed.pdf")), "department": "legal"}
    response = Api(url, "clerk", PASSWORD).http.post("/logospot/review/send", data=decision)
    assert response.headers["location"] == "/flow/logospot/review"
    assert named(root, "signed.pdf").reason == "Decided by clerk."


def test_one_box_routes_an_unknown_sender_s_letters_to_the_user_s_task(root, url, page):
    letters = {f"wrenwick-{n}.pdf": letter_from(UNKNOWN_SENDER, subject=f"Order {n}") for n in (1, 2, 3)}
    letters["wrenwick-3.pdf"] = scanned(letters["wrenwick-3.pdf"], skew=0.8)
    arrive(root, letters)
    log_in(page, f"{url}/logospot/", "admin")
    page.goto(url + "/")
    page.get_by_role("link", name="Mailroom").click()
    pages = page.frame_locator("iframe")
    pages.get_by_role("navigation", name="Mailroom").get_by_role("link", name="Review").click()
    waiting = pages.locator(".queue > li", has_text="wrenwick-")
    expect(waiting).to_have_count(3)

    waiting.first.get_by_role("link", name="Enroll its logo").click()
    drag_around_the_logo(page, pages)
    pages.get_by_label("Sender").fill("Wrenwick")
    pages.get_by_label("Department").select_option("research")
    pages.get_by_role("button", name="Enroll").click()
    expect(pages.get_by_role("alert")).to_contain_text("wrenwick-2.pdf to research")
    pages.get_by_role("button", name="Save and route").click()
    expect(pages.get_by_role("status")).to_contain_text("Enrolled a logo of Wrenwick")

    api = Api(url, "admin", PASSWORD)
    run = api.run("route_mail")
    assert run.state == "success"
    assert run.output("file_in_the_lab") == sorted(letters)
    assert {name: placed(root)[f"departments/research/{name}"] for name in letters} == letters

    open_tab(pages, "Overview")
    pages.get_by_role("link", name="The last run").click()
    expect(page.get_by_text(run.id).first).to_be_visible()
    expect(page.locator("iframe")).to_have_count(0)
    page.get_by_role("link", name="Mailroom").click()
    open_tab(pages, "Documents")
    pages.get_by_role("link", name="wrenwick-1.pdf").click()
    pages.get_by_role("link", name="its run").first.click()  # One that no scheduler made.
    expect(pages.get_by_text("This Airflow does not know that run")).to_be_visible()
    go_back(pages)
    pages.get_by_role("link", name="its run").last.click()
    pages.get_by_role("link", name="This run in Airflow").click()
    page.locator("a[href$='/plugin/mail']").click()
    expect(pages.get_by_role("row", name=re.compile("wrenwick-.* research Wrenwick logo"))).to_have_count(3)
    link = api.get(f"{run.path}/taskInstances/mail.to_research/links")["extra_links"]["Documents"]
    assert parse_qs(urlsplit(link).query)["department"] == ["research"]
    page.goto(str(httpx.URL(url).join(link)))
    expect(page.get_by_role("heading", level=1)).to_have_text("3 documents")


def test_search_survives_back_and_a_suggestion_is_enrolled_dismissed_or_restored(root, page, pages):
    names = [f"voltessa-{n}.pdf" for n in (1, 2, 3)]
    others = {f"zymora-{n}.pdf": letter_from("zymora-labs", subject=str(n)) for n in (1, 2)}
    arrive(root, {name: letter_from("voltessa", subject=name) for name in names} | others)
    open_tab(pages, "Search")
    upload(pages, "voltessa")
    pages.get_by_role("button", name="Search").click()
    heading = pages.get_by_role("heading", level=1)
    expect(heading).to_have_text("3 documents with this logo")
    pages.locator(".cards a").first.click()
    expect(pages.locator(".sheet rect")).to_be_visible()
    go_back(pages)
    expect(heading).to_have_text("3 documents with this logo")
    assert sorted(pages.locator(".cards b").all_inner_texts()) == names

    pages.locator(".cards a").first.click()
    pages.get_by_role("link", name="by its logo").click()
    drag_around_the_logo(page, pages)
    pages.get_by_role("button", name="Search past mail").click()
    expect(heading).to_have_text("3 documents with this logo")
    expect(pages.locator(".cards img").first).not_to_have_js_property("naturalWidth", 0)

    open_tab(pages, "Suggestions")
    group = pages.locator(".suggestion", has_text="voltessa-1.pdf")
    group.get_by_label("Sender").fill("Voltessa")
    pages.locator(".suggestion", has_text="zymora-1.pdf").get_by_role("button", name="Dismiss").click()
    expect(pages.locator(".suggestion", has_text="zymora-1.pdf")).to_have_count(0)
    expect(pages.get_by_text("Dismissed logos: 1")).to_be_visible()
    group.get_by_label("Department").select_option("accounts")
    group.get_by_role("button", name="Enroll").click()
    group.get_by_role("button", name="Save and route").click()
    expect(pages.get_by_role("status").first).to_contain_text("Enrolled a logo of Voltessa")
    assert route(root)["accounts"] == names
    pages.get_by_text("Dismissed logos: 1").click()
    pages.get_by_role("button", name="Suggest it again").click()
    expect(pages.locator(".suggestion", has_text="zymora-1.pdf")).to_be_visible()


def test_a_sender_form_loses_neither_its_typing_nor_a_colleague_s_change(root, pages):
    open_tab(pages, "Gallery")
    pages.get_by_label("Sender", exact=True).fill("ASHG")
    expect(pages.locator("#senders option")).to_have_count(1)
    pages.locator(".cards").get_by_role("link", name="ashgrove-pike").click()
    pages.get_by_label("Name", exact=True).fill("Ashgrove & Pike")
    upload(pages, "ashgrove-pike")
    pages.get_by_role("button", name="Add it").click()
    expect(pages.locator("#results img")).to_have_count(2)
    (root / "gallery/ashgrove-pike/sender.toml").write_text('department = "research"')
    pages.get_by_role("button", name="Save").click()
    expect(pages.get_by_role("heading", level=1)).to_have_text("Ashgrove & Pike")
    assert opened(root).registry.department_of("ashgrove-pike") == "research"


def test_a_failed_download_is_explained(root, pages):
    arrive(root, {"lost.pdf": note(101)})
    (root / "review/lost.pdf").write_bytes(b"")
    opened(root).archive.path(named(root, "lost.pdf").sha256).unlink()
    open_tab(pages, "Documents")
    pages.get_by_role("link", name="lost.pdf").click()
    pages.get_by_role("link", name="Download").click()
    expect(pages.get_by_text("lost or damaged")).to_be_visible()
    (root / "review/lost.pdf").write_bytes(note(101))


def test_the_first_page_is_in_the_visitor_s_zone_and_all_hold_at_768_px(url, page):
    page.evaluate("""localStorage.setItem("timezone", '"Asia/Tokyo"')""")
    page.set_viewport_size({"width": 768, "height": 900})
    pages = open_mailroom(page, url)
    expect(pages.get_by_role("heading", name="Mail by day")).to_contain_text("Asia/Tokyo")
    overflowing = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    for tab in ("Inbox", "Documents", "Review", "Search", "Gallery", "Learned", "Overview"):
        open_tab(pages, tab)
        assert pages.locator("html, .card:has(table)").evaluate_all(overflowing) == 0, tab


def test_a_box_made_by_keyboard_is_warned_of_its_collision(root, url, page):
    log_in(page, f"{url}/logospot/documents/{named(root, 'invoice.pdf').id}/pages/1/box")
    page.get_by_role("application").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", *["Shift+ArrowRight"] * 5):
        page.keyboard.press(key)
    page.get_by_label("Sender").fill("Lookalike")
    page.get_by_label("Department").select_option("legal")
    page.get_by_label("Sender").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("collides with that of brightquay")
    assert not (root / "gallery/lookalike").exists()
    page.get_by_role("button", name="Enroll anyway").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Lookalike")
    page.get_by_text("Remove this sender").press("Enter")
    page.get_by_role("button", name="Yes, remove it").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Removed Lookalike")


def test_the_pages_follow_airflow_s_theme(url, page):
    log_in(page, f"{url}/logospot/", "viewer")
    page.goto(f"{url}/logospot")
    expect(page.get_by_text("Read only")).to_be_visible()
    page.get_by_role("link", name="Open in Airflow").click()
    body = page.frame_locator("iframe").locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    page.evaluate("localStorage.setItem('theme', 'dark')")
    expect(body).to_have_css("color-scheme", "dark")
