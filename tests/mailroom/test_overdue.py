from datetime import timedelta

import pytest
from sqlalchemy import update

from logospot_ops.mailroom.ledger.tables import Document, Event, now
from logospot_ops.mailroom.overdue import report_overdue
from tests.command import json_lines
from tests.mail import drop, invoice, note
from tests.pipeline import make_mailroom, named, new_run, opened, route

DAY = timedelta(1)


def test_late_mail_is_reported_once_a_day_and_again_after_a_failure(tmp_path):
    root, told = make_mailroom(tmp_path), []

    def report(tell=told.append):
        return report_overdue(opened(root), new_run(), "overdue", 2 * DAY, DAY, tell)

    def change(statement):
        with opened(root).ledger.session() as session:
            session.execute(statement)

    assert json_lines("status", root)[0]["oldest_review_seconds"] is None
    for name, data in {"late.pdf": note(1), "new.pdf": note(2), "routed.pdf": invoice()}.items():
        drop(root, name, data)
    route(root)
    assert not report()
    change(update(Document).where(Document.name != "new.pdf").values(received_at=now() - 3 * DAY))
    with pytest.raises(ZeroDivisionError):
        report(lambda _: 1 / 0)
    assert (report(), report()) == (True, False)
    assert told == [{"documents": 1, "oldest_hours": 72, "oldest_id": named(root, "late.pdf").id}]
    change(update(Event).values(at=now() - DAY))
    assert report()
    assert json_lines("status", root)[0]["oldest_review_seconds"] == pytest.approx(3 * 86400, abs=600)
