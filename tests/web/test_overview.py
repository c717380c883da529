from collections import Counter
from datetime import UTC, date, datetime, time, timedelta

import pytest
from sqlalchemy import delete, update

from logospot_ops.mailroom.ledger.tables import DeliveryRow, Document, now
from logospot_ops.web.chart import stacked_bars
from logospot_ops.web.pages.overview import LastRun
from logospot_ops.web.rendering import share
from tests.mail import drop
from tests.pipeline import deliver_all, opened, route
from tests.web.hosting import clerk_of, named, seen, words


def change(root, statement):
    with opened(root).ledger.session() as session:
        session.execute(statement)


def test_the_counts_add_up_and_leave_out_messages(clerk):
    page = words(clerk.get("/"))
    for tile in ("Received 10 all accounted for", "Routed 5", "In review 3", "Quarantined 1", "Duplicates 1"):
        assert tile in page
    assert "accounts 3 legal 1 research 1 review 3 quarantine 1 duplicates 1" in page
    assert "By logo 80% By text 20% By a person 0%" in page


def test_a_failed_run_and_mail_in_the_inbox_are_shown(clerk, root):
    clerk.app.state.last_run = lambda dag_id: LastRun("manual:1", True, now())
    drop(root, "late.pdf", b"%PDF")
    page = clerk.get("/")
    assert "The last run failed at" in words(page)
    assert "1 file in the inbox folder is not taken in yet" in words(page)
    assert 'href="/dags/route_mail/runs/manual%3A1"' in page.text
    assert "all accounted for" not in page.text


def test_mail_taken_by_hand_is_not_in_review_in_the_chart_either(clerk, root):
    (root / "review/unknown-1.pdf").unlink()
    route(root)
    page = words(clerk.get("/"))
    assert "In review 2" in page
    assert "taken by hand 1 review 2" in page


def test_a_lost_delivery_is_shown(clerk, root):
    change(root, delete(DeliveryRow).filter_by(document_id=named(root, "invoice.pdf").id))
    assert "The counts do not add up" in words(clerk.get("/"))


def test_a_correction_counts_once_it_is_delivered(clerk, root):
    clerk.post("/review/send", data={"seen": seen(named(root, "invoice.pdf")), "department": "legal"})
    assert "In progress 1" in words(clerk.get("/"))
    deliver_all(root)
    page = words(clerk.get("/"))
    assert "By a person 20%" in page
    assert "People changed 1 of 5 routes" in page


def test_the_share_routed_untouched_is_shown_week_by_week(clerk, root):
    assert "5 of 9 56%" in words(clerk.get("/"))
    earlier = update(Document).where(Document.name.in_(["invoice.pdf", "summons.pdf"]))
    change(root, earlier.values(received_at=now() - timedelta(weeks=2)))
    clerk.post("/review/send", data={"seen": seen(named(root, "invoice.pdf")), "department": "legal"})
    clerk.post("/review/send", data={"seen": seen(named(root, "unknown-1.pdf")), "department": "legal"})
    deliver_all(root)
    page = words(clerk.get("/"))
    assert page.index("1 of 2 50%") < page.index("3 of 7 43%")


def test_the_period_bounds_the_chart_but_not_the_totals(clerk, root):
    change(root, update(Document).values(received_at=now() - timedelta(days=40, hours=1)))
    month, quarter = words(clerk.get("/")), words(clerk.get("/?days=90"))
    assert "Received 10" in month
    assert "oldest: 40 days" in month
    assert "No mail came in these days" in month
    assert "ashgrove-pike" not in month
    assert "ashgrove-pike 2" in quarter


@pytest.mark.parametrize(("zone", "later"), [("UTC", 0), ("Asia/Tokyo", 1), ("../nonsense", 0)])
def test_days_are_those_of_the_visitor(clerk, root, zone, later):
    evening = datetime.combine(now().date() - timedelta(3), time(22), UTC)
    change(root, update(Document).values(received_at=evening))
    clerk.cookies["logospot_zone"] = zone
    day = evening.date() + timedelta(later)
    assert f"{day}, accounts: 3" in clerk.get("/").text
    assert "10 documents" in words(clerk.get(f"/documents?since={day}&until={day}"))
    assert "No documents match" in words(clerk.get(f"/documents?until={day - timedelta(1)}"))


def test_bars_stack_from_the_bottom_on_a_round_scale():
    chart = stacked_bars({date(2026, 3, 1): Counter(a=10, b=5), date(2026, 3, 2): Counter()}, ["a", "b"])
    assert chart.grid == {0: 100, 5: 75, 10: 50, 15: 25, 20: 0}
    assert [(block.top, block.height) for block in chart.bars[0].blocks] == [(50, 50), (25, 25)]


def test_a_share_never_rounds_to_none_or_all():
    assert [share(part, 10_000) for part in (0, 1, 50, 9_999, 10_000)] == [
        "0%",
        "<0.1%",
        "0.5%",
        ">99.9%",
        "100%",
    ]


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("/", "No mail yet"),
        ("/documents", "No mail yet"),
        ("/review", "All clear"),
        ("/suggestions", "No mail waits for review"),
        ("/search", "No mail to search yet"),
        ("/gallery", "2 senders"),
    ],
)
def test_a_new_mailroom_has_every_page(room, path, says):
    assert says in words(clerk_of(room).get(path))


def test_a_broken_mailroom_says_what_to_do(room):
    (room / "mailroom.toml").write_text('departmnts = ["accounts"]')
    broken, missing = clerk_of(room).get("/"), clerk_of(room / "elsewhere").get("/review")
    assert broken.status_code == missing.status_code == 503
    assert "did you mean 'departments'?" in words(broken)
    assert "logospot init" in words(missing)
