"""Stage 1: train the index detector with Ultralytics, and export it."""

import json
import shutil
from pathlib import Path
from typing import Any

import onnx
import torch

from vision.reading.models_folder import SHIPPED
from vision.reading.offline import YOLO, PoseTrainer
from vision.training.precision import fast_math
from vision.training.scenes import SIZE

# The scenes bring their own variety, and a mirrored card does not exist.
_NO_AUGMENTATION = dict.fromkeys(
    ["hsv_h", "hsv_s", "hsv_v", "translate", "scale", "fliplr", "mosaic", "erasing"], 0.0
)


class _Trainer(PoseTrainer):  # type: ignore[misc]
    """Runs the layers in bfloat16 and channels-last, which Ultralytics does only on a GPU."""

    def preprocess_batch(self, batch: dict[str, Any]) -> dict[str, Any]:
        ready = super().preprocess_batch(batch)
        return {**ready, "img": ready["img"].contiguous(memory_format=torch.channels_last)}

    def _setup_train(self) -> None:
        super()._setup_train()
        model = self.model

        def loss(batch: dict[str, Any], _: Any = None) -> Any:
            with fast_math():
                raw = model.predict(batch["img"])
            exact = {name: value.float() if torch.is_tensor(value) else value for name, value in raw.items()}
            exact["feats"] = [level.float() for level in raw["feats"]]
            return type(model).loss(model, batch, exact)

        # Checkpoints hold the averaged copy, made above, so they stay plain Ultralytics weights.
        model.loss = loss


def train_detector(work: Path, epochs: int, start: Path | None = None) -> Path:
    """Train on `work`/train, from nothing or from the weights `start`; give the new weights."""
    data = work / "data.yaml"
    description = {
        "path": str(work.resolve()),
        "train": "train/images",
        "val": "val/images",
        "names": ["index", "back", "cut"],
        "kpt_shape": [2, 2],
        "kpt_oks_sigmas": [0.2, 0.2],
    }
    data.write_text(json.dumps(description))
    threads = torch.get_num_threads()
    model = YOLO(start or SHIPPED / "detector.yaml", task="pose")
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(threads))
    model.train(
        trainer=_Trainer,
        data=data,
        project=work.resolve(),
        name="detector",
        exist_ok=True,
        epochs=epochs,
        imgsz=SIZE,
        batch=16,
        nbs=16,
        optimizer="AdamW",
        lr0=0.004,
        lrf=0.02,
        cos_lr=True,
        warmup_epochs=0.05,
        warmup_bias_lr=0.0,
        weight_decay=0.01,
        box=3.0,
        cls=1.5,
        pose=12.0,
        dfl=0.5,
        amp=False,
        plots=False,
        deterministic=False,
        close_mosaic=0,
        **_NO_AUGMENTATION,
    )
    return work / "detector" / "weights" / "last.pt"


def export_detector(weights: Path, target: Path) -> None:
    exported = YOLO(weights, task="pose").export(format="onnx", dynamic=True, imgsz=SIZE, opset=17)
    shutil.move(exported, target)
    model = onnx.load(target)
    del model.metadata_props[:]  # they name folders of the machine that trained it
    onnx.save(model, target)
