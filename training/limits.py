"""Fit the limits that turn the network's log odds into a score, on logos that its training left out."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import QuantileRegressor

from logospot_ops.spotting.default.network import (
    Limits,
    detail_of,
    load_weights,
    log_odds,
    looked_at_closely,
)
from logospot_ops.spotting.default.pairs import Pair

VARIANTS_PASSED = 0.04
"""The share that may reach T. Many made-up variants are worn until nothing tells them from their logo."""
UNSEEN = 0.005
"""The share that may do so without a closer look."""


def fit_limits(weights: Path, variants: Sequence[Pair], chances: Sequence[Pair]) -> Limits:
    """Fit the limits to pairs that are not the same logo, and save them beside the weights."""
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
    limits = Limits(*(round(float(value), 2) for value in fitted))
    weights.with_suffix(".json").write_text(json.dumps(limits._asdict(), indent=2) + "\n")
    return limits
