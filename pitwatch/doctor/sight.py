"""The camera, the calibration and the models."""

from pathlib import Path
from time import monotonic

from calibration.layout import Layout
from calibration.outlines import card_outlines, sheet_outlines
from calibration.view_check import COVERED, DARK, MOVED, ViewCheck
from pitwatch.calibrate.checks import Check, focus_check
from pitwatch.errors import InputError
from pitwatch.station.camera import Camera
from pitwatch.station.config import CameraConfig
from pitwatch.station.pipeline import CardWatchers
from vision.camera.frames import Frame

CALIBRATE = "Stop the station, and run `pitwatch calibrate` on this settings file."
CONNECT = "Check the camera's cable and power, and `source` under [camera]."
LEAST_RATE = 8.0  # frames a second
_LOOK = 2.0  # seconds
_REMEDIES = {DARK: "Light the table, and take off any lens cap.", COVERED: "Clear and focus the lens."}


def look(config: CameraConfig, layout: Layout | None) -> tuple[Check, Frame | None]:
    """Watch for a moment, as the station would, and give the last picture."""
    try:
        first, last, count = _watch(config, layout.image_size if layout else (1920, 1080))
    except InputError as error:
        return Check("bad", str(error), CONNECT), None
    rate = (count - 1) / (last.time - first.time) if last.time > first.time else 0
    fact = "{}x{} at {:.0f} frames a second.".format(*last.size, rate)
    if isinstance(config.source, Path):
        return Check("warn", f"A video file: {fact}", "Name a camera before the table opens."), last
    if rate < LEAST_RATE:
        remedy = "Set the camera to 15 a second. In dim light many slow down by themselves."
        return Check("warn", fact, remedy), last
    return Check("good", fact), last


def view_fault(layout: Layout, frame: Frame) -> str:
    return ViewCheck(layout).fault(frame.time, (frame.y, frame.u, frame.v))


def camera_fault(fault: str) -> Check:
    """For any fault but a moved camera, which is the calibration's."""
    return Check("bad", f"{fault[0].upper()}{fault[1:]}.", _REMEDIES.get(fault, CONNECT))


def calibration_check(layout: Layout, fault: str) -> Check:
    if fault == MOVED:
        return Check(
            "bad",
            "The camera has moved since it was calibrated.",
            "Put it back, or stop the station and run `pitwatch calibrate` on this settings file.",
        )
    if fault:
        return Check("todo", "It needs a good picture.")
    if not layout.reference:
        fact = "The layout has no reference picture, so a camera moved while off would go unnoticed."
        return Check("warn", fact, CALIBRATE)
    return Check("good", f"The view is as it was calibrated, with {len(layout.boxes)} boxes.")


def sharpness_check(layout: Layout, frame: Frame) -> Check:
    image = frame.region(0, 0, *frame.size)
    return focus_check(layout, sheet_outlines(image) or card_outlines(image))


def model_check(models: Path | None) -> Check:
    """Loading a model also runs it once."""
    try:
        files = CardWatchers(models).files
    except InputError as error:
        remedy = "Copy that folder again, or leave out `models`." if models else "Install Pitwatch again."
        return Check("bad", str(error), remedy)
    return Check("good", f"{', '.join(path.name for path in files)} load and run.")


def _watch(config: CameraConfig, size: tuple[int, int]) -> tuple[Frame, Frame, int]:
    first, last, count = None, None, 0
    with Camera(config, size, monotonic) as camera:
        while not camera.ended and not (first and last and last.time - first.time >= _LOOK):
            if frame := camera.take(0.1):
                first, last, count = first or frame, frame, count + 1
            elif camera.fault:
                raise InputError(camera.fault)
    if not first or not last:
        raise InputError("the camera gave no picture")
    return first, last, count
