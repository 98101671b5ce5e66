"""The routes to which stations upload, each under its table's own login."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import fastapi
from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from pitwatch.errors import InputError
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.evidence.receiver import ConflictError, Receiver
from pitwatch.messaging.payloads import Identifier
from pitwatch.records.sync import ROUTE, Held, Sync
from pitwatch.records.verify import TamperError

MAX_SYNC, MAX_STILL, MAX_EXPORT = 16 * 2**20, 32 * 2**20, 4 * 2**30  # bytes

Number = Annotated[int, fastapi.Path(ge=0, lt=2**31)]
Login = Annotated[HTTPBasicCredentials, Depends(HTTPBasic(scheme_name="table"))]


def upload_router(evidence: Evidence) -> APIRouter:
    """Routes under `/uploads/v1`, which answer 401 to anybody but the table that they name."""
    receiver = Receiver(evidence)

    def own_login(table: str, login: Login) -> None:
        if login.username != table or not receiver.admits(table, login.password):
            raise HTTPException(401, "This is not that table's login.", {"WWW-Authenticate": "Basic"})

    router = APIRouter(
        prefix=ROUTE + "/{table}/{journal}", dependencies=[Depends(own_login)], tags=["uploads"]
    )

    @router.put("")
    async def sync(table: Identifier, journal: Identifier, request: Request) -> Held:
        """A journal's new checkpoints, its holds, and the shoe reads that are no longer sealed."""
        body = b"".join([block async for block in _blocks(request, MAX_SYNC)])
        with _refusals():
            return await run_in_threadpool(receiver.sync, table, journal, Sync.model_validate_json(body))

    @router.put("/{number}/stills/{alert}")
    async def still(
        table: Identifier, journal: Identifier, number: Number, alert: Number, request: Request
    ) -> None:
        """The JPEG for a round's alert of this number."""
        with _refusals(), _draft(evidence.folder) as path:
            await _save(request, MAX_STILL, path)
            await run_in_threadpool(receiver.take_still, table, journal, number, alert, path)

    @router.put("/{number}/export")
    async def export(table: Identifier, journal: Identifier, number: Number, request: Request) -> None:
        """A round's export, which must verify and bear the journal's key."""
        with _refusals(), _draft(evidence.folder) as path:
            await _save(request, MAX_EXPORT, path)
            await run_in_threadpool(receiver.take_export, table, journal, number, path)

    return router


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except ConflictError as error:
        raise HTTPException(409, str(error)) from None
    except ValidationError as error:
        raise HTTPException(422, error.errors()[0]["msg"]) from None
    except (TamperError, InputError) as error:
        raise HTTPException(422, str(error)) from None
    except OSError as error:
        raise HTTPException(507, f"The hub cannot store it: {error.strerror}") from None


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".upload-", dir=folder) as drafts:
        yield Path(drafts, "upload")


async def _blocks(request: Request, limit: int) -> AsyncIterator[bytes]:
    stated, size = request.headers.get("content-length", ""), 0
    too_large = HTTPException(413, f"Larger than the limit of {limit:,} bytes.")
    if stated.isdecimal() and int(stated) > limit:
        raise too_large
    try:
        async for block in request.stream():
            if (size := size + len(block)) > limit:
                raise too_large
            yield block
    except ClientDisconnect:
        raise HTTPException(400, "The upload broke off.") from None


async def _save(request: Request, limit: int, path: Path) -> None:
    with path.open("wb") as file:
        async for block in _blocks(request, limit):
            await run_in_threadpool(file.write, block)
