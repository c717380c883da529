from tests.pipeline import opened
from tests.web.hosting import HOSTILE, accepting, words


def upload(clerk, text, **fields):
    return clerk.post(
        "/gallery/import", files={"suppliers": ("list.csv", text.encode("cp1252"))}, data=fields
    )


def test_an_uploaded_list_shows_its_changes_and_warnings_and_is_saved_once_accepted(clerk, root):
    assert "Import a supplier list" in words(clerk.get("/gallery"))
    text, before = (
        "Name;Department;VAT id\nMöck KG;legal;DE136695977\nashgrove-pike;research;\n",
        opened(root).registry,
    )
    page = words(asked := upload(clerk, text))
    assert (
        "Nothing is saved yet. Senders: 1 added, 1 updated" in page and "department from 'Department'" in page
    )
    assert "department legal → research" in page and "Möck KG, new: department legal" in page
    assert upload(clerk, text.replace("research", "accounts"), accept=accepting(asked)).status_code == 409
    assert opened(root).registry == before
    assert upload(clerk, text, accept=accepting(asked)).is_success
    assert "Line 2: The VAT id DE136695977 has a wrong check digit" in page
    assert "Möck KG legal" in words(clerk.get("/gallery"))


def test_bad_rows_are_listed_as_text_and_nothing_is_imported(clerk, root):
    refusal = upload(clerk, f"name\tdepartment\nTarn Ltd\tlegal\nAcme\t{HOSTILE}\n")
    assert refusal.status_code == 400
    assert "Line 3: There is no department" in words(refusal)
    assert HOSTILE not in refusal.text
    assert "tarn-ltd" not in opened(root).registry.senders


def test_the_page_says_which_columns_were_used_and_where_it_saw_ids(clerk):
    answer = upload(clerk, f"Name\t{HOSTILE}\nTarn Ltd\tDE136695976\n")
    assert "Used: name from 'Name'. Not used: " in words(answer)
    assert "holds VAT ids, but was not used" in words(answer)
    assert HOSTILE not in answer.text
