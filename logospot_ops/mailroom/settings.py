"""mailroom.toml."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    StringConstraints,
    ValidationInfo,
    field_validator,
)

from logospot_ops.deciding.settings import DecidingSettings
from logospot_ops.destinations import QUARANTINE, REVIEW, check_departments
from logospot_ops.spotting.le_et_al.settings import PaperSettings
from logospot_ops.toml_files import Name, OneOrMore, Table

Location = Annotated[str, StringConstraints(min_length=1)]
Count = Annotated[int, Field(gt=0, strict=True)]
Holders = Annotated[tuple[Name, ...], OneOrMore]

EVERYTHING = "*"


class Storage(Table):
    """Each a path, relative to the mailroom or absolute, or a URL that names an Airflow connection."""

    inbox: Location = "inbox"
    gallery: Location = "gallery"
    departments: Location = "departments"
    review: Location = "review"
    quarantine: Location = "quarantine"
    duplicates: Location = "duplicates"
    archive: Location = ".logospot/archive"
    pages: Location = ".logospot/pages"
    ledger: Location = ".logospot/ledger.sqlite"
    ledger_conn_id: str | None = None
    """A PostgreSQL connection, used in place of the SQLite file."""


class Settings(DecidingSettings):
    method: Literal["default", "paper"] = "default"
    threshold: Annotated[float, Field(gt=0, le=1, strict=True)] | None = None
    paper: PaperSettings = PaperSettings()
    settle_seconds: NonNegativeFloat = 30
    batch_size: Count = 50
    documents_per_run: Count = 1000
    retention_days: PositiveFloat | None = None
    read_all: bool = False
    """Read every scan after delivery, so that all mail can be found by its words."""
    storage: Storage = Storage()
    access: dict[Name, Holders] = {}  # noqa: RUF012 (pydantic copies it)
    """The users, and the roles as role:NAME, who see a place's mail in the pages. In lower case."""

    @property
    def senders_in_rules(self) -> set[str]:
        return {rule.sender for rule in self.rules if rule.sender}

    @field_validator("departments")
    @classmethod
    def _can_be_folders_and_tasks(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        check_departments(names)
        return names

    @field_validator("access")
    @classmethod
    def _names_places(cls, access: dict[str, Any], info: ValidationInfo) -> dict[str, tuple[str, ...]]:
        known = [*info.data.get("departments", access), REVIEW, QUARANTINE, EVERYTHING]
        places, granted = {place.casefold(): place for place in known}, dict[str, tuple[str, ...]]()
        for typed, holders in access.items():
            if not (place := places.get(typed.casefold())):
                raise ValueError(f"{typed!r} is none of {', '.join(known)}")
            granted[place] = (*granted.get(place, ()), *map(str.lower, holders))
        return granted
