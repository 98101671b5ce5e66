"""Running models: ONNX files, and Ultralytics weights where the `train` extra is installed."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from vision.images import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime calls its makers as soon as it is imported

_PREFERRED = ["CUDAExecutionProvider", "OpenVINOExecutionProvider", "CPUExecutionProvider"]
_MAX_THREADS = 4


class ModelError(Exception):
    """A model file is missing, damaged or not made for this job."""


Model = Callable[..., list[Floats]]


def load_model(path: Path, job: str, trial: list[Floats], channels: list[int], threads: int | None) -> Model:
    """The model, on an accelerator if there is one. Its first outputs must have these `channels`."""
    threads = threads or min(os.cpu_count() or 1, _MAX_THREADS)
    model = _ultralytics(path, threads) if path.suffix.lower() == ".pt" else _onnx(path, threads)
    try:
        outputs = model(*trial)
        fits = [output.shape[1] for output in outputs[: len(channels)]] == channels
    except Exception:  # the runtimes' errors share no narrower base
        fits = False
    if not fits:
        raise ModelError(f"{path}: not a {job}; its inputs or outputs have another shape")
    if not all(np.isfinite(output).all() for output in outputs):
        raise ModelError(f"{path}: damaged; it gives values that are not numbers")
    return model


def _onnx(path: Path, threads: int) -> Model:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    # Regions come in every size, so planned memory would only pile up; and a waiting
    # thread that spins takes its core from the video decoder.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [name for name in _PREFERRED if name in onnxruntime.get_available_providers()]
    try:
        session = onnxruntime.InferenceSession(path, options, providers)
    except Exception:
        raise ModelError(f"{path}: not an ONNX model, or damaged") from None
    names = [node.name for node in session.get_inputs()]
    return lambda *inputs: list(session.run(None, dict(zip(names, inputs, strict=True))))


def _ultralytics(path: Path, threads: int) -> Model:
    if not (find_spec("ultralytics") and find_spec("torch")):
        raise ModelError(
            f"{path}: Ultralytics weights need the train extra; install it, or export them to ONNX"
        )
    import torch

    from vision.reading.offline import YOLO

    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        network = YOLO(path).model.float().fuse(verbose=False).eval().requires_grad_(False).to(device)
    except Exception:
        raise ModelError(f"{path}: not Ultralytics weights, or damaged") from None
    torch.set_num_threads(threads)
    return lambda batch: [network(torch.from_numpy(batch).to(device))[0].cpu().numpy()]
