"""Examples for the classifier: labelled things loosely aimed at, near misses, and the detector's hits."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, pad

from vision.reading.crops import (
    BEYOND,
    CARD_WIDTH,
    INDEX,
    NOTHING,
    PITCHES_A_CARD,
    VIEWS,
    WHOLE_CARD_BOX,
    WHOLE_CARD_DROP,
    View,
)
from vision.training.scenes import AXIS, CENTER, KEYPOINTS, KIND, RANK, SIZE, STACK, SUIT, UNSURE, WIDTH

_LABELLED, _STRAYS, _HITS = 5, 1, 2  # aims in each scene
_LEVELS = 4  # of halving


class Examples(NamedTuple):
    close: Tensor
    wide: Tensor
    classes: Tensor  # kind, rank and suit. The kind is UNSURE where the aim is neither on a thing nor off it.
    geometry: Tensor  # as the classifier gives it


class _Aims(NamedTuple):
    """Indices as complex numbers: the point midway between the keypoints, and the step from rank to suit."""

    middle: Tensor
    step: Tensor

    @classmethod
    def of(cls, keypoints: Tensor) -> "_Aims":
        rank, suit = _complex(keypoints[..., :2]), _complex(keypoints[..., 2:])
        return cls((rank + suit) / 2, suit - rank)

    @classmethod
    def at_cards(cls, center: Tensor, width: Tensor) -> "_Aims":
        """As `whole_card_keypoints`."""
        step = 1j * width / PITCHES_A_CARD
        return cls(center - WHOLE_CARD_DROP * step, step)

    @classmethod
    def at_labels(cls, labels: Tensor) -> "_Aims":
        indices = cls.of(labels[..., KEYPOINTS])
        return indices.where(indices.step != 0, cls.at_cards(indices.middle, labels[..., WIDTH]))

    def chosen(self, places: Tensor) -> "_Aims":
        return _Aims(self.middle.gather(1, places), self.step.gather(1, places))

    def where(self, kept: Tensor, others: "_Aims") -> "_Aims":
        return _Aims(self.middle.where(kept, others.middle), self.step.where(kept, others.step))


def examples(pictures: Tensor, labels: Tensor, cells: Tensor) -> Examples:
    """`cells` is what the detector sees in the pictures."""
    labels = labels * (labels[..., KIND, None] != STACK)
    parts = _labelled(labels), _strays(labels), _hits(labels, cells)
    aims = _Aims(*(torch.cat(columns, 1) for columns in zip(*parts, strict=True)))
    kinds, nearest = _match(aims, labels)
    truth = labels.gather(1, nearest[..., None].expand(-1, -1, labels.shape[2]))
    classes = torch.stack([kinds, truth[..., RANK], truth[..., SUIT]], -1).long()
    pyramid = _pyramid(pictures)
    close, wide = (_cut(pyramid, aims, view) for view in VIEWS)
    return Examples(close, wide, classes.flatten(0, 1), _geometry(truth, aims).flatten(0, 1))


def _complex(points: Tensor) -> Tensor:
    return torch.complex(points[..., 0], points[..., 1])


def _normal(like: Tensor, spread: Tensor | float) -> Tensor:
    return torch.complex(torch.randn_like(like.real), torch.randn_like(like.real)) * spread


def _anywhere(labels: Tensor, number: int) -> _Aims:
    x, y, size = torch.rand(3, len(labels), number, device=labels.device)
    return _Aims.at_cards(torch.complex(x, y) * SIZE, 50 + 80 * size)


def _some_of(labels: Tensor, number: int) -> Tensor:
    """Labelled things at random. A scene with none gives rows of NOTHING."""
    places = torch.multinomial((labels[..., KIND] >= INDEX) + 1e-9, number, replacement=True)
    return labels.gather(1, places[..., None].expand(-1, -1, labels.shape[2]))


def _labelled(labels: Tensor) -> _Aims:
    rows = _some_of(labels, _LABELLED)
    true, width = _Aims.at_labels(rows), rows[..., WIDTH]
    strength = torch.where(torch.rand_like(width) < 0.15, 1.7, 0.85)
    indices = _Aims(
        true.middle + true.step * _normal(width, 0.08 * strength),
        true.step * _normal(width, 0.1 * strength).exp(),
    )
    center = _complex(rows[..., CENTER]) + _normal(width, 0.08 * width)
    whole = _Aims.at_cards(center, width * (torch.randn_like(width) * 0.15).exp())
    aims = indices.where(rows[..., KIND] == INDEX, whole)
    return aims.where(rows[..., KIND] >= INDEX, _anywhere(labels, _LABELLED))


def _strays(labels: Tensor) -> _Aims:
    """The right place the wrong way round, or some other place on or near the card."""
    rows = _some_of(labels, _STRAYS)
    true, width, center = _Aims.at_labels(rows), rows[..., WIDTH], _complex(rows[..., CENTER])
    kind, chance = torch.rand(2, *width.shape, device=width.device)
    turn = torch.where(chance < 0.5, -1, (1j * torch.rand_like(width) * 2 * torch.pi).exp())
    turned = _Aims(true.middle, true.step * turn)
    elsewhere = _Aims(center + _normal(width, width / 2), true.step * -turn)
    whole = _Aims.at_cards(center + _normal(width, width * chance), width)
    aims = turned.where(kind < 0.3, whole.where(kind < 0.6, elsewhere))
    return aims.where(rows[..., KIND] >= INDEX, _anywhere(labels, _STRAYS))


def _hits(labels: Tensor, cells: Tensor) -> _Aims:
    """Mostly the false ones."""
    scores, places = cells[..., 4:7].amax(-1).topk(96)
    cells = cells.gather(1, places[..., None].expand(-1, -1, cells.shape[2]))
    whole = _Aims.at_cards(
        _complex(cells), (cells[..., 2:4].mean(-1).abs() / WHOLE_CARD_BOX * CARD_WIDTH).sqrt()
    )
    aims = _Aims.of(cells[..., 7:]).where(cells[..., 4] == scores, whole)
    usable = (aims.step.abs() > 3) & (aims.step.abs() < 70) & (aims.middle.abs() < 2 * SIZE)
    aims = aims.where(usable, _anywhere(labels, scores.shape[1]))
    kinds, _ = _match(aims, labels)
    weights = scores.nan_to_num().sqrt() * torch.where(kinds == NOTHING, 1, 0.04 * (kinds >= INDEX))
    return aims.chosen(torch.multinomial(weights + 1e-9, _HITS))


def _match(aims: _Aims, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The kind of thing that each aim is on, and which label that is."""
    true = _Aims.at_labels(labels[:, None])
    pitch, kinds = true.step.abs() + 1e-6, labels[:, None, :, KIND]
    shift, stretch = aims.middle[..., None] - true.middle, aims.step[..., None] - true.step
    of_index = torch.maximum((shift + stretch / 2).abs(), (shift - stretch / 2).abs())
    of_card = torch.maximum((shift + WHOLE_CARD_DROP * stretch).abs() / 3.6, stretch.abs() * 0.8)
    is_whole = _Aims.of(labels[:, None, :, KEYPOINTS]).step == 0
    miss, nearest = (
        (torch.where(is_whole, of_card, of_index) / pitch).masked_fill(kinds == NOTHING, 9).min(-1)
    )
    kind = labels[..., KIND].gather(1, nearest)
    return torch.where(miss < 0.45, kind, torch.where(miss < 0.68, UNSURE, NOTHING)), nearest


def _geometry(truth: Tensor, aims: _Aims) -> Tensor:
    across = aims.step * -1j  # the x axis of index coordinates
    points = _complex(truth[..., KEYPOINTS.start : CENTER.stop].unflatten(-1, (3, 2)))
    places = torch.view_as_real((points - aims.middle[..., None]) / across[..., None]).flatten(-2)
    twice = 2 * (_complex(truth[..., AXIS]) / across).angle()  # a card is the same either way up
    width = (truth[..., WIDTH].clamp(min=1) / across.abs()).log()
    return torch.cat([places, torch.stack([twice.cos(), twice.sin(), width], -1)], -1)


def _pyramid(pictures: Tensor) -> Tensor:
    """Each picture and its halvings side by side, in grey levels from that which lies beyond a picture."""
    levels = [pictures * 255 - BEYOND]
    for _ in range(_LEVELS - 1):
        levels.append(avg_pool2d(levels[-1], 2))
    return torch.cat([pad(level, (0, 2, 0, SIZE - level.shape[2])) for level in levels], 3)


def _cut(pyramid: Tensor, aims: _Aims, view: View) -> Tensor:
    """As `Cropper` cuts them: each from a copy small enough not to alias."""
    (width, height), device = view.size, pyramid.device
    x, y = (torch.arange(side, device=device) - (side - 1) / 2 for side in view.size)
    places = (x + 1j * y[:, None]) / view.pitch + complex(*view.middle)
    middle, step = (part[..., None, None] for part in aims)
    level = (step.abs() / view.pitch * 1.25).log2().floor().clamp(0, _LEVELS - 1)
    pixels = (middle + step * -1j * places + (0.5 + 0.5j)) / 2**level
    left = 2 * SIZE * (1 - 0.5**level) + 2 * level
    across = torch.minimum(pixels.real.clamp(min=-0.5), SIZE / 2**level + 0.5) + left
    grid = torch.stack([across / pyramid.shape[3], pixels.imag / SIZE], -1) * 2 - 1
    views = grid_sample(pyramid, grid.flatten(1, 2), align_corners=False) + BEYOND
    return views.permute(0, 2, 3, 1).reshape(-1, height, width, 3)
