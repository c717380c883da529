"""mailroom.toml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, StringConstraints

from logospot_ops.documents.limits import Limits
from logospot_ops.spotting.gallery import Phrase
from logospot_ops.spotting.paper_settings import PaperSettings
from logospot_ops.toml_files import Table


class Rule(Table):
    sender: str | None = None
    phrases: tuple[Phrase, ...] = ()
    """The rule fits if the text holds any one of them."""
    department: str


class Settings(Table):
    departments: tuple[str, ...] = Field(min_length=1)
    rules: tuple[Rule, ...] = ()
    method: Literal["default", "paper"] = "default"
    threshold: PositiveFloat | None = None
    paper: PaperSettings = PaperSettings()
    languages: tuple[Annotated[str, StringConstraints(pattern=r"^[\w/]+$")], ...] = ("eng",)
    limits: Limits = Limits()
    settle_seconds: NonNegativeFloat = 30
    batch_size: PositiveInt = 50
