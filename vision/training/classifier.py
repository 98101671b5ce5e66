"""Stage 2: train the classifier in plain PyTorch, and export it."""

import sys
from collections.abc import Iterator
from pathlib import Path

import onnx
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from vision.reading.crops import CLOSE, INDEX, NOTHING, WIDE
from vision.training.examples import Example
from vision.training.network import Network
from vision.training.precision import fast_math

BATCH = 128
_REPORT_EVERY = 500


def train_classifier(
    batches: Iterator[Example], steps: int, checkpoint: Path, start: Path | None = None, rate: float = 0.004
) -> None:
    network = _load(start) if start else Network()
    network.to(memory_format=torch.channels_last).train()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.1)
    recent = torch.zeros(4)
    for step in range(1, steps + 1):
        close, wide, classes, geometry = map(torch.from_numpy, next(batches))
        with fast_math():
            outputs = network(close, wide)
        losses = _losses(outputs, classes, geometry)
        optimizer.zero_grad()
        losses.sum().backward()
        optimizer.step()
        schedule.step()
        recent += (losses.detach() - recent) / min(step, 200)
        if step % _REPORT_EVERY == 0 or step == steps:
            torch.save(network.state_dict(), checkpoint)
            print(
                "step {}/{}: kind {:.3f}, rank {:.3f}, suit {:.3f}, geometry {:.3f}".format(
                    step, steps, *recent
                ),
                file=sys.stderr,
            )


def _losses(outputs: tuple[Tensor, ...], classes: Tensor, truth: Tensor) -> Tensor:
    kinds, ranks, suits, geometry, _ = outputs
    kind, rank, suit = classes.T
    index = (kind == INDEX).float()
    # A centre counts in card widths, whatever the size of the index; a back has no keypoints to get right.
    widths = truth[:, 8].exp()
    weights = torch.stack(
        [index] * 4 + [2 / widths] * 2 + [1 - 0.7 * index] * 2 + [torch.ones_like(index)], 1
    )
    misses = (smooth_l1_loss(geometry, truth, beta=0.05, reduction="none") * weights).sum(1)
    return torch.stack(
        [
            cross_entropy(kinds, kind),
            (cross_entropy(ranks, rank, reduction="none", label_smoothing=0.002) * index).mean(),
            (cross_entropy(suits, suit, reduction="none", label_smoothing=0.002) * index).mean(),
            (misses * (kind != NOTHING)).mean() * 0.5,
        ]
    )


def _load(checkpoint: Path) -> Network:
    network = Network()
    network.load_state_dict(torch.load(checkpoint, weights_only=True))
    return network


def export_classifier(checkpoint: Path, target: Path) -> None:
    views = tuple(torch.zeros((2, height, width, 3), dtype=torch.uint8) for width, height in (CLOSE, WIDE))
    inputs, outputs = ["close", "wide"], ["kind", "rank", "suit", "geometry", "features"]
    torch.onnx.export(
        _load(checkpoint).eval(),
        views,
        target,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes={name: {0: "batch"} for name in inputs + outputs},
        opset_version=17,
        dynamo=False,
    )
    onnx.checker.check_model(target)
