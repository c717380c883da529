"""One index over all the logos of a gallery. It is cached, and grows as logos are added."""

import hashlib
import logging
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import faiss
import numpy as np
from filelock import FileLock

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default.forms import Prints, forms_of, intricacy_of, outline_of, prints_of
from logospot_ops.spotting.default.keypoints import keypoint_rows
from logospot_ops.spotting.default.neighbours import Lookup
from logospot_ops.spotting.default.network import WEIGHTS, shipped
from logospot_ops.spotting.default.plainness import is_plain
from logospot_ops.spotting.default.shapes import shape_rows
from logospot_ops.spotting.gallery import Logo
from logospot_ops.spotting.logo_image import decode_enrolled

log = logging.getLogger(__name__)

KEPT_INDEXES = 4
MOST_UNSAVED = 8
"""So few logos are added anew by each process sooner than the index is written."""
MOST_REMOVED = 0.1
"""Removed logos stay in an index, and only waste proposals, until they are this share of the gallery."""
MOST_GROWTH = 2
"""An index's cells suit its first logos, so it is built anew when it has grown by this factor."""

Logos = Mapping[str, Logo]
"""By the digests of their files."""


@dataclass
class LogoIndex:
    forms: list[Grey]
    digests: list[str]
    """Of each form's logo."""
    first_logos: int
    keypoints: Lookup
    shapes: Lookup

    def add(self, logos: Logos) -> None:
        forms, digests = _forms_of(logos)
        self.keypoints.add(*keypoint_rows(forms, len(self.forms)))
        self.shapes.add(*shape_rows(forms, len(self.forms)))
        self.forms += [prints[0] for prints in forms]
        self.digests += digests


def build_index(logos: Logos) -> LogoIndex:
    forms, digests = _forms_of(logos)
    keypoints, shapes = Lookup.of(*keypoint_rows(forms), probes=6), Lookup.of(*shape_rows(forms), probes=20)
    return LogoIndex([prints[0] for prints in forms], digests, len(logos), keypoints, shapes)


def cached_index(logos: Logos, folder: Path | None) -> LogoIndex:
    """Workers that arrive together wait for the first one's index. A cache that fails only costs time."""
    if folder is None:
        return build_index(logos)
    index = None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "logos.lock"):
            path, index = _nearest(logos.keys(), folder)
            new = {
                digest: logos[digest] for digest in sorted(logos.keys() - set(index.digests if index else ()))
            }
            if index is None:
                _save(index := build_index(logos), path)
            elif new:
                index.add(new)
                if len(new) > MOST_UNSAVED:
                    _save(index, path)
            path.touch()
            for stale in sorted(folder.glob("logos-*.npz"), key=lambda p: -p.stat().st_mtime)[KEPT_INDEXES:]:
                stale.unlink()
    except OSError as error:
        log.warning("Cannot keep the gallery's index in %s: %s", folder, error.strerror)
    return index or build_index(logos)


def _forms_of(logos: Logos) -> tuple[list[Prints], list[str]]:
    each = {digest: _with_outline(forms_of(decode_enrolled(logo).pixels)) for digest, logo in logos.items()}
    return [form for forms in each.values() for form in forms], [
        digest for digest in each for _ in each[digest]
    ]


def _with_outline(forms: list[Grey]) -> list[Prints]:
    """A washed-out print is proposed, aligned and scored by the logo's outline, as a form of its own.

    A plain logo gets none, since its outline might not count as plain.
    """
    is_intricate = forms and intricacy_of(forms[0]) > shipped()[1].outline_from
    outline = outline_of(forms[0]) if is_intricate else None
    return [*map(prints_of, forms), *([] if outline is None or is_plain(forms[0]) else [[outline]])]


def _nearest(wanted: Collection[str], folder: Path) -> tuple[Path, LogoIndex | None]:
    """The cached index that lacks the fewest logos, or else the path for a new one."""
    lacking = {}
    for path in folder.glob(f"logos-{_code_digest()}-*.npz"):
        if head := _read(path, "digests", "first_logos"):
            held, first_logos = set(head[0].tolist()), head[1]
            if (
                len(held.difference(wanted))
                <= MOST_REMOVED * len(wanted)
                <= MOST_REMOVED * MOST_GROWTH * first_logos
            ):
                lacking[path] = sum(digest not in held for digest in wanted)
    if lacking:
        return (path := min(lacking, key=lacking.__getitem__)), _load(path)
    name = hashlib.sha256("".join(sorted(wanted)).encode()).hexdigest()[:16]
    return folder / f"logos-{_code_digest()}-{name}.npz", None


@cache
def _code_digest() -> str:
    """An index made by other code is of no use, and nobody has to remember a version number."""
    files = *sorted(Path(__file__).parents[1].rglob("*.py")), WEIGHTS.with_suffix(".json")
    sources = b"".join(path.read_bytes() for path in files)
    return hashlib.sha256(sources + faiss.__version__.encode()).hexdigest()[:12]


def _save(index: LogoIndex, path: Path) -> None:
    np.savez(
        path,
        digests=np.array(index.digests),
        first_logos=index.first_logos,
        pixels=np.concatenate([form.ravel() for form in index.forms]),
        sizes=np.array([form.shape for form in index.forms]),
        keypoint_search=faiss.serialize_index(index.keypoints.search),
        keypoints=index.keypoints.rows,
        shape_search=faiss.serialize_index(index.shapes.search),
        shapes=index.shapes.rows,
    )


def _load(path: Path) -> LogoIndex | None:
    if not (arrays := _read(path)):
        return None
    digests, first_logos, pixels, sizes, *parts = arrays
    pixels_of_each = np.split(pixels, np.cumsum(sizes.prod(axis=1))[:-1])
    forms = [form.reshape(size) for form, size in zip(pixels_of_each, sizes, strict=True)]
    keypoints, shapes = (
        Lookup(faiss.deserialize_index(search), rows) for search, rows in (parts[:2], parts[2:])
    )
    return LogoIndex(forms, digests.tolist(), int(first_logos), keypoints, shapes)


def _read(path: Path, *names: str) -> list[np.ndarray]:
    """Those arrays, or all. None of them if a crash cut the file short: the archive's checksums tell."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return [arrays[name] for name in names or arrays]
    except (EOFError, ValueError, zipfile.BadZipFile):
        return []
