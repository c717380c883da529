"""The network of spotting/default/network.py in PyTorch, and its training."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from logospot_ops.spotting.default.network import PLANES, STRIDES, planes_of
from training.examples import Answer, Example, grid_of

log = logging.getLogger(__name__)

CHANNELS, KERNELS, HIDDEN = (32, 64, 64, 96, 96, 128), (5, 3, 3, 3, 3, 3), 96
MAPPING_LAYER = 2
"""The last one that has a value for each cell of `Example.changes`."""
BATCH = 48
LEARNING_RATE = 3e-3
SPREAD = 0.07
"""Of a loaded filter's weights. Normalisation undoes their scale, but a step's effect depends on it."""
RELATED_WEIGHT, MAP_WEIGHT = 0.3, 2.0
"""Of the losses besides the first answer's. Where a variant ends and another logo begins matters less."""
EASY, LEAST_CHANCE = 0.15, 0.2


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(before, after, size, stride, size // 2, bias=False), nn.BatchNorm2d(after)
            )
            for before, after, size, stride in zip(
                (PLANES, *CHANNELS), CHANNELS, KERNELS, STRIDES, strict=False
            )
        )
        with torch.no_grad():  # Half of the first filters start out as differences of logo and page.
            filters = next(self.layers.parameters())
            filters[::2, [1, 3]] = -filters[::2, [0, 2]]
            filters[::2, 4:] *= 0.1
        self.hidden, self.answers = nn.Linear(2 * CHANNELS[-1], HIDDEN), nn.Linear(HIDDEN, 2)
        # It tells the early layers where a pair differs. This layer is not shipped.
        self.changes = nn.Conv2d(CHANNELS[MAPPING_LAYER], 1, 3, padding=1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Log odds: that each pair is the same logo and that it is related, and that each cell differs."""
        values = planes.movedim(-1, 1)
        for number, layer in enumerate(self.layers):
            values = layer(values).relu_()
            if number == MAPPING_LAYER:
                changes = self.changes(values)[:, 0].float()
        with torch.autocast("cpu", enabled=False):
            values = values.float()
            pooled = torch.cat([values.amax((2, 3)), values.mean((2, 3))], 1)
            return self.answers(self.hidden(pooled).relu()), changes

    def load(self, path: Path, planes: Tensor) -> None:
        """Take on what `save` wrote. Its normalisation is folded in, so that is measured anew on `planes`."""
        with np.load(path) as file, torch.no_grad():
            matrices = [torch.from_numpy(matrix).float() for matrix in file.values()]
            values = planes.movedim(-1, 1)
            layers: list[Any] = list(self.layers)
            for (convolution, norm), matrix in zip(layers, matrices, strict=False):
                weights, scale = convolution.weight.movedim(1, -1), matrix[:-1].std(0) / SPREAD + 1e-6
                weights.copy_((matrix[:-1] / scale).T.reshape(weights.shape))
                values = convolution(values)
                norm.running_var, norm.running_mean = torch.var_mean(values, (0, 2, 3))
                norm.weight.copy_(scale * (norm.running_var + norm.eps).sqrt())
                norm.bias.copy_(scale * norm.running_mean + matrix[-1])
                values = norm.eval()(values).relu()
            self.train()
            for layer, matrix in zip((self.hidden, self.answers), matrices[-2:], strict=True):
                layer.weight.copy_(matrix[:-1].T)
                layer.bias.copy_(matrix[-1])

    def save(self, path: Path) -> None:
        """As matrices from inputs to outputs, each with its bias as a last row."""
        self.eval()
        fused = [nn.utils.fuse_conv_bn_eval(*layer) for layer in self.layers]  # type: ignore[misc, unused-ignore]
        matrices = []
        for layer in *fused, self.hidden, self.answers:
            weights = layer.weight.movedim(1, -1).flatten(1).T
            matrices.append(torch.vstack([weights, layer.bias]).detach().numpy().astype(np.float16))
        np.savez(path, *matrices)


def fit(examples: Sequence[Example], epochs: int, seed: int, start: Path | None = None) -> Network:
    """Train a network, from random weights or from those saved at `start`.

    An epoch leaves out most of the examples that were easy in the last, and counts the rest for more.
    """
    torch.manual_seed(seed)
    random, network = Random(seed), Network().to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]
    if start:
        alike = [one for one in examples if one.pair.shape == examples[0].pair.shape]
        network.load(start, _tensors(random.sample(alike, min(len(alike), 10 * BATCH)))[0])
    rate = LEARNING_RATE / 2 if start else LEARNING_RATE
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    truth = torch.tensor(
        [[one.answer == Answer.SAME, one.answer != Answer.OTHER] for one in examples]
    ).float()
    losses = torch.ones(len(examples))
    for epoch in range(epochs):
        chances = (losses / EASY).clamp(LEAST_CHANCE, 1)
        batches = _batches(random, examples, (torch.rand(len(examples)) < chances).nonzero()[:, 0].tolist())
        for step, batch in enumerate(batches):
            done = (epoch + (step + 1) / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = rate * min(done / 0.05, (1 - done) / 0.7, 1)
            planes, changes, is_mapped = _tensors([_mirrored(random, examples[row]) for row in batch])
            # Twice as fast where the processor has the type, and far slower where it has not.
            with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
                odds, cells = network(planes)
            errors = binary_cross_entropy_with_logits(odds, truth[batch], reduction="none")
            loss = errors @ torch.tensor([1, RELATED_WEIGHT])
            map_loss = binary_cross_entropy_with_logits(cells, changes, is_mapped[:, None, None])
            optimiser.zero_grad()
            ((loss / chances[batch]).mean() + MAP_WEIGHT * map_loss).backward()
            optimiser.step()
            losses[batch] = loss.detach()
        log.info("Epoch %d of %d: %d steps, loss %.3f", epoch + 1, epochs, len(batches), losses.mean())
    return network


def _tensors(batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """The planes, the cells that differ, and whether those are known."""
    none = np.zeros(grid_of(batch[0].pair), np.uint8)
    changes = np.stack([none if one.changes is None else one.changes for one in batch])
    return (
        torch.from_numpy(np.stack([planes_of(one.pair) for one in batch])),
        (torch.from_numpy(changes) / 50).clamp(max=1),
        torch.tensor([float(one.changes is not None) for one in batch]),
    )


def _mirrored(random: Random, example: Example) -> Example:
    pair, answer, changes = example
    flip = np.s_[..., :: random.choice([1, -1]), :: random.choice([1, -1])]
    return Example(np.ascontiguousarray(pair[flip]), answer, None if changes is None else changes[flip])


def _batches(random: Random, examples: Sequence[Example], rows: list[int]) -> list[list[int]]:
    """Each has pairs of one shape."""
    random.shuffle(rows)
    groups = defaultdict(list)
    for row in rows:
        groups[examples[row].pair.shape].append(row)
    batches = [
        group[end - BATCH : end] for group in groups.values() for end in range(BATCH, len(group) + 1, BATCH)
    ]
    random.shuffle(batches)
    return batches
