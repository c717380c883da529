"""Each document's words, in the database's own full-text index: SQLite's FTS5 or PostgreSQL's GIN.

We split and fold the words ourselves, so that both databases find the same.
"""

import re

from sqlalchemy import ColumnElement, cast, column, exists, false, func, literal_column, select, table, text
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import Session

from logospot_ops.languages.folding import fold
from logospot_ops.mailroom.ledger.database import Ledger
from logospot_ops.mailroom.ledger.tables import Document, Outcome, WordsRow

LONGEST_WORD = 60
MOST_BYTES = 500_000
"""Of one document's different words. PostgreSQL takes a megabyte."""
MOST_TERMS = 12
MANY_HITS = 10_000
SHORTEST_BEGINNING = 3
"""A typed word of this length also finds the longer words that begin with it."""

_HYPHEN_AT_LINE_END = re.compile(r"(?<=\w)[-\u00ad\u2010][ \t\r]*\n[ \t]*")
_FTS = table("words_index", column("rowid"), column("words_index"), schema="main")
"""With its schema, so that a scoped ledger does not hide it. It leads only to `words`, which is scoped."""
_IS_NO_COPY = Document.outcome.is_distinct_from(Outcome.DUPLICATE)
NOT_READ_WHOLE = _IS_NO_COPY & ~exists().where(
    WordsRow.document_id.between(Document.id, Document.id), WordsRow.is_whole
)
"""A duplicate is found as its first copy. With = for BETWEEN, SQLite would read each row of words."""


def words_in(content: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(content))


def index_entry(content: str) -> str:
    """Each word once. "INV-26/0042" counts as its three parts, and also as "inv260042".

    So does a word that is hyphenated at the end of a line.
    """
    chunks = map(words_in, dict.fromkeys(_HYPHEN_AT_LINE_END.sub("-", content).split()))
    words = dict.fromkeys(
        word[:LONGEST_WORD] for parts in chunks if parts for word in (*parts, "".join(parts))
    )
    return " ".join(words).encode()[:MOST_BYTES].decode(errors="ignore")


def holds_words(typed: str, ledger: Ledger) -> ColumnElement[bool]:
    """Documents that hold all the typed words. Nothing that is typed is read as an operator."""
    is_sqlite = ledger.engine.name == "sqlite"
    both, either = (" AND ", " OR ") if is_sqlite else (" & ", " | ")

    def term(word: str) -> str:
        word = word[:LONGEST_WORD]
        quoted, beginning = (f'"{word}"', "*") if is_sqlite else (f"'{word}'", ":*")
        return quoted + beginning * (len(word) >= SHORTEST_BEGINNING and not word.isdigit())

    chunks = [parts for chunk in typed.split() if (parts := words_in(chunk)[:MOST_TERMS])][:MOST_TERMS]
    if not chunks:
        return false()
    query = both.join(f"({term(''.join(parts))}{either}({both.join(map(term, parts))}))" for parts in chunks)
    if is_sqlite:
        found = select(_FTS.c.rowid).where(_FTS.c.words_index.match(query))
        with ledger.session() as session:
            is_common = session.scalar(found.offset(MANY_HITS).limit(1)) is not None
        if is_common:  # Asking for each document is then quicker. The + 0 keeps SQLite to that order.
            holds = exists().where(WordsRow.document_id == Document.id, (WordsRow.id + 0).in_(found))
            return _IS_NO_COPY & holds  # Copies have no words. Saying so leads it to a better index.
        matches = WordsRow.id.in_(found)
    else:
        words = func.array_to_tsvector(func.string_to_array(WordsRow.words, literal_column("' '")))
        matches = words.op("@@", is_comparison=True)(cast(query, TSQUERY))
    return Document.id.in_(select(WordsRow.document_id).where(matches))


def drop_deleted_words(session: Session) -> None:
    """FTS5 only marks the words of a deleted row, until its index is merged."""
    if session.connection().dialect.name == "sqlite":
        session.execute(text("INSERT INTO words_index (words_index) VALUES ('optimize')"))
