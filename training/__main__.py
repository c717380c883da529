"""Make the comparison's weights from a seed, out of made-up logos and the real ones in $LOGOSPOT_DATA."""

import logging
import os
from argparse import ArgumentParser
from itertools import chain
from pathlib import Path

import torch

from logospot_ops.spotting.default.network import WEIGHTS
from logospot_ops.spotting.jobs import map_files
from logospot_ops.spotting.threads import hold_libraries_to_one_thread
from training.examples import examples
from training.fitting import fit
from training.real import chance_likenesses, real_examples

REAL_WEIGHT = 3


def main() -> None:
    parser = ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--logos", type=int, default=20_000, help="each gives about eight pairs")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="where to save them")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    hold_libraries_to_one_thread()
    torch.set_num_threads(1)  # More threads would add up in another order, and give other weights.
    data = os.environ.get("LOGOSPOT_DATA")
    real = (
        [*real_examples(Path(data), options.seed), *chance_likenesses(Path(data), options.seed)]
        if data
        else []
    )
    logging.info("%d real pairs%s", len(real), "" if data else ", since LOGOSPOT_DATA is not set")
    seeds = [f"{options.seed} {logo}" for logo in range(options.logos)]
    made_up = list(chain.from_iterable(map_files(examples, seeds, jobs=2)))
    logging.info("%d made-up pairs", len(made_up))
    fit(real * REAL_WEIGHT + made_up, options.epochs, options.seed).save(options.weights)


if __name__ == "__main__":
    main()
