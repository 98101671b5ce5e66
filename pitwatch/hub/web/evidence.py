"""Stills, clips, exports, holds and sealed cards. Each look is logged before anything is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Depends, HTTPException
from fastapi.responses import FileResponse, PlainTextResponse
from pydantic import BaseModel, Field

from pitwatch.files import file_errors
from pitwatch.hub.access import audit_log
from pitwatch.hub.evidence import clips
from pitwatch.hub.evidence.contents import contents
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import Json, Key, Text, rows
from pitwatch.hub.storage.schema import incidents as stored
from pitwatch.hub.surveillance import notes, seen
from pitwatch.hub.web.console import NO_ROUND, ROUND, Console, Hub, Round
from pitwatch.hub.web.guard import Investigator, Watcher
from pitwatch.messaging.payloads import Identifier, RoundEnded, ShoeRead
from pitwatch.records.bundle import add_notes, verify_export
from pitwatch.records.unpacked import Unpacked
from pitwatch.records.verify import TamperError

router = APIRouter(tags=["evidence"])


def _scratch() -> Iterator[Path]:
    """A folder that lasts until the answer has been sent."""
    with TemporaryDirectory(prefix="pitwatch-") as folder:
        yield Path(folder)


Scratch = Annotated[Path, Depends(_scratch)]


class HoldChange(BaseModel):
    held: bool
    reason: Annotated[Text, Field(min_length=1, max_length=2000)]


@router.get("/alerts/{key}/still", response_class=FileResponse)
def still(hub: Hub, who: Watcher, key: Key) -> FileResponse:
    """The table as the camera saw it at the alert. It comes a moment after the alert does."""
    found = rows(hub.store.engine, incidents.select().where(stored.c.first == key))
    if not found or (found[0].shadow and not who.user.may("investigate")):
        raise HTTPException(404, "The hub knows no such alert.")
    alert = incidents.as_json(found[0])
    # The first alert saw the mistake; one that corrects it may come when the felt is already bare.
    path = hub.evidence.still(alert["table"], found[0].id) or hub.evidence.still(alert["table"], alert["id"])
    path = _here(path, "still")
    at = "{table}/{journal}/{round}".format_map(alert)
    audit_log.note(hub.store.engine, who.actor, "view still", at, flush=False)  # every display asks at once
    return FileResponse(path, media_type="image/jpeg")


@router.get(f"{ROUND}/evidence")
def evidence(hub: Hub, who: Investigator, at: Round) -> Json:
    """`status` is `here`, `asked`, `absent` or `expired`. `hub_key` signs the notes in an export."""
    return {
        "status": hub.evidence.status(*at),
        "has_clip": clips.has_clip(hub.evidence, *at),
        "is_unsealed": hub.evidence.sealed_cards(*at) is not None,
        "hold": hub.evidence.held(*at),
        "hold_at_table": hub.evidence.hold_at_table(*at),
        "hub_key": notes.signer(hub.store.engine).public,
    }


@router.post(f"{ROUND}/evidence", status_code=202)
def fetch_evidence(hub: Hub, who: Investigator, at: Round, later: BackgroundTasks) -> None:
    """Ask the table for a round's clip and export, unless they are here. An imported one's clip is made."""
    _check_stored(hub, at)
    audit_log.note(hub.store.engine, who.actor, "fetch evidence", str(at))
    hub.evidence.ask(*at)
    later.add_task(clips.clip, hub.evidence, *at)


@router.put(f"{ROUND}/hold", status_code=204)
def hold(hub: Hub, who: Investigator, at: Round, change: HoldChange) -> None:
    """While a round is held, its evidence never expires."""
    _check_stored(hub, at)
    action = "place hold" if change.held else "release hold"
    audit_log.note(hub.store.engine, who.actor, action, str(at), change.reason)
    hub.evidence.hold(*at, who.user.name, change.reason, held=change.held)


@router.get(f"{ROUND}/clip", response_class=FileResponse)
def clip(hub: Hub, who: Investigator, at: Round) -> FileResponse:
    path = _here(clips.clip(hub.evidence, *at), "clip")
    audit_log.note(hub.store.engine, who.actor, "view clip", str(at))
    return FileResponse(path, media_type="video/mp4")


@router.get(f"{ROUND}/overlay")
def overlay(hub: Hub, who: Investigator, at: Round) -> Json:
    """Each card's outline, name, owner and confidence over the clip, and `clues` to any doubt."""
    export = Unpacked(_here(hub.evidence.export(*at), "evidence file"))
    if not (ends := [row.payload for row in hub.store.round_messages(at) if row.verdict]):
        raise HTTPException(404, "This round has not ended.")
    return seen.overlay(export, RoundEnded.model_validate_json(ends[0]))


@router.get(f"{ROUND}/export", response_class=FileResponse)
def export(hub: Hub, who: Investigator, at: Round, folder: Scratch) -> FileResponse:
    """The evidence file that the table signed, with staff's notes and whatever the hub has heard since."""
    path = _here(hub.evidence.export(*at), "evidence file")
    if text := notes.notes_on(hub.store.engine, at, _later_news(hub, at, path)):
        path = _with_notes(hub, path, text, folder / "export.zip")
    audit_log.note(hub.store.engine, who.actor, "export evidence", str(at))
    return FileResponse(path, media_type="application/zip", filename=f"{at.table_id}-round-{at.round}.zip")


@router.get(f"{ROUND}/sealed")
def sealed_cards(hub: Hub, who: Investigator, at: Round) -> list[ShoeRead]:
    """What the shoe read, cards never shown included. The table keeps these until the shoe has ended."""
    if (reads := hub.evidence.sealed_cards(*at)) is None:
        raise HTTPException(404, "The shoe's reads are still sealed at the table.")
    audit_log.note(hub.store.engine, who.actor, "view sealed cards", str(at))
    return reads


@router.get("/tables/{table}/checkpoints", response_class=PlainTextResponse)
def checkpoints(hub: Hub, who: Investigator, table: Identifier) -> str:
    """For `pitwatch verify --checkpoints`."""
    audit_log.note(hub.store.engine, who.actor, "export checkpoints", table)
    return hub.evidence.checkpoints(table)


def _later_news(hub: Console, at: RoundId, export: Path) -> list[str]:
    """The table sends a fuller export, but may not have yet, or may be gone."""
    with _intact():
        verify_export(export)
    has = contents(export)
    alerts = [row.payload for row in hub.store.round_messages(at) if row.topic == "alerts"]
    reads = None if has.has_reads else hub.evidence.sealed_cards(*at)
    return notes.later_news([alert for alert in alerts if alert not in has.alerts], reads or [])


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except TamperError as error:
        raise HTTPException(409, f"The hub's copy of this evidence file is not intact. {error}") from None


def _with_notes(hub: Console, original: Path, text: str, path: Path) -> Path:
    with _intact(), file_errors(path, "write"), path.open("w+b") as file:
        add_notes(original, text, notes.signer(hub.store.engine), file)
    return path


def _here(path: Path | None, what: str) -> Path:
    if path is None:
        raise HTTPException(404, f"The hub does not have this {what}.")
    return path


def _check_stored(hub: Console, at: RoundId) -> None:
    if not hub.store.has_round(at):
        raise HTTPException(404, NO_ROUND)
