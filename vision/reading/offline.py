"""Import Ultralytics through this module: left alone, it sends analytics and fetches fonts and packages."""

import os
import sys
import tempfile
from contextlib import redirect_stdout

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}
# Its settings live in a file; a throwaway one leaves the user's own alone.
_settings = tempfile.TemporaryDirectory(prefix="pitwatch-")
os.environ["YOLO_CONFIG_DIR"] = _settings.name

with redirect_stdout(sys.stderr):  # its log stays on the stream that it finds here
    import ultralytics.data.utils
    from ultralytics import YOLO, settings
    from ultralytics.models.yolo.pose import PoseTrainer

settings.update(sync=False)
ultralytics.data.utils.check_font = lambda font: None

__all__ = ["YOLO", "PoseTrainer"]
