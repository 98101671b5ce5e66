"""The felt network: a small U-Net that compares a frame with the empty felt."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate, pixel_shuffle

from vision.training.classifier import convolution
from vision.training.loop import fast_math

# Taking something for felt can accuse a dealer, and the reverse cannot. In the order of the covers.
_WEIGHTS = (1.0, 2.0, 2.0, 3.0)


class FeltUNet(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        widths = 16, 32, 48, 48
        self.down = nn.ModuleList([convolution(10, widths[0], 2)])
        self.up = nn.ModuleList()
        for fine, coarse in pairwise(widths):
            self.down.append(convolution(fine, coarse, 2) + convolution(coarse, coarse))
            self.up.append(nn.ModuleList([nn.Conv2d(coarse, fine, 1), convolution(fine, fine)]))
        self.down[-1] += convolution(widths[-1], widths[-1])
        self.covers = nn.Conv2d(widths[0], 16, 1)

    def forward(self, planes: Tensor) -> Tensor:
        """From the bytes that `FeltNetwork` stacks, to logits in training and probabilities otherwise."""
        now, empty = map(_lightless, planes.permute(0, 3, 1, 2).float().split(3, 1))
        inside = torch.ones_like(now[:, :1])  # against the padding, this shows the edge from which arms come
        level, levels = torch.cat([now, empty, (now - empty) * 3, inside], 1), []
        for down in self.down:
            levels.append(level := down(level))
        for (narrow, mix), finer in zip(self.up[::-1], levels[-2::-1], strict=True):
            level = mix(interpolate(narrow(level), scale_factor=2.0) + finer)
        logits = pixel_shuffle(self.covers(level), 2).float()
        if self.training:
            return logits
        odds = (logits - logits.amax(1, keepdim=True)).exp()  # far quicker in ONNX Runtime than its softmax
        return odds / odds.sum(1, keepdim=True)

    def losses(self, planes: Tensor, covers: Tensor) -> dict[str, Tensor]:
        if torch.rand(()) < 0.5:
            planes, covers = planes.transpose(1, 2), covers.transpose(1, 2)
        flips = [axis for axis in (1, 2) if torch.rand(()) < 0.5]
        with fast_math():
            logits = self(planes.flip(flips).contiguous())
        return {"cover": 10 * cross_entropy(logits, covers.flip(flips).long(), logits.new_tensor(_WEIGHTS))}


def _lightless(yuv: Tensor) -> Tensor:
    """In these terms a shadow adds a constant to the first plane, and leaves the others alone."""
    luma = (yuv[:, :1] - 4).clamp(min=8)
    return torch.cat([luma.log() - 4.5, (yuv[:, 1:] - 128) / luma * 2], 1)


def export_felt_network(cover: FeltUNet, target: Path) -> None:
    torch.onnx.export(
        cover,
        (torch.zeros((1, 32, 48, 6), dtype=torch.uint8),),
        target,
        input_names=["planes"],
        output_names=["covers"],
        dynamic_axes={"planes": {1: "rows", 2: "columns"}, "covers": {2: "rows", 3: "columns"}},
        opset_version=17,
        dynamo=False,
    )
