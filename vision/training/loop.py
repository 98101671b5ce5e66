"""Gradient descent on drawn scenes, the same for every network."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from vision.training.pool import DEVICE, Draw, ScenePool

_WARM_UP = 0.03
_CHECKPOINT_EVERY = 30.0  # seconds

Losses = Callable[[Tensor, Tensor], dict[str, Tensor]]  # of pictures and their labels


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int  # scenes
    rate: float = 0.004
    minutes: float = math.inf  # after which it is done, however few steps that was
    pool: int = 10_000
    workers: int = 1
    first_seed: int = 0


def fast_math() -> torch.autocast:
    """About twice as fast with native bfloat16, and far slower without, so it is used only there."""
    native = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=native)


def train(network: nn.Module, losses: Losses, draw: Draw, schedule: Schedule, checkpoint: Path) -> None:
    """Leaves the network on the CPU, ready to export."""
    torch.backends.cudnn.benchmark = True
    network.to(DEVICE, memory_format=torch.channels_last).train()
    weights = [part for part in network.parameters() if part.ndim > 1]
    others = [part for part in network.parameters() if part.ndim <= 1]
    groups = [{"params": weights, "weight_decay": 0.03}, {"params": others, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    began = saved = time.monotonic()
    step, progress = 0, 0.0
    with ScenePool(draw, schedule.pool, schedule.workers, schedule.first_seed) as pool:
        while progress < 1:
            for group in optimizer.param_groups:
                group["lr"] = schedule.rate * min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
            parts = losses(*pool.sample(schedule.batch))
            optimizer.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimizer.step()
            step, now = step + 1, time.monotonic()
            progress = max(step / schedule.steps, (now - began) / 60 / schedule.minutes)
            if now > saved + _CHECKPOINT_EVERY or progress >= 1:
                saved = now
                save_weights(network, checkpoint)
                told = ", ".join(f"{name} {loss.item():.3f}" for name, loss in parts.items())
                print(
                    f"{checkpoint.stem} {progress:.0%}: step {step}, {pool.drawn} scenes; {told}",
                    file=sys.stderr,
                )
    network.to("cpu", memory_format=torch.contiguous_format).eval()


def save_weights(network: nn.Module, path: Path) -> None:
    """Weights alone, in half precision. Loading such a file runs no code."""
    state = {
        name: (part.half() if part.ndim > 1 else part).cpu() for name, part in network.state_dict().items()
    }
    torch.save(state, unfinished := path.with_suffix(".part"))
    unfinished.replace(path)


def load_weights(network: nn.Module, path: Path) -> None:
    network.load_state_dict(torch.load(path, weights_only=True))
