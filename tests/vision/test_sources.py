import socket
import threading
import time
from contextlib import closing
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from calibration.layout import Layout
from vision.camera.sources import SourceError, camera_frames, video_frames

RED = (20, 20, 235)


def film(
    path, stamps, codec="libx264", pixels="yuv420p", size=(64, 48), noisy=False, turned=0, shape=1, **options
):
    """Frames at these milliseconds, red on the left."""
    rng = np.random.default_rng(0)
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, rate=10, width=size[0], height=size[1], pix_fmt=pixels)
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(shape)
        stream.options = {"x264-params": "keyint=30:scenecut=0:force-cfr=1", "x265-params": "log-level=none"}
        if turned:
            stream.set_display_rotation(turned)
        for stamp in stamps:
            image = rng.integers(0, 256 if noisy else 1, (size[1], size[0], 3), np.uint8)
            image[:, :32] = RED
            picture = av.VideoFrame.from_ndarray(image, format="bgr24")
            picture.pts, picture.time_base = stamp, Fraction(1, 1000)
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "12:00 café.mp4"])
def test_frames_keep_their_own_uneven_times(tmp_path, name):
    frames = video_frames(film(tmp_path / name, [0, 100, 200, 900, 1000]))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.9, 1.0])


@pytest.mark.parametrize(
    ("codec", "pixels", "size"),
    [
        ("libx264", "yuv420p", (66, 50)),
        ("libx264", "yuvj420p", (66, 50)),
        ("mjpeg", "yuvj422p", (66, 50)),
        ("ffv1", "yuv420p", (67, 51)),
        ("ffv1", "yuv444p10le", (67, 51)),
        ("ffv1", "bgr0", (67, 51)),
    ],
)
def test_any_pixel_format_and_size(tmp_path, codec, pixels, size):
    (frame,) = video_frames(film(tmp_path / "a.mkv", [0], codec, pixels, size))
    assert (frame.size, frame.u.shape) == ((66, 50), (25, 33))
    assert frame.region(8, 8, 24, 24).mean(axis=(0, 1)) == pytest.approx(RED, abs=6)


def test_a_film_stored_sideways_is_turned_as_a_player_shows_it(tmp_path):
    (frame,) = video_frames(film(tmp_path / "a.mp4", [0], turned=90))  # anticlockwise, so left becomes bottom
    assert frame.size == (48, 64)
    assert frame.region(8, 40, 40, 60).mean(axis=(0, 1)) == pytest.approx(RED, abs=6)


@pytest.mark.parametrize(("stored", "shape"), [((48, 48), Fraction(4, 3)), ((64, 24), Fraction(1, 2))])
def test_pixels_are_made_square_and_a_layout_of_either_shape_fits(tmp_path, stored, shape):
    (frame,) = video_frames(film(tmp_path / "a.mp4", [0], size=stored, shape=shape))
    assert (frame.size, frame.u.shape) == ((64, 48), (24, 32))
    for size in ((640, 480), (10 * stored[0], 10 * stored[1])):
        layout = Layout(size, (0, 0), {}, np.eye(3))
        assert layout.resized(frame.size, frame.stretch).to_mm([(64, 48)])[0] == pytest.approx(size)
    with pytest.raises(ValueError, match="another shape"):
        Layout((1920, 1080), (0, 0), {}, np.eye(3)).resized(frame.size, frame.stretch)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.h264", "libx264"), ("a.265", "libx265"), ("a.264", "libx264")]
)
def test_a_raw_stream_is_timed_by_its_own_rate(tmp_path, name, codec):
    raw = film(tmp_path / ("raw.h264" if codec == "libx264" else "raw.hevc"), range(0, 3000, 100), codec)
    times = [frame.time for frame in video_frames(raw.rename(tmp_path / name))]
    assert times == pytest.approx(np.arange(30) / 10)


def test_pictures_built_on_a_damaged_one_are_left_out_until_the_next_key_frame(tmp_path):
    path = film(tmp_path / "a.mp4", range(0, 9000, 100), noisy=True)
    with av.open(path) as file:
        packet = list(file.demux())[35]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(b"\xff" * packet.size)
    frames = list(video_frames(path))
    assert [frame.time for frame in frames if frame.follows_break] == [6]
    assert not [frame for frame in frames if 3.7 < frame.time < 6] and len(frames) > 58


def test_damage_in_the_middle_costs_only_its_own_frames(tmp_path):
    path = film(tmp_path / "a.mp4", range(0, 10_000, 100), "mjpeg", "yuvj420p", noisy=True)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) * 6 // 10] = bytes(len(data) * 6 // 10 - len(data) // 2)
    path.write_bytes(data)
    times = [frame.time for frame in video_frames(path)]
    assert 80 < len(times) < 95
    assert times[-1] == pytest.approx(9.9)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_film_cut_short_gives_what_it_has_and_says_so(tmp_path, name, options):
    path = film(tmp_path / name, range(0, 10_000, 100), noisy=True, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with pytest.raises(SourceError, match="cut short"):
        frames.extend(video_frames(path))
    assert 25 < len(frames) < 60


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such file"),
        ("a.mp4", b"", "not a video"),
        ("a.mp4", b"\0\0\0\x18ftypmp42" + bytes(500), "not a video"),
        ("a.txt", b"some notes\n" * 200, "video"),
    ],
    ids=["missing", "empty", "unfinished", "text"],
)
def test_a_broken_file_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}: .*{cause}"):
        next(video_frames(tmp_path / name))


class Capture:
    """Stands in for a USB camera, giving one picture for each `shutter.release()`."""

    def __init__(self):
        self.shutter, self.asked = threading.Semaphore(0), threading.Semaphore(0)
        self.settings, self.count, self.plugged, self.released = {}, 0, True, False

    def isOpened(self):
        return self.plugged

    def set(self, setting, value):
        self.settings[setting] = value

    def read(self):
        self.asked.release()
        self.shutter.acquire(timeout=10)
        self.count += 1
        return (True, np.full((48, 64, 3), RED, np.uint8)) if self.plugged else (False, None)

    def release(self):
        self.released = True


@pytest.fixture
def capture(monkeypatch):
    device = Capture()
    monkeypatch.setattr(cv2, "VideoCapture", {0: device}.__getitem__)
    yield device
    device.shutter.release()


def test_a_slow_reader_gets_the_newest_picture_until_the_camera_is_unplugged(capture):
    frames = camera_frames("0", lambda: capture.count, size=(1920, 1080))
    capture.shutter.release()
    assert next(frames).region(0, 0, 1, 1)[0, 0].tolist() == pytest.approx(RED, abs=2)
    assert capture.settings[cv2.CAP_PROP_FRAME_WIDTH] == 1920
    capture.shutter.release(20)
    assert all(capture.asked.acquire(timeout=10) for _ in range(22))
    assert next(frames).time == 21
    capture.plugged = False
    capture.shutter.release()
    with pytest.raises(SourceError, match="camera 0: it stopped"):
        next(frames)
    assert capture.released


def test_a_stuck_camera_times_out(capture):
    with pytest.raises(SourceError, match="no picture"):
        next(camera_frames(0, time.monotonic, timeout=0.02))


def test_a_missing_camera_is_named(capture, tmp_path):
    capture.plugged = False
    with pytest.raises(SourceError, match="camera 0: cannot open"):
        next(camera_frames(0, time.monotonic))
    with pytest.raises(SourceError, match="video9: no such device"):
        next(camera_frames(str(tmp_path / "video9"), time.monotonic))


@pytest.mark.parametrize(("listening", "cause"), [(False, "refused"), (True, "no ")])
def test_a_dead_rtsp_server_is_named_without_the_password(listening, cause):
    with closing(socket.socket()) as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(SourceError, match=f"^camera rtsp://{address}: .*{cause}") as error:
            next(
                camera_frames(
                    f"rtsp://admin:s3#cret@{address}/user=admin&password=s3cret", time.monotonic, timeout=0.5
                )
            )
    assert "s3cret" not in str(error.value)
