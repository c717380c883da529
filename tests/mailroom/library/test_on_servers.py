import pytest

from logospot_ops.demo.letters import blank_page, joined, letter_from
from logospot_ops.mailroom.library.keeping import update_library
from logospot_ops.mailroom.library.search import boxes_in_files, search
from logospot_ops.mailroom.library.suggest import suggest
from logospot_ops.mailroom.mailroom import Mailroom
from tests import servers
from tests.mail import drop
from tests.pipeline import make_mailroom, route

STORAGE = '[storage]\npages = "s3://mail_s3@post/pages"\nledger_conn_id = "mail_ledger"'


@pytest.mark.full
def test_with_pages_on_s3_and_the_ledger_in_postgresql(tmp_path):
    room = make_mailroom(tmp_path, STORAGE, senders={})
    drop(room, "a.pdf", letter_from("voltessa"))
    drop(room, "b.pdf", joined(blank_page(), letter_from("voltessa")))
    drop(room, "c.pdf", letter_from("zymora-labs"))
    with servers.s3() as s3, servers.postgres("ledger") as postgres:
        mailroom = Mailroom(room, servers.connections(s3, postgres))
        mailroom.pages.folder.fs.mkdir("post")
        route(mailroom)
        assert [update_library(mailroom, jobs=2) for _ in range(2)] == [4, 0]
        (group,) = suggest(mailroom)
        logo = group.logo.box.crop(mailroom.pages.image(group.logo.document_id, group.logo.page))
        for hits in group.documents, search(mailroom, logo):
            assert sorted((hit.name, hit.page) for hit in hits) == [("a.pdf", 1), ("b.pdf", 2)]
            assert boxes_in_files(mailroom, hits)[0].width == pytest.approx(
                hits[0].box.width * 72 / 150, abs=1
            )
