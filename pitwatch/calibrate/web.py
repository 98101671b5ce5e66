"""The calibration page and its routes, served on loopback only."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import RequestResponseEndpoint

from calibration.sheet import sheet_svg
from pitwatch.calibrate.draft import Draft, Json, Places
from pitwatch.calibrate.marking import Marking
from pitwatch.errors import InputError

_MAX_BODY = 200_000  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@contextmanager
def serving(draft: Draft, port: int) -> Iterator[str]:
    """Serve from a background thread, and give the address. Port 0 is any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot serve on port {port}: {os.strerror(error.errno or 0)}") from None
    options = uvicorn.Config(
        _app(draft), log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(options)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _app(draft: Draft) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.middleware("http")
    async def admit(request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = _refusal(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(ValueError)
    @app.exception_handler(InputError)
    def explain(_: Request, error: Exception) -> Response:
        return _error(400, str(error))

    @app.exception_handler(RequestValidationError)
    def explain_field(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return _error(400, f"{problem['loc'][-1]}: {problem['msg']}")

    turn = threading.Lock()
    app.include_router(_routes(draft, turn))
    app.include_router(_marking_routes(draft, turn))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _refusal(request: Request) -> Response | None:
    """Another site open in the technician's browser must neither see the table nor write its layout."""
    host = request.headers.get("host", "")
    if (
        host.partition(":")[0] not in ("127.0.0.1", "localhost")
        or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    ):
        return _error(403, "Only the calibration page itself may ask this.")
    if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > _MAX_BODY:
        return _error(413, f"A request must state its length, of at most {_MAX_BODY:,} bytes.")
    return None


def _error(status: int, text: str) -> Response:
    return JSONResponse({"error": text}, status)


def _routes(draft: Draft, turn: threading.Lock) -> APIRouter:
    routes = APIRouter()

    @routes.get("/marker.svg")
    def marker() -> Response:
        return Response(sheet_svg(), media_type="image/svg+xml")

    @routes.get("/picture.jpg")
    def picture() -> Response:
        with turn:
            return Response(draft.jpeg(), media_type="image/jpeg")

    @routes.get("/api/start")
    def start() -> Json:
        with turn:
            return draft.start()

    @routes.post("/api/seek")
    def seek(time: Annotated[float, Query(ge=0, le=1e7)]) -> None:
        with turn:
            draft.seek(time)

    @routes.post("/api/view")
    def view(places: Places, advance: bool = False) -> Json:
        with turn:
            if advance:
                draft.advance()
            return draft.view(places)

    @routes.post("/api/save")
    def save(places: Places) -> Json:
        with turn:
            return draft.save(places)

    return routes


def _marking_routes(draft: Draft, turn: threading.Lock) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.post("/watch")
    def watch(afresh: bool = False) -> Json:
        with turn:
            return draft.watch(afresh=afresh)

    @routes.post("/mark")
    def mark(marking: Marking, from_play: bool = False) -> Json:
        with turn:
            draft.mark(marking, from_play=from_play)
            return draft.start()

    @routes.post("/go-back")
    def go_back() -> Json:
        with turn:
            draft.dismiss_failure()
            return draft.start()

    @routes.post("/confirm-pins")
    def confirm_pins() -> None:
        with turn:
            draft.confirm_pins()

    return routes
