"""Tell a clerk what lasting thing "Always" teaches."""

from logospot_ops.languages.kinds import Kind
from logospot_ops.mailroom.ledger.tables import Document


def lesson_of(document: Document, sender: str | None, department: str) -> str:
    """`document` is as it was before the decision, and `sender` the name of its sender if that is known."""
    if document.personal:
        return "Nothing is learned from personal mail."
    if rule := (document.evidence or {}).get("rule"):
        return (
            f"Rule {rule} of mailroom.toml still decides such letters: a rule comes before what is learned."
        )
    kind = Kind(document.kind or Kind.LETTER)
    what = "a letter of no particular kind" if kind is Kind.LETTER else kind.phrase
    whose = sender or "its sender, if that can be recognised,"
    held = " A letter that raises a doubt, as this one did, still waits." if document.held else ""
    return f"From the next run on, {what} from {whose} goes to {department}.{held}"
