"""The gallery: a folder for each sender, with its logos and an optional sender.toml."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints
from upath import UPath

from logospot_ops.errors import SetupError
from logospot_ops.toml_files import Table, parse_toml

SENDER_FILE = "sender.toml"
LOGO_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".avif"}
VECTOR_SUFFIXES = {".svg", ".eps", ".ai"}

Phrase = Annotated[str, StringConstraints(pattern=r"\w")]


class Sender(Table):
    name: str | None = None
    department: str | None = None
    phrases: tuple[Phrase, ...] = ()
    ignore: bool = False


@dataclass(frozen=True)
class Logo:
    sender: str
    name: str
    data: bytes
    """The image file, undecoded."""


@dataclass(frozen=True)
class Gallery:
    senders: dict[str, Sender]
    """By folder name."""
    logos: tuple[Logo, ...]

    @cached_property
    def logos_digest(self) -> str:
        """Changes whenever a logo is added, removed, renamed or altered."""
        digest = hashlib.sha256()
        for logo in self.logos:
            digest.update(repr((logo.sender, logo.name, len(logo.data))).encode() + logo.data)
        return digest.hexdigest()


def load_gallery(folder: Path | UPath) -> Gallery:
    if not folder.is_dir():
        raise SetupError(f"The gallery {folder} is missing. Create it, with a folder for each sender.")
    senders, logos, drawings = {}, [], {}
    for home in _visible(folder):
        if not home.is_dir():
            if home.suffix.lower() in LOGO_SUFFIXES:
                raise SetupError(f"{home} belongs to no sender. Move it into a folder named after one.")
            continue
        senders[home.name] = Sender()
        for file in _visible(home):
            if file.name.lower() == SENDER_FILE:
                senders[home.name] = parse_toml(Sender, file.read_bytes(), file)
            elif file.suffix.lower() in LOGO_SUFFIXES:
                logos.append(Logo(home.name, file.name, file.read_bytes()))
            elif file.suffix.lower() in VECTOR_SUFFIXES:
                drawings[home.name] = file
    for sender in sorted(drawings.keys() - {logo.sender for logo in logos}):
        raise SetupError(f"{drawings[sender]} is a vector drawing, which cannot be a logo. Save it as PNG.")
    return Gallery(senders, tuple(logos))


def _visible(folder: Path | UPath) -> list[Path | UPath]:
    return sorted((entry for entry in folder.iterdir() if not entry.name.startswith(".")), key=str)
