"""The three things that are trained: the reader, the felt network and the stack detector."""

import os
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from vision.reading.models_folder import SHIPPED
from vision.training.artwork import Artwork
from vision.training.classifier import Classifier, export_classifier
from vision.training.detector import detect, export_detector, new_detector, varied
from vision.training.examples import examples
from vision.training.felt_network import FeltUNet, export_felt_network
from vision.training.felt_scenes import draw_felt
from vision.training.loop import Schedule, load_weights, train
from vision.training.pool import DEVICE
from vision.training.scenes import draw_cards, draw_chips

_STACK_SCENE = 160  # pixels: a chip needs fewer than an index does


class ReaderTraining(nn.Module):  # type: ignore[misc]
    """Both stages learn together, so that the classifier always meets the detector's present mistakes."""

    draw = staticmethod(draw_cards)

    def __init__(self) -> None:
        super().__init__()
        self.detector, self.classifier = new_detector(SHIPPED / "detector.yaml"), Classifier()

    def losses(self, scenes: Tensor, labels: Tensor) -> dict[str, Tensor]:
        pictures, labels = varied(scenes, labels)
        loss, cells = detect(self.detector, pictures, labels)
        return {"detector": loss, **self.classifier.losses(examples(pictures, labels, cells))}

    def export(self, work: Path, models: Path) -> None:
        export_detector(self.detector, work, models / "detector.onnx")
        export_classifier(self.classifier, models / "classifier.onnx")


class StacksTraining(nn.Module):  # type: ignore[misc]
    """It is the card detector with one class, and starts from that, which already knows felt and print."""

    draw = staticmethod(draw_chips)

    def __init__(self) -> None:
        super().__init__()
        load_weights(reader := ReaderTraining(), SHIPPED / "reader.weights")
        self.detector = new_detector(SHIPPED / "detector.yaml", classes=1)
        self.detector.load(reader.detector, verbose=False)

    def losses(self, scenes: Tensor, labels: Tensor) -> dict[str, Tensor]:
        small = interpolate(scenes.permute(0, 3, 1, 2).float(), _STACK_SCENE, mode="bilinear", antialias=True)
        if torch.rand(()) < 0.5:  # a chip may be any colour, and so may a court that passes for one
            small = small[:, torch.randperm(3)]
        return {"detector": detect(self.detector, *varied(small.permute(0, 2, 3, 1), labels))[0]}

    def export(self, work: Path, models: Path) -> None:
        export_detector(self.detector, work, models / "stacks.onnx")


class FeltTraining(FeltUNet):
    draw = staticmethod(draw_felt)

    def export(self, work: Path, models: Path) -> None:
        export_felt_network(self, models / "felt.onnx")


TRAININGS: dict[str, type[nn.Module]] = {
    "reader": ReaderTraining,
    "felt": FeltTraining,
    "stacks": StacksTraining,
}
_SCHEDULES = {
    "reader": Schedule(steps=20_000, batch=160, pool=100_000),
    "felt": Schedule(steps=15_000, batch=64, pool=40_000),
    "stacks": Schedule(steps=8_000, batch=128, pool=40_000),
}
_TINY = Schedule(steps=3, batch=4, pool=16)


def train_all(art: Artwork, work: Path, models: Path, *, tiny: bool) -> None:
    """A finished network is skipped. One that was stopped begins its schedule again from its checkpoint."""
    for folder in (work, models):
        folder.mkdir(parents=True, exist_ok=True)
    for name, training in TRAININGS.items():
        network, checkpoint, finished = training(), work / f"{name}.weights", work / f"{name}.finished"
        if checkpoint.exists():
            load_weights(network, checkpoint)
        if not finished.exists():
            schedule = _TINY if tiny else _for_this_machine(_SCHEDULES[name])
            train(network, network.losses, partial(network.draw, art=art), schedule, checkpoint)
            finished.touch()
        network.eval().export(work, models)
    shutil.copy(work / "reader.weights", models)  # which `pitwatch learn` starts from


def _for_this_machine(schedule: Schedule) -> Schedule:
    cores = os.cpu_count() or 1
    if DEVICE == "cuda":
        return replace(schedule, workers=max(cores - 2, 1))
    return replace(schedule, steps=schedule.steps * 2, batch=16, pool=10_000, workers=max(cores // 4, 1))
