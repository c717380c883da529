"""Nearest neighbours among the descriptors of all logos, by faiss."""

from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from logospot_ops.spotting.default.pose import Floats

EXACT_UP_TO = 1500

# By default faiss multiplies matrices only from a thousand queries on. It is twice as fast for a page's too.
faiss.cvar.distance_compute_blas_threshold = 4000


@dataclass
class Lookup:
    search: faiss.Index
    rows: np.ndarray
    """What each descriptor in `search` stands for."""

    @classmethod
    def of(cls, descriptors: Floats, rows: np.ndarray, probes: int = 1) -> "Lookup":
        return cls(build_search(descriptors, probes), rows)

    def add(self, descriptors: Floats, rows: np.ndarray) -> None:
        self.search.add(descriptors)
        self.rows = np.concatenate([self.rows, rows])


def build_search(descriptors: Floats, probes: int) -> faiss.Index:
    """Exact for few descriptors. Beyond that, a search grows with the square root of their number."""
    faiss.omp_set_num_threads(1)
    count, length = descriptors.shape
    lists = min(int(2 * count**0.5), count // 40)
    search: Any = faiss.index_factory(length, "Flat" if count <= EXACT_UP_TO else f"IVF{lists},SQ8")
    if not search.is_trained:
        search.cp.niter, search.cp.max_points_per_centroid = 6, 60
        search.nprobe, search.by_residual = probes, False
        search.train(descriptors)
    search.add(descriptors)
    return search


def nearest(
    search: faiss.Index, queries: Floats, count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Up to `count` pairs for each query: its row, the neighbour's row, and their squared distance."""
    faiss.omp_set_num_threads(1)  # OpenMP keeps this setting for each thread apart.
    distances, rows = search.search(queries, count)
    found = rows >= 0
    return np.nonzero(found)[0], rows[found], distances[found]
