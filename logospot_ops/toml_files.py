"""Read a TOML file that a person typed into a validated model."""

import difflib
import re
import tomllib
import unicodedata
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from logospot_ops.errors import SetupError


def tidy(name: str) -> str:
    """One form for names that look alike: a Mac splits accents off, and pasting brings no-break spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def holding(pattern: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.search(pattern, text):
            raise ValueError(f"{text!r} needs {what}")
        return text

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(tidy)]
Phrase = Annotated[str, holding(r"\w", "a letter or digit")]
OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
_PLAINER = {
    "tuple_type": 'write a list in square brackets, such as ["one", "two"], or [[name]] over each table',
    "string_type": "write one text, in quotes",
}


class Table(BaseModel):
    """A TOML table in which an unknown key is an error that suggests the nearest one."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
                hint = f"did you mean {nearest[0]!r}?" if nearest else f"use {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {key!r}; {hint}")
        return values


T = TypeVar("T", bound=Table)


def parse_toml(model: type[T], data: bytes, source: object) -> T:
    """Validate `data`; `source` names the file in the error."""
    try:
        return model.model_validate(tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise SetupError(f"{source} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        pasted = re.search("[\u00a0\u2018-\u201e]", data.decode())
        hint = (
            ". Curly quotes and no-break spaces, as word processors make them, must be typed plain."
            if pasted
            else ""
        )
        raise SetupError(f"{source} is not valid TOML: {error}{hint}") from None
    except ValidationError as error:
        raise SetupError(f"{source}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    """Each problem behind its key, with list positions counted from 1."""
    problems = []
    for problem in error.errors():
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        message = _PLAINER.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {message}" if where else message)
    return "; ".join(problems)
