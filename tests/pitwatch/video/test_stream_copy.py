"""An RTSP camera's own stream, from a small server on loopback into segments."""

import base64
import re
import socket
import struct
import threading
import time
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np

from benchmarks.harness.broker import free_port
from benchmarks.harness.scripted import running, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.messaging.settings import Broker
from pitwatch.records.archive import Archive, media
from pitwatch.station.config import CameraConfig
from pitwatch.video.segments import pictures


def compressed(count):
    """The stream's description, each picture's units, and each picture as it decodes."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 160, 90, "yuv420p", Fraction(1, 25)
    encoder.options = {"tune": "zerolatency", "g": "10", "threads": "1", "sc_threshold": "0"}
    noise = np.random.default_rng(0).integers(0, 256, (count, 135, 160), np.uint8)
    packets = [
        each for image in noise for each in encoder.encode(av.VideoFrame.from_ndarray(image, "yuv420p"))
    ]
    units = [re.split(b"\0?\0\0\1", bytes(packet))[1:] for packet in packets]
    decoded = [frame.to_ndarray().tobytes() for packet in packets for frame in decoder.decode(packet)]
    return units[0][:2], [[unit for unit in each if unit[0] & 31 in (1, 5)] for each in units], decoded


def serve(server, description, units):
    """Like many cameras, it describes its stream only once."""
    sets = b",".join(map(base64.b64encode, description)).decode()
    sdp = "v=0\r\ns=felt\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
    sdp += f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={sets}\r\na=control:one\r\n"
    with suppress(OSError), server.accept()[0] as line:
        request = ""
        while not request.startswith("PLAY"):
            request = line.recv(4096).decode()
            body, number = sdp * request.startswith("DESCRIBE"), re.search(r"CSeq: (\d+)", request)[1]
            head = f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
            head += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n" * request.startswith("SETUP")
            line.sendall(f"{head}\r\n{body}".encode())
        for tick in range(5000):
            [unit] = units[tick % len(units)]
            line.sendall(struct.pack(">cBHBBHII", b"$", 0, len(unit) + 12, 128, 224, tick, tick * 3600, 1))
            for start in range(0, len(unit), 4096):
                line.sendall(unit[start : start + 4096])
            time.sleep(0.04)


def test_segments_hold_the_very_pictures_that_the_camera_sent(tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.video.recorder.SEGMENT", 0.5)
    description, units, decoded = compressed(20)
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server, description, units), daemon=True).start()
        camera = CameraConfig(source=f"rtsp://127.0.0.1:{server.getsockname()[1]}/felt")
        with running(config := table_config(tmp_path, Broker(port=free_port()), camera=camera)):
            wait_for(lambda: len(list(tmp_path.glob("*.video/*.ts"))) >= 3)
    with Archive(config.journal) as archive:
        segment = [media(row) for row in archive.rows("video")][2]  # the first may predate a key frame
        kept = list(pictures(archive.video / segment.file))
    places = [decoded.index(picture.to_ndarray().tobytes()) for _, picture in kept]
    assert len(places) >= 10 and places == [(places[0] + step) % 20 for step in range(len(places))]
    assert abs(segment.start + kept[-1][0] - segment.end) < 0.01
