"""The part of mailroom.toml that deciding goes by."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from logospot_ops.destinations import DISCARDED, REVIEW
from logospot_ops.documents.limits import Limits
from logospot_ops.languages.kinds import Kind
from logospot_ops.senders.sender import Email, Number
from logospot_ops.toml_files import Name, OneOrMore, Phrase, Table, tidy


def _as_a_kind(name: object) -> Kind:
    typed = re.sub(r"[ -]", "_", tidy(str(name)).lower())
    if typed not in list(Kind):
        nearest = difflib.get_close_matches(typed, Kind, n=1)
        hint = f"did you mean '{nearest[0]}'?" if nearest else f"use {', '.join(Kind)}"
        raise ValueError(f"{name!r} is no kind; {hint}")
    return Kind(typed)


def _under_the_inbox(folder: str) -> str:
    return tidy(folder).replace("\\", "/").strip("/").removeprefix("inbox/")


KindName = Annotated[Kind, BeforeValidator(_as_a_kind)]


class Rule(Table):
    """It fits if each key that it has does. Of a key's phrases, any one will do."""

    sender: str | None = None
    phrases: tuple[Phrase, ...] = ()
    heading: tuple[Phrase, ...] = ()
    """Looked for only in the title and the subject line."""
    unless: tuple[Phrase, ...] = ()
    """The rule does not fit if the text holds any of them."""
    kind: Annotated[tuple[KindName, ...], OneOrMore] = ()
    personal: bool = False
    """Only such a rule fits a letter that is marked as personal, and it fits no other."""
    to: Annotated[tuple[Email, ...], OneOrMore] = ()
    """An e-mail's To or Cc."""
    folder: Annotated[str, AfterValidator(_under_the_inbox)] = ""
    department: Name
    """Or review, or discarded."""

    @property
    def asks_nothing(self) -> bool:
        return not any(
            [self.sender, self.phrases, self.heading, self.kind, self.personal, self.to, self.folder]
        )


class Own(Table):
    """The addressee's details, which never name a sender."""

    domains: tuple[Email, ...] = ()
    vat_ids: tuple[Number, ...] = ()
    ibans: tuple[Number, ...] = ()


class DecidingSettings(Table):
    departments: tuple[Name, ...] = Field(min_length=1)
    rules: tuple[Rule, ...] = ()
    own: Own = Own()
    languages: tuple[Annotated[str, StringConstraints(pattern=r"^[\w/]+$")], ...] = Field(
        ("eng",), min_length=1
    )
    limits: Limits = Limits()
    logo_alone: bool = False
    """A scan whose logo decides is not read, so neither its kind nor a personal mark is seen."""

    @property
    def places(self) -> tuple[str, ...]:
        """Where a person, a rule or the filing may send mail."""
        return tuple(dict.fromkeys([*self.departments, DISCARDED]))

    def department_called(self, name: str) -> str | None:
        """As `departments` spells it: "Legal" means legal."""
        return _spelled(name, self.places)

    @field_validator("rules")
    @classmethod
    def _name_departments(cls, rules: tuple[Rule, ...], info: ValidationInfo) -> tuple[Rule, ...]:
        departments = [*info.data.get("departments", [rule.department for rule in rules]), REVIEW, DISCARDED]
        for number, rule in enumerate(rules, 1):
            if not _spelled(rule.department, departments):
                nearest = difflib.get_close_matches(rule.department, departments, n=1)
                hint = f"did you mean {nearest[0]!r}?" if nearest else "add it or change the rule"
                raise ValueError(
                    f"rule {number} names {rule.department!r}, which is not in departments; {hint}"
                )
        return tuple(r.model_copy(update={"department": _spelled(r.department, departments)}) for r in rules)


def _spelled(name: str, departments: Iterable[str]) -> str | None:
    return next((known for known in departments if known.casefold() == tidy(name).casefold()), None)
