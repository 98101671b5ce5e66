"""Running ONNX models."""

import os
from pathlib import Path

import onnxruntime

from vision.images import Floats

_PREFERRED = ["CUDAExecutionProvider", "OpenVINOExecutionProvider", "CPUExecutionProvider"]
_MAX_THREADS = 4


class ModelError(Exception):
    """A model file is missing, damaged or not made for this job."""


class Model:
    """One model, on an accelerator where the installed runtime has one."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or min(os.cpu_count() or 1, _MAX_THREADS)
        options.log_severity_level = 4
        # Regions come in every size, so planned memory would only pile up; and a waiting
        # thread that spins takes its core from the video decoder.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [name for name in _PREFERRED if name in onnxruntime.get_available_providers()]
        onnxruntime.disable_telemetry_events()
        if not path.is_file():
            raise ModelError(f"{path}: no such model file")
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception:  # the runtime's errors share no narrower base
            raise ModelError(f"{path}: not an ONNX model, or damaged") from None
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, *inputs: Floats) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))

    def expect(self, job: str, inputs: list[Floats], channels: list[int]) -> None:
        """Refuse the model unless it turns these inputs into outputs with this many channels."""
        try:
            fits = [output.shape[1] for output in self(*inputs)] == channels
        except Exception:
            fits = False
        if not fits:
            raise ModelError(f"{self.path}: not a {job}; its inputs or outputs have another shape")
