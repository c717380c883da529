"""Fit the limits that turn the network's log odds into a score, on logos that its training left out."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import QuantileRegressor

from logospot_ops.spotting.default.network import (
    Limits,
    detail_of,
    load_weights,
    log_odds,
    looked_at_closely,
    score_of,
)
from logospot_ops.spotting.default.pairs import Pair
from logospot_ops.spotting.default.pose import Floats
from logospot_ops.spotting.match import THRESHOLD
from logospot_ops.spotting.verdict import NEAR_TIE

VARIANTS_PASSED = 0.04
"""The share that may reach T. Many made-up variants are worn until nothing tells them from their logo."""
UNSEEN = 0.005
"""The share that may do so without a closer look."""


def fit_limits(
    weights: Path, variants: Sequence[Pair], chances: Sequence[Pair], outlines: Iterable[tuple[float, Pair]]
) -> Limits:
    """Fit the limits to pairs that are not the same logo, and save them beside the weights.

    `outlines` are chance likenesses to logos' outlines, each with its logo's intricacy.
    """
    layers = load_weights(weights)
    # The lowest line that no chance likeness lies above.
    line = QuantileRegressor(quantile=1 - 0.5 / len(chances), alpha=0).fit(
        [[detail_of(pair)] for pair in chances], [log_odds(pair, layers)[1] for pair in chances]
    )
    first = [log_odds(pair, layers)[0] for pair in variants]
    sure = np.quantile(first, 1 - UNSEEN)
    final = [
        same if same >= sure else looked_at_closely(pair, same, layers)
        for pair, same in zip(variants, first, strict=True)
    ]
    fitted = np.quantile(final, 1 - VARIANTS_PASSED), sure, line.intercept_, line.coef_[0]
    limits = Limits._make(round(float(value), 2) for value in (*fitted, math.inf))
    limits = with_outlines(limits, outlines, layers)
    weights.with_suffix(".json").write_text(json.dumps(limits._asdict(), indent=2) + "\n")
    return limits


def with_outlines(limits: Limits, outlines: Iterable[tuple[float, Pair]], layers: Sequence[Floats]) -> Limits:
    """Allow outlines above the most intricate logo whose outline nearly ties with T by chance."""
    close = NEAR_TIE * THRESHOLD
    passing = (intricacy for intricacy, pair in outlines if score_of(pair, (layers, limits)) >= close)
    return limits._replace(outline_from=round(max(passing, default=0), 2))
