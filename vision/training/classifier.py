"""The classifier's network: one tower reads the index, another takes in the card around it."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, smooth_l1_loss

from table_state.cards import RANKS, SUITS
from vision.reading.crops import INDEX, VIEWS
from vision.training.artwork import FOREIGN
from vision.training.examples import Examples
from vision.training.loop import fast_math
from vision.training.scenes import UNSURE

_FEATURES = 160
_LETTERS = len(RANKS) + len(FOREIGN)
# Where a network that knows nothing should start: keypoints, centre, axis, log width.
_USUAL_GEOMETRY = (0, -0.5, 0, 0.5, 1.5, 3, -1, 0, 1.7)


def convolution(before: int, after: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
    )


def _tower(size: tuple[int, int], layers: list[tuple[int, int]]) -> nn.Sequential:
    tower, area = nn.Sequential(), size[0] * size[1]
    for (before, _), (after, stride) in pairwise([(3, 1), *layers]):
        tower += convolution(before, after, stride)
        area //= stride**2
    flat = nn.Linear(area * layers[-1][0], _FEATURES, bias=False)
    return tower + nn.Sequential(nn.Flatten(), flat, nn.BatchNorm1d(_FEATURES), nn.ReLU(True))


def _normalised(views: Tensor) -> Tensor:
    """Bytes, channels last, to a contrast that does not depend on the light."""
    pixels = views.float().permute(0, 3, 1, 2)
    pixels = pixels - pixels.mean((1, 2, 3), keepdim=True)
    return pixels / ((pixels * pixels).mean((1, 2, 3), keepdim=True).sqrt() + 4)


class Classifier(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.close = _tower(VIEWS[0].size, [(32, 2), (32, 1), (64, 2), (64, 1), (96, 2)])
        self.wide = _tower(VIEWS[1].size, [(16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2)])
        self.mix = nn.Sequential(nn.Linear(2 * _FEATURES, _FEATURES), nn.ReLU(True))
        self.kind, self.geometry = nn.Linear(_FEATURES, 4), nn.Linear(_FEATURES, len(_USUAL_GEOMETRY))
        self.geometry.bias.data = torch.tensor(_USUAL_GEOMETRY)
        self.by_index = nn.Linear(_FEATURES, _LETTERS + len(SUITS))
        self.by_card = nn.Linear(_FEATURES, _LETTERS + len(SUITS), bias=False)

    def forward(self, close: Tensor, wide: Tensor) -> tuple[Tensor, ...]:
        """Logits of kind, rank and suit, the geometry, and the features that a deck is learned on."""
        index, card = self.close(_normalised(close)), self.wide(_normalised(wide))
        with torch.autocast(close.device.type, enabled=False):
            index, card = index.float(), card.float()
            features = torch.cat([index, card], 1)
            both = self.mix(features)
            # The pips are a second opinion. At times it is withheld, so that the index alone is enough.
            heard = (torch.rand_like(card[:, :1]) < 0.7) if self.training else 1
            letters, suits = (self.by_index(index) + self.by_card(card) * heard).split(_LETTERS, 1)
            ranks = letters if self.training else _ranks(letters)
            return self.kind(both), ranks, suits, self.geometry(both), features

    def losses(self, examples: Examples) -> dict[str, Tensor]:
        with fast_math():
            kinds, letters, suits, geometry, _ = self(examples.close, examples.wide)
        (kind, letter, suit), truth = examples.classes.T, examples.geometry
        index = (kind == INDEX).float()
        # A centre counts in card widths, whatever the size of the index. A back has no keypoints.
        widths = truth[:, 8].exp().clamp(min=1)
        weights = torch.stack([index] * 4 + [5 / widths] * 2 + [1 - 0.5 * index] * 2 + [widths**0], 1)
        misses = (smooth_l1_loss(geometry, truth, beta=0.05, reduction="none") * weights).sum(1)
        return {
            "kind": 2 * cross_entropy(kinds, kind, ignore_index=UNSURE),
            "rank": 2
            * (cross_entropy(letters, letter, reduction="none", label_smoothing=0.001) * index).mean(),
            "suit": 2 * (cross_entropy(suits, suit, reduction="none", label_smoothing=0.001) * index).mean(),
            "geometry": (misses * (kind >= INDEX)).mean(),
        }


def _ranks(letters: Tensor) -> Tensor:
    """A foreign letter could be any rank. Telling them apart in training keeps them learnable later."""
    chances = letters.softmax(1) + 1e-12
    unknown = chances[:, len(RANKS) :].sum(1, keepdim=True)
    return (chances[:, : len(RANKS)] + unknown / len(RANKS)).log()


def export_classifier(classifier: Classifier, target: Path) -> None:
    views = tuple(torch.zeros((2, *view.size[::-1], 3), dtype=torch.uint8) for view in VIEWS)
    inputs, outputs = ["close", "wide"], ["kind", "rank", "suit", "geometry", "features"]
    torch.onnx.export(
        classifier,
        views,
        target,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes={name: {0: "batch"} for name in inputs + outputs},
        opset_version=17,
        dynamo=False,
    )
