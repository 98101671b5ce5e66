"""The classifier's network: one tower reads the index, another takes in the card around it."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from table_state.cards import RANKS, SUITS
from vision.reading.crops import CLOSE, WIDE

_FEATURES = 160
# Where a network that knows nothing should start: keypoints, centre, axis, log width.
_USUAL_GEOMETRY = (0, -0.5, 0, 0.5, 1.5, 3, -1, 0, 1.7)


def _tower(size: tuple[int, int], layers: list[tuple[int, int]]) -> nn.Sequential:
    tower, area = nn.Sequential(), size[0] * size[1]
    for (before, _), (after, stride) in pairwise([(3, 1), *layers]):
        tower += nn.Sequential(
            nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True)
        )
        area //= stride**2
    flat = nn.Linear(area * layers[-1][0], _FEATURES, bias=False)
    return tower + nn.Sequential(nn.Flatten(), flat, nn.BatchNorm1d(_FEATURES), nn.ReLU(True))


def _normalised(views: Tensor) -> Tensor:
    """Bytes, channels last, to a contrast that does not depend on the light."""
    pixels = views.float().permute(0, 3, 1, 2)
    pixels = pixels - pixels.mean((1, 2, 3), keepdim=True)
    return pixels / ((pixels * pixels).mean((1, 2, 3), keepdim=True).sqrt() + 4)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.close = _tower(CLOSE, [(32, 2), (32, 1), (64, 2), (64, 1), (96, 2)])
        self.wide = _tower(WIDE, [(16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2)])
        self.mix = nn.Sequential(nn.Linear(2 * _FEATURES, _FEATURES), nn.ReLU(True))
        self.kind, self.geometry = nn.Linear(_FEATURES, 4), nn.Linear(_FEATURES, len(_USUAL_GEOMETRY))
        self.geometry.bias.data = torch.tensor(_USUAL_GEOMETRY)
        self.by_index = nn.Linear(_FEATURES, len(RANKS) + len(SUITS))
        self.by_card = nn.Linear(_FEATURES, len(RANKS) + len(SUITS), bias=False)

    def forward(self, close: Tensor, wide: Tensor) -> tuple[Tensor, ...]:
        """Logits of kind, rank and suit, the geometry, and the features that a deck is learned on."""
        index, card = self.close(_normalised(close)), self.wide(_normalised(wide))
        with torch.autocast("cpu", enabled=False):
            index, card = index.float(), card.float()
            features = torch.cat([index, card], 1)
            both = self.mix(features)
            # The pips are a second opinion. Half the time it is withheld, so that the index alone is enough.
            heard = (torch.rand(len(card), 1) < 0.5) if self.training else 1
            face = self.by_index(index) + self.by_card(card) * heard
            return (
                self.kind(both),
                face[:, : len(RANKS)],
                face[:, len(RANKS) :],
                self.geometry(both),
                features,
            )
