"""What the camera guard costs on a recording, and the faults that it reports there.

python -m benchmarks.camera_guard VIDEO LAYOUT
"""

import sys
import time
from pathlib import Path

import cv2

from pitwatch.layouts import load_layout
from pitwatch.station.camera import fit
from vision.camera.frames import Frame
from vision.camera.guard import GuardedWatcher
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import video_frames


class Asleep:
    def see(self, frame: Frame) -> tuple[()]:
        return ()


def main(video: str, layout: str) -> None:
    cv2.setNumThreads(1)  # so that this thread's time is all of it
    fitted = fit(load_layout(Path(layout)), next(video_frames(Path(video))), video)
    guard = GuardedWatcher(lambda _: Asleep(), fitted)
    costs, start = [], time.process_time()
    for frame in with_held_pictures(video_frames(Path(video))):
        before = time.thread_time()
        news = guard.see(frame)
        costs.append(time.thread_time() - before)
        for each in news:
            print(each)
    share = sum(costs) / (time.process_time() - start - sum(costs))
    print(f"{len(costs)} frames, {1000 * sum(costs) / len(costs):.3f} ms each, {share:.1%} of decoding")


if __name__ == "__main__":
    main(*sys.argv[1:])
