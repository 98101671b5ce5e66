"""Putting the routes and the page together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import DBAPIError
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pitwatch.errors import InputError
from pitwatch.hub.evidence.routes import upload_router
from pitwatch.hub.storage.database import Json
from pitwatch.hub.web import (
    access,
    audit_log,
    dealers,
    evidence,
    monitoring,
    pictures,
    pit,
    review,
    shoes,
    surveillance,
    tables,
)
from pitwatch.hub.web.console import Console
from pitwatch.hub.web.guard import Watcher

MAX_BODY = 32_768

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(console: Console, hosts: list[str]) -> FastAPI:
    """`hosts` are the names that the page answers to, so that no other site can pose as it."""
    app = FastAPI(
        title="Pitwatch hub",
        version=version("pitwatch"),
        description="Sign in for a session's cookie, or send a login with each request by HTTP Basic.",
        openapi_url=None,  # FastAPI's own documentation pages load scripts from the internet
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _refuse, InputError: _refuse, DBAPIError: _apologise},
    )
    app.state.console = console
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.add_middleware(_with_headers)

    api = APIRouter(prefix="/api/v1", max_body_size=MAX_BODY)
    for part in (access, audit_log, pit, tables, pictures, dealers, surveillance, review, shoes, evidence):
        api.include_router(part.router)

    @api.get("/openapi.json", tags=["monitoring"])
    def openapi(who: Watcher) -> Json:
        return app.openapi()

    app.include_router(api)
    app.include_router(monitoring.router)
    app.include_router(upload_router(console.evidence))
    app.include_router(pictures.uploads)
    app.mount("/", StaticFiles(directory=Path(__file__).parents[1] / "static", html=True))
    return app


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_more(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A record must not stay behind in a shared tablet's cache.
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        await app(scope, receive, send_more)

    return serve


async def _refuse(_request: Request, error: Exception) -> JSONResponse:
    """One sentence, which never repeats what was sent: that may be a password."""
    cause = str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = ".".join(str(part) for part in first["loc"][1:])
        cause = f"{field}: " * bool(field) + first["msg"].removeprefix("Value error, ")
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, 422)


async def _apologise(_request: Request, _error: Exception) -> JSONResponse:
    return JSONResponse({"detail": "The hub cannot use its database, so nothing was done."}, 503)
