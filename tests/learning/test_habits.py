"""Each row of the table that places a letter by its sender and its kind."""

from itertools import count

import pytest

from logospot_ops.deciding.placing import place_for
from logospot_ops.languages.kinds import Kind
from logospot_ops.learning.letters import Filing, How, Letter, WordHashes
from logospot_ops.learning.senders import work_out_senders
from logospot_ops.learning.trial import try_on_the_filing
from logospot_ops.senders.classifier import Opinion
from logospot_ops.senders.learned import Learned
from logospot_ops.senders.letterhead import Letterhead
from logospot_ops.senders.registry import Registry
from logospot_ops.senders.sender import Sender

GALLERY = Registry(
    {key: Sender(department="accounts") for key in ("tarn", "ferrow", "a", "b", "c")}
    | {"leasing": Sender(department="fleet")}
)
BY_KIND = [f"{key} {rest}" for key in "abc" for rest in ("invoice accounts", "delivery_note stores")]
ORDER = count()


def filed(*lines):
    """Each line is a sender, a kind, a department and perhaps how it was filed."""
    letters = []
    for line, order in zip(lines, ORDER, strict=False):
        key, kind, department, how = [*line.split(), "folder"][:4]
        filings, words = (Filing(order + 1, How(how), department),), WordHashes.of_text(f"number{order}")
        known = key if key in GALLERY.senders else None
        letters.append(
            Letter(
                f"{order:06}", f"{order}.pdf", "", Letterhead(), words, (), known, None, filings, Kind(kind)
            )
        )
    return letters


def placed(lines, sender, kind):
    lesson = work_out_senders(filed(*lines), GALLERY)
    return place_for(Kind(kind), sender, GALLERY.with_learned(Learned(lesson.senders, habits=lesson.habits)))


CASES = {
    "no history": ([], "tarn", "quote", "accounts"),
    "no history, a stranger": ([], None, "invoice", None),
    "twice alike": (["tarn quote buying"] * 2, "tarn", "quote", "buying"),
    "twice alike, over the set department": (["tarn invoice legal"] * 2, "tarn", "invoice", "legal"),
    "but only that kind": (["tarn quote buying"] * 2, "tarn", "invoice", "accounts"),
    "once is not enough, and speaks against": (["tarn quote buying"], "tarn", "quote", None),
    "one odd letter does not": (["tarn letter legal"], "tarn", "letter", "accounts"),
    "always": (["tarn quote buying always"], "tarn", "quote", "buying"),
    "a correction stops it": (
        ["tarn quote buying"] * 3 + ["tarn quote legal correction"],
        "tarn",
        "quote",
        None,
    ),
    "and a second turns it": (
        ["tarn quote buying"] * 3 + ["tarn quote legal correction", "tarn quote legal review"],
        *("tarn", "quote", "legal"),
    ),
    "all together": (
        [*BY_KIND, "leasing invoice fleet", "leasing quote fleet"],
        "leasing",
        "delivery_note",
        "fleet",
    ),
    "together only as anybody's": (
        [*BY_KIND, "tarn invoice accounts", "tarn reminder accounts"],
        "tarn",
        "delivery_note",
        "stores",
    ),
    "a bill of a listed sender": (BY_KIND, "leasing", "invoice", "fleet"),
    "the kind, of a known sender": (BY_KIND, "tarn", "delivery_note", "stores"),
    "the kind, of a stranger": (BY_KIND, None, "delivery_note", "stores"),
    "not of a sender whose mail goes its own way": (BY_KIND, "leasing", "delivery_note", None),
    "a listed department is no dissent": ([*BY_KIND, "leasing invoice fleet"], None, "invoice", "accounts"),
    "another sender's is": ([*BY_KIND, "x delivery_note legal"], None, "delivery_note", None),
    "two strangers prove nothing": (["x application hr", "y application hr"], None, "application", None),
    "three do": (["x application hr", "y application hr", "z application hr"], None, "application", "hr"),
    "never for letters of no kind": ([f"{key} letter hr" for key in "wxyz"], None, "letter", None),
    "a first price rise waits": (BY_KIND, "tarn", "letter", None),
    "where senders decide, it does not": (
        ["a invoice legal", "a order legal", "b invoice hr", "b order hr", "x quote hr", "y quote hr"],
        *("tarn", "quote", "accounts"),
    ),
}


@pytest.mark.parametrize(("lines", "sender", "kind", "department"), CASES.values(), ids=CASES)
def test_the_first_row_that_fits_decides(lines, sender, kind, department):
    assert placed(lines, sender, kind).department == department


def test_a_sure_second_opinion_holds_only_what_nobody_said():
    sure = Opinion("legal", is_sure=True)
    assert not placed(BY_KIND, None, "delivery_note").in_view_of(sure).department
    assert placed(BY_KIND, None, "delivery_note").in_view_of(Opinion("legal", False)).department == "stores"
    assert placed(["tarn quote buying"] * 2, "tarn", "quote").in_view_of(sure).department == "buying"


def test_the_trial_judges_each_letter_without_itself():
    letters = filed(
        *[f"{key} application hr" for key in "vwxyz"], "u complaint service", "tarn invoice legal"
    )
    counts = try_on_the_filing(letters, work_out_senders(letters, GALLERY), GALLERY, {})
    assert counts == {"right": 5, "left": 1, "wrong": 1}
