"""A second opinion on a letter's department, from its runs of letters. learning/classifying.py fits it."""

import io
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logospot_ops.languages.folding import fold

LENGTHS, BITS = (4, 5), 16
"""Runs of so many letters are hashed to so many bits."""
LONGEST_TEXT = 3000

Runs = NDArray[np.uint16]


class Opinion(NamedTuple):
    department: str
    is_sure: bool


def runs_in(text: str) -> Runs:
    """The hashes of a text's runs of letters, sorted and each once. Numbers are left out."""
    plain = " ".join(["", *re.findall(r"[^\W\d_]+", fold(text[:LONGEST_TEXT])), ""])
    codes = np.frombuffer(plain.encode("utf-32-le"), np.uint32)
    hashes, found = codes, [codes[:0]]
    for length in range(2, max(LENGTHS) + 1):
        hashes = hashes[:-1] * np.uint32(16777619) ^ codes[length - 1 :]
        found += [(hashes * np.uint32(2654435761) >> 32 - BITS).astype(np.uint32)] * (length in LENGTHS)
    return np.unique(np.concatenate(found)).astype(np.uint16)


@dataclass(frozen=True)
class Classifier:
    departments: NDArray[np.str_]
    rarities: NDArray[np.float16]
    """For each hash, how much it counts."""
    weights: NDArray[np.float16]
    """For each hash and department, with the departments' offsets as a last row."""
    sure_lead: float
    """From this lead over the second best, cross-validation found it to be right."""

    def opinion(self, runs: Runs) -> Opinion | None:
        rarities = self.rarities[runs].astype(float)
        if not rarities.any():
            return None
        scores = rarities / np.linalg.norm(rarities) @ self.weights[runs] + self.weights[-1]
        second, best = np.argsort(scores)[-2:]
        return Opinion(str(self.departments[best]), bool(scores[best] - scores[second] >= self.sure_lead))

    def to_bytes(self) -> bytes:
        np.savez_compressed(file := io.BytesIO(), **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        return cls(**np.load(io.BytesIO(data)))
