"""Import Ultralytics through this module: left alone, it sends analytics and fetches packages."""

import os
import sys
import tempfile
from contextlib import redirect_stdout

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}
# Its settings live in a file; a throwaway one leaves the user's own alone.
_settings = tempfile.TemporaryDirectory(prefix="pitwatch-")
os.environ["YOLO_CONFIG_DIR"] = _settings.name

with redirect_stdout(sys.stderr):  # its log stays on the stream that it finds here
    from ultralytics import YOLO, settings
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import PoseModel

settings.update(sync=False)

__all__ = ["YOLO", "PoseModel", "get_cfg"]
