"""Make the comparison's weights and limits, out of made-up logos and the real ones in $LOGOSPOT_DATA."""

import logging
import os
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

import torch

from logospot_ops.spotting.default.network import WEIGHTS
from logospot_ops.spotting.jobs import map_files
from logospot_ops.spotting.threads import hold_libraries_to_one_thread
from training.examples import Answer, Example, examples
from training.fitting import fit
from training.limits import fit_limits
from training.real import chance_likenesses, chance_outlines, real_examples

REAL_WEIGHT = 3
LEFT_OUT = 1500
"""Further made-up logos, on which the limits are fitted."""


def main() -> None:
    parser = ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--logos", type=int, default=20_000, help="each gives about eight pairs")
    parser.add_argument("--epochs", type=int, default=10, help="0 only fits the limits to the saved weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="where to save them")
    parser.add_argument("--start-from", type=Path, help="weights to go on training, in place of random ones")
    parser.add_argument("--jobs", type=int, default=2, help="processes that make the pairs")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    hold_libraries_to_one_thread()
    torch.set_num_threads(1)  # More threads would add up in another order, and give other weights.
    data = Path(folder) if (folder := os.environ.get("LOGOSPOT_DATA")) else None
    if options.epochs:
        _train(options, data)
    left_out = _made_up(f"left out {options.seed}", LEFT_OUT, options.jobs)
    strangers = [one for one in left_out if one.answer == Answer.OTHER]
    chances = chance_likenesses(data, f"left out {options.seed}") if data else strangers
    variants = [one.pair for one in left_out if one.answer == Answer.VARIANT]
    outlines = chance_outlines(data, f"left out {options.seed}") if data else ()
    logging.info("%s", fit_limits(options.weights, variants, [one.pair for one in chances], outlines))


def _train(options: Namespace, data: Path | None) -> None:
    real = [*real_examples(data, options.seed), *chance_likenesses(data, str(options.seed))] if data else []
    logging.info("%d real pairs%s", len(real), "" if data else ", since LOGOSPOT_DATA is not set")
    made_up = _made_up(str(options.seed), options.logos, options.jobs)
    logging.info("%d made-up pairs", len(made_up))
    fit(real * REAL_WEIGHT + made_up, options.epochs, options.seed, options.start_from).save(options.weights)


def _made_up(seed: str, logos: int, jobs: int) -> list[Example]:
    return list(chain.from_iterable(map_files(examples, [f"{seed} {logo}" for logo in range(logos)], jobs)))


if __name__ == "__main__":
    main()
