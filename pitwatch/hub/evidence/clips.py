"""An imported round comes with its video but no clip, which is made when somebody first wants it."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from pitwatch.files import file_errors
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.evidence.receiver import Receiver
from pitwatch.records.bundle import CLIP
from pitwatch.records.unpacked import Unpacked, has_video
from pitwatch.video.clip import make_clip
from pitwatch.video.splicing import plays_in_a_browser, splice

_turn = threading.Lock()  # encoding takes a whole core, and the floor comes first


def has_clip(evidence: Evidence, table: str, journal: str, number: int) -> bool:
    export = evidence.export(table, journal, number)
    return bool(evidence.clip(table, journal, number) or (export and has_video(export)))


def clip(evidence: Evidence, table: str, journal: str, number: int) -> Path | None:
    at = table, journal, number
    if not evidence.clip(*at) and (export := evidence.export(*at)):
        with (
            _turn,
            file_errors(evidence.folder, "write in"),
            TemporaryDirectory(prefix=".upload-", dir=evidence.folder) as folder,
        ):
            draft = Path(folder, CLIP)
            if not evidence.clip(*at) and _make(Unpacked(export), f"{table}  round {number}", draft):
                Receiver(evidence).keep(*at, {"clip": draft})
    return evidence.clip(*at)


def _make(export: Unpacked, label: str, path: Path) -> bool:
    segments, span = export.segments(path.parent), export.span
    if len(segments) == 1 and segments[0][1] <= span.start and plays_in_a_browser(segments[0][0]):
        return splice(segments, span.start, span.end, path)
    return make_clip(segments, span, label, path)
