"""The review queue, and the accuracy report."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from pitwatch.cases.label import Label
from pitwatch.hub.access import audit_log
from pitwatch.hub.review import accuracy, queue
from pitwatch.hub.storage.database import Json
from pitwatch.hub.web.console import ROUND, Hub, Round
from pitwatch.hub.web.guard import Investigator
from pitwatch.messaging.payloads import Identifier

router = APIRouter(tags=["review"])

Asked = Annotated[accuracy.Question, Query()]


class Review(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Label | None = Field(description="What really happened, or null if the video does not tell.")


@router.get("/tables/{table}/review-queue")
def review_queue(hub: Hub, who: Investigator, table: Identifier) -> Json:
    """How many `flagged` rounds and `others` have no review, and which are `next`."""
    return queue.waiting(hub.store.engine, table, hub.site.review_days)


@router.get(f"{ROUND}/review")
def review_of_round(hub: Hub, who: Investigator, at: Round) -> Json | None:
    """The latest, or null."""
    return queue.review_of(hub.store.engine, at)


@router.put(f"{ROUND}/review")
def review_round(hub: Hub, who: Investigator, at: Round, review: Review) -> Json | None:
    """It takes the place of any earlier review, and changes no record, finding or scorecard."""
    try:
        queue.review(hub.store.engine, who.actor, at, review.label, hub.site.review_days)
    except LookupError:
        raise HTTPException(404, "The hub has no finished round of that number.") from None
    return queue.review_of(hub.store.engine, at)


@router.get("/accuracy")
def accuracy_report(hub: Hub, who: Investigator, question: Asked) -> list[Json]:
    """For each table, the shares of rounds that are `exact`, have a `false` finding or a `missed` error."""
    return accuracy.report(hub.store.engine, question)


@router.get("/accuracy.csv", response_class=Response)
def accuracy_as_csv(hub: Hub, who: Investigator, question: Asked) -> Response:
    audit_log.note(hub.store.engine, who.actor, "export accuracy", question.table or "")
    names = {table.id: table.name for table in hub.floor.all()}
    return Response(
        accuracy.as_csv(accuracy.report(hub.store.engine, question), question, names, hub.site.zone),
        media_type="text/csv",
        headers={"Content-Disposition": 'attachment; filename="accuracy.csv"'},
    )
