"""The hub's routes: the page, and the JSON that it is drawn from."""

from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware

from pitwatch.hub.feed import Feed
from pitwatch.hub.replay import replay
from pitwatch.hub.store import Json
from pitwatch.messaging.payloads import Identifier, Time, Verdict

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(feed: Feed, hosts: list[str]) -> FastAPI:
    """`hosts` are the names that the page answers to, so that no other site can pose as it."""
    app = FastAPI(
        openapi_url=None,  # FastAPI's own documentation pages load scripts from the internet
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)

    @app.middleware("http")
    async def add_headers(request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    app.include_router(_api(feed), prefix="/api/v1")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _api(feed: Feed) -> fastapi.APIRouter:
    api = fastapi.APIRouter()
    api.get("/status")(feed.status)
    api.get("/alerts")(feed.alerts)

    @api.get("/tables")
    def tables() -> list[Json]:
        return [table.as_json() for table in feed.floor.all()]

    @api.get("/rounds")
    def rounds(
        table: Identifier | None = None,
        verdict: Verdict | None = None,
        before: Time | None = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
    ) -> list[Json]:
        return feed.store.ended_rounds(limit, table, verdict, before)

    @api.get("/rounds/{table}/{journal}/{number}")
    def one_round(
        table: Identifier, journal: Identifier, number: Annotated[int, fastapi.Path(ge=1, lt=2**31)]
    ) -> Json:
        if not (events := feed.store.round_events(table, journal, number)):
            raise HTTPException(404, "The hub has no record of this round.")
        return {"table": table, "journal": journal, "round": number} | replay(events)

    @api.get("/stream")
    def stream() -> StreamingResponse:
        return StreamingResponse(feed.changes(), media_type="text/event-stream")

    return api
