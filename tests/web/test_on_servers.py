"""The pages of a mailroom on S3, with its ledger in PostgreSQL."""

import pytest

from logospot_ops.demo.letters import letter_from
from logospot_ops.demo.logos import UNKNOWN_SENDER
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.mailroom import Mailroom
from logospot_ops.mailroom.storage.locations import locate
from logospot_ops.web.access import Visitor
from tests import servers
from tests.pipeline import route
from tests.web.hosting import LOGO_BOX, clerk_of, logo_file, named, words

pytestmark = pytest.mark.full

LOCATION = "s3://mail_s3@post/room"
SETTINGS = 'departments = ["accounts"]\nsettle_seconds = 0\n[storage]\nledger_conn_id = "mail_ledger"\n'
ACCESS = '[access]\naccounts = ["ada"]\nreview = ["ada"]\n'
CLERK = Visitor("ada", "route_mail", True, True)


def test_every_page_works_from_an_empty_gallery_on():
    with servers.s3() as s3_port, servers.postgres("ledger") as postgres_port:
        connections = servers.connections(s3_port, postgres_port)
        root, clerk = locate(LOCATION, connections), clerk_of(LOCATION, connections, CLERK)
        root.fs.mkdir("post")
        (root / "mailroom.toml").write_text(SETTINGS + ACCESS)
        assert "No senders yet" in words(clerk.get("/gallery"))

        letter = letter_from(UNKNOWN_SENDER)
        (root / "inbox/Order.pdf").write_bytes(letter)
        assert route(Mailroom(LOCATION, connections)) == {"review": ["Order.pdf"]}
        update_library(Mailroom(LOCATION, connections))
        document_id = named(Mailroom(LOCATION, connections), "Order.pdf").id
        assert "Order.pdf" in words(clerk.get("/review"))
        naming = {"sender": "Wrenwick", "department": "accounts"}
        clerk.post(f"/documents/{document_id}/pages/1/box", data=LOGO_BOX | naming).raise_for_status()
        assert route(Mailroom(LOCATION, connections)) == {"accounts": ["Order.pdf"]}

        logo = Mailroom(LOCATION, connections).registry.logos[0].name
        values = {"document_id": document_id, "number": 1, "key": "wrenwick", "name": logo}
        for found in clerk.app.routes:
            if "GET" in found.methods and "static" not in found.path:
                status = clerk.get(found.path.format(**values), params=LOGO_BOX).status_code
                refusals = {"erase": 403, "dismissed": 404}
                assert status == next((refusals[p] for p in found.path.split("/") if p in refusals), 200), (
                    found.path
                )
        later = {"after": "2020-01-01T00:00:00Z", "after_id": "0"}
        assert "Order.pdf" not in clerk.get("/inbox", params=later).text
        assert "0 documents to review" in words(clerk.get("/review", params=later))
        for address in "/inbox", "/documents?find=wren+order&way=logo&since=2020-01-01&dates=delivered":
            assert "Order.pdf" in words(clerk.get(address))
        assert "By logo 100%" in words(clerk.get("/"))
        assert f"{logo} · 1 hit" in words(clerk.get("/senders/wrenwick"))
        assert "Order.pdf" in words(clerk.get("/documents?name=order&sender=wren&since=2020-01-01"))
        assert "Order.pdf" in words(clerk.post("/search", files=logo_file(UNKNOWN_SENDER)))
        assert clerk.get(f"/documents/{document_id}/download").content == letter
        (root / "gallery/tarn/sender.toml").write_text('department = "accounts"')
        assert "Order.pdf" in words(clerk.post("/senders/wrenwick/merge", data={"into": "tarn"}))
        clerk.post("/senders/tarn/unmerge", data={"merged": "wrenwick"}).raise_for_status()
        assert f"{logo} · 1 hit" in words(clerk.get("/senders/wrenwick"))
        clerk.post("/senders/tarn/remove")
        assert "No senders yet" in words(clerk.post("/senders/wrenwick/remove"))
