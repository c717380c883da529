"""The text that has been read of one document, kept so that no page is read twice."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, Protocol, get_args

from pydantic import TypeAdapter, ValidationError

from logospot_ops.documents.text.page_text import PageText

Part = Literal["lettered", "own", "whole", "ends", "opening", "head"]
"""As in DocumentText, the fullest first."""

_READING: TypeAdapter[PageText | None] = TypeAdapter(PageText | None)


class Shelf(Protocol):
    """Where readings are kept between tasks, by name."""

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, data: bytes) -> None: ...


class Readings:
    """A page that has no text of its own has the reading None."""

    def __init__(self, languages: Sequence[str], shelf: Shelf | None = None) -> None:
        self._languages = "+".join(languages).replace("/", "-")
        self._shelf = shelf
        self._known: dict[str, PageText | None] = {}

    def has(self, number: int, part: Part) -> bool:
        name = self._name(number, part)
        if name not in self._known and self._shelf is not None and (kept := self._shelf.get(name)):
            with suppress(ValidationError):  # A damaged reading is made again.
                self._known[name] = _READING.validate_json(kept)
        return name in self._known

    def get(self, number: int, part: Part) -> PageText | None:
        return self._known[self._name(number, part)] if self.has(number, part) else None

    def fullest(self, number: int) -> PageText | None:
        return next(filter(None, (self.get(number, part) for part in get_args(Part))), None)

    def keep(self, number: int, part: Part, text: PageText | None) -> None:
        self._known[self._name(number, part)] = text
        if self._shelf is not None:
            self._shelf.put(self._name(number, part), _READING.dump_json(text))

    def _name(self, number: int, part: Part) -> str:
        return f"{number}.{part}" if part == "own" else f"{number}.{part}.{self._languages}"
