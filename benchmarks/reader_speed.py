"""Reading a whole 1440p frame, against stock YOLO11n on the same frame; and what else was tried for speed.

Needs the `train` extra, and OpenVINO for its row. Run: python -m benchmarks.reader_speed
"""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from table_state.cards import DECK
from vision.drawing.canvas import filled, paste
from vision.drawing.deck import Design, draw_face
from vision.images import Floats, Image, resize
from vision.reader import Reader
from vision.reading.crops import CARD_WIDTH, Cropper
from vision.reading.offline import YOLO
from vision.reading.runtime import load_model

WIDTH, CARDS = 98, 24  # as from a 1440p camera over seven boxes


def table() -> Image:
    rng = np.random.default_rng(0)
    scene = filled(2560, 1440, (60, 110, 30))
    for place in range(CARDS):
        hand, depth = divmod(place, 3)
        center = 250 + hand * 290 + depth * 30, 1000 - hand % 4 * 150 - depth * 50
        paste(scene, draw_face(DECK[place * 2], Design(), WIDTH).image, center, rng.normal(0, 4))
    return np.clip(scene + rng.normal(0, 2, scene.shape), 0, 255).astype(np.uint8)


def race(runners: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The median milliseconds of each, taking turns so that other load falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(21):
        for name, run in runners.items():
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: float(np.median(taken[1:])) * 1000 for name, taken in times.items()}


class _Calibration:
    def __init__(self, inputs: dict[str, Floats]) -> None:
        self._left = [inputs]

    def get_next(self) -> dict[str, Floats] | None:
        return self._left.pop() if self._left else None


def runtimes(path: Path, inputs: dict[str, Floats], work: Path) -> dict[str, Callable[[], object]]:
    from onnxruntime import quantization  # only now, since `vision.reading.runtime` turns its telemetry off

    values = list(inputs.values())
    small = work / f"int8-{path.name}"
    kinds = {
        "activation_type": quantization.QuantType.QUInt8,
        "op_types_to_quantize": ["Conv", "Concat"],  # not sums: a tiny chance would round to none
    }
    quantization.quantize_static(path, small, _Calibration(inputs), per_channel=True, **kinds)
    models = {
        "ONNX Runtime, 1 thread": load_model(path, "model", values, [], 1),
        "ONNX Runtime, 2 threads": load_model(path, "model", values, [], 2),
        "ONNX Runtime, 8-bit, 2 threads": load_model(small, "model", values, [], 2),
    }
    if find_spec("openvino"):
        import openvino

        settings = {"INFERENCE_NUM_THREADS": 2, "INFERENCE_PRECISION_HINT": "f32"}
        compiled = openvino.Core().compile_model(path, "CPU", settings)
        models["OpenVINO, 2 threads"] = lambda *values: compiled(list(values))
    return {name: lambda model=model: model(*values) for name, model in models.items()}


def main() -> None:
    frame, reader = table(), Reader(threads=2)
    reads = reader.read(frame, WIDTH)
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        with contextlib.redirect_stdout(sys.stderr):
            exported = Path(YOLO("yolo11n.yaml").export(format="onnx", imgsz=(1440, 2560)))
        whole = cv2.dnn.blobFromImage(frame, 1 / 255)
        yolo = load_model(exported, "model", [whole], [], 2)
        times = race({"reader": lambda: reader.read(frame, WIDTH), "yolo": lambda: yolo(whole)})
        print(f"Reader, start to finish: {times['reader']:.0f} ms, {len(reads)} of {CARDS} cards")
        ratio = times["yolo"] / times["reader"]
        print(f"YOLO11n, network alone: {times['yolo']:.0f} ms, {ratio:.1f} times as long")

        region = resize(frame[700:1100, 100:500], 400 * CARD_WIDTH / 100, 400 * CARD_WIDTH / 100)
        close, wide = zip(*(Cropper(frame).views(read.marks[0].keypoints) for read in reads[:8]), strict=True)
        jobs = {
            "detector, one hand": (reader.files.detector, {"images": cv2.dnn.blobFromImage(region, 1 / 255)}),
            "classifier, 8 indices": (
                reader.files.classifier,
                {"close": np.stack(close), "wide": np.stack(wide)},
            ),
        }
        for job, (path, inputs) in jobs.items():
            for name, taken in race(runtimes(path, inputs, Path(work))).items():
                print(f"{job}, {name}: {taken:.2f} ms")


if __name__ == "__main__":
    main()
