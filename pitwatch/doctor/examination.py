"""Which checks are made, and in what order."""

from collections.abc import Iterator

from calibration.layout import Layout
from calibration.view_check import MOVED
from pitwatch.calibrate.checks import Check, size_check
from pitwatch.doctor import links, machine, running, sight
from pitwatch.errors import InputError
from pitwatch.layouts import load_layout
from pitwatch.station.config import TableDraft
from vision.camera.frames import Frame

Checks = Iterator[tuple[str, Check]]

_RESTART = "Read `journalctl -u pitwatch-station`, then `systemctl restart pitwatch-station`."


def examine(config: TableDraft) -> Checks:
    """Each check by name, as soon as it is made."""
    yield from _through_station(config) if running.is_running(config.journal) else _directly(config)
    hub, ahead = links.hub_check(config.hub, config.table)
    yield "hub", hub
    yield "clock", machine.clock_check(ahead, config.journal)
    yield "disk", machine.disk_check(config)
    yield "model", sight.model_check(config.models)


def _directly(config: TableDraft) -> Checks:
    yield "station", Check("todo", "It is not running, so the camera, shoe and broker are tried directly.")
    saved = _layout(config)
    camera, frame = sight.look(config.camera, saved if isinstance(saved, Layout) else None)
    layout = _fitted(saved, frame.size, frame.stretch) if frame else saved
    fault = sight.view_fault(layout, frame) if frame and isinstance(layout, Layout) else ""
    yield "camera", sight.camera_fault(fault) if fault not in ("", MOVED) else camera
    yield from _view(layout, fault if frame else "no picture", frame)
    yield "shoe", links.shoe_check(config.shoe) if config.shoe else links.NO_SHOE
    yield "broker", links.broker_check(config.broker, config.table)


def _through_station(config: TableDraft) -> Checks:
    report = running.ask(config)
    if not report or report.stalled:
        fact = "Its loop has stalled." if report else "It runs, but does not answer at the [monitor] address."
        yield "station", Check("bad", fact, f"If it has only just started, try again. {_RESTART}")
        for name in ("camera", "pixels", "focus", "calibration", "shoe", "broker"):
            yield name, Check("todo", "Stop the station to check this.")
        return
    yield "station", _station(report)
    fault = report.camera.reason
    seeing = Check("good", "The station gets {}x{}.".format(*report.picture))
    yield "camera", sight.camera_fault(fault) if fault not in ("", MOVED) else seeing
    yield from _view(_fitted(_layout(config), report.picture, report.stretch), fault, None)
    shoe = {"ok": Check("good", "The station has its port open."), "absent": links.NO_SHOE}
    yield "shoe", shoe.get(report.shoe.status, Check("bad", report.shoe.reason, links.PLUG_IN))
    connected = Check("good", f"The station is connected. Messages waiting: {report.outbox}.")
    yield "broker", links.broker_fault(problem) if (problem := report.delivery.reason) else connected


def _station(report: running.Report) -> Check:
    if fault := report.storage.reason or report.recorder.reason:
        return Check("bad", fault, "See the disk's check, and `journalctl -u pitwatch-station`.")
    if fault := report.tracking.reason:
        return Check("warn", fault, "See `pitwatch replay` for the latest rounds, and check the layout.")
    if fault := report.clock.reason or report.uploads.reason:
        return Check("warn", fault, "See the checks of the hub and the clock.")
    return Check("good", "It is running, and reports on its camera, shoe and broker.")


def _view(layout: Layout | Check, fault: str, frame: Frame | None) -> Checks:
    """`layout` is a check if it has failed."""
    if isinstance(layout, Check):
        yield from ((name, Check("todo", "It needs a calibration.")) for name in ("pixels", "focus"))
        yield "calibration", layout
        return
    yield "pixels", size_check(layout, placed=True)
    unseen = Check("todo", "It needs a good picture, with the station stopped.")
    yield "focus", sight.sharpness_check(layout, frame) if frame and not fault else unseen
    yield "calibration", sight.calibration_check(layout, fault)


def _layout(config: TableDraft) -> Layout | Check:
    try:
        return load_layout(config.layout)
    except InputError as error:
        return Check("bad", str(error), sight.CALIBRATE)


def _fitted(layout: Layout | Check, size: tuple[int, int], stretch: float) -> Layout | Check:
    try:
        return layout.resized(size, stretch) if isinstance(layout, Layout) else layout
    except ValueError as error:
        return Check("bad", str(error), sight.CALIBRATE)
