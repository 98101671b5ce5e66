import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import pytest

from vision.images import ImageError, read_image


@pytest.mark.parametrize("name", ["a.HEIC", "a.jpg"])
def test_a_phones_photo_comes_upright_and_in_its_colours(tmp_path, name):
    pillow_heif.register_heif_opener()
    stored = np.zeros((64, 128, 3), np.uint8)
    stored[:, :64] = (230, 20, 20)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise, so left becomes top
    PIL.Image.fromarray(stored).save(tmp_path / name, exif=exif.tobytes())
    image = read_image(tmp_path / name)
    assert image.shape == (128, 64, 3)
    assert image[16, 32].tolist() == pytest.approx([20, 20, 230], abs=8)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:500])
    with pytest.raises(ImageError, match="not a whole"):
        read_image(tmp_path / name)


@pytest.mark.parametrize("side", [11_000, 30_000])
def test_a_picture_past_the_limit_is_refused_by_its_header(tmp_path, side):
    """The file holds one pixel, so decoding it would give another message."""
    png = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(ImageError, match="limit of 120 megapixels"):
        read_image(tmp_path / "a.png")
