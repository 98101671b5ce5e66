"""Import Ultralytics through this module: left alone, it sends analytics and fetches fonts and packages."""

import os
import tempfile

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}
# Its settings live in a file; a throwaway one leaves the user's own alone.
_settings = tempfile.TemporaryDirectory(prefix="pitwatch-")
os.environ["YOLO_CONFIG_DIR"] = _settings.name

import ultralytics.data.utils  # noqa: E402
from ultralytics import YOLO, settings  # noqa: E402
from ultralytics.models.yolo.pose import PoseTrainer  # noqa: E402

settings.update(sync=False)
ultralytics.data.utils.check_font = lambda font: None

__all__ = ["YOLO", "PoseTrainer"]
