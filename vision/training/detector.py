"""The detectors of indices and of stacks: Ultralytics pose models, with Ultralytics' loss and exporter."""

import shutil
from copy import deepcopy
from pathlib import Path

import onnx
import torch
from torch import Tensor

from vision.reading.crops import INDEX, WHOLE_CARD_BOX
from vision.reading.offline import YOLO, PoseModel, get_cfg
from vision.training.loop import fast_math
from vision.training.scenes import AXIS, CENTER, KEYPOINTS, KIND, SIZE, STACK, WIDTH


def new_detector(description: Path, classes: int | None = None) -> PoseModel:
    model = PoseModel(str(description), nc=classes, verbose=False)
    model.args = get_cfg(overrides={"box": 3.0, "cls": 1.5, "pose": 12.0, "dfl": 0.5})
    model.kpt_oks_sigmas = [0.2, 0.2]  # the default for two points is a loose 0.5
    return model


def varied(scenes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """BGR planes from 0 to 1, turned and lit anew. They are never mirrored: such a card does not exist."""
    pictures, labels = scenes.permute(0, 3, 1, 2).float() / 255, labels.clone()
    turns = int(torch.randint(4, ()))
    for _ in range(turns):
        for columns, side in ((KEYPOINTS, SIZE - 1), (CENTER, SIZE - 1), (AXIS, 0)):
            x, y = labels[..., columns].unflatten(-1, (-1, 2)).unbind(-1)
            labels[..., columns] = torch.stack([y, side - x], -1).flatten(-2)
    gamma = (torch.randn(len(scenes), 1, 1, 1, device=scenes.device) * 0.15).exp()
    pictures = (pictures**gamma).rot90(turns, (2, 3))
    return pictures.contiguous(memory_format=torch.channels_last), labels


def detect(model: PoseModel, pictures: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The loss, and what each cell sees: its box, class scores and keypoints."""
    with fast_math():
        raw = model.predict(pictures.flip(1))
    exact = {name: value.float() if torch.is_tensor(value) else value for name, value in raw.items()}
    exact["feats"] = [level.float() for level in raw["feats"]]
    loss = model.loss(_targets(labels, stacks=model.model[-1].nc == 1), exact)[0].sum() / len(pictures)
    with torch.no_grad():
        return loss, model.model[-1]._inference(exact).transpose(1, 2)


def _targets(labels: Tensor, stacks: bool) -> dict[str, Tensor]:
    kinds = labels[..., KIND]
    wanted = kinds == STACK if stacks else (kinds >= INDEX) & (kinds < STACK)
    keypoints = labels[..., KEYPOINTS].unflatten(-1, (2, 2))
    middles = keypoints[:, :, 0] if stacks else keypoints.mean(2)
    wanted &= ((middles >= 0) & (middles < SIZE)).all(-1)
    rows, keypoints, middles = labels[wanted], keypoints[wanted], middles[wanted]
    pitch, side = (keypoints[:, 1] - keypoints[:, 0]).norm(dim=1), rows[:, WIDTH]
    if not stacks:
        side = torch.where(rows[:, KIND] == INDEX, 1.8 * pitch, WHOLE_CARD_BOX * side)
    return {
        "batch_idx": wanted.nonzero()[:, 0].float(),
        "cls": rows[:, KIND] - (STACK if stacks else INDEX),
        "bboxes": torch.column_stack([middles, side, side]) / SIZE,
        "keypoints": keypoints / SIZE,
    }


def export_detector(model: PoseModel, work: Path, target: Path) -> None:
    """Also leaves Ultralytics weights of the same name in `work`."""
    plain, weights = deepcopy(model), work / f"{target.stem}.pt"
    plain.criterion = None
    torch.save({"model": plain, "train_args": {"task": "pose"}}, weights)
    shutil.move(YOLO(weights, task="pose").export(format="onnx", dynamic=True, imgsz=SIZE, opset=17), target)
    exported = onnx.load(target)
    del exported.metadata_props[:]  # they name folders of the machine that trained it
    onnx.save(exported, target)
