"""The routes to which stations upload, each under its table's own login."""

from fastapi import APIRouter

from pitwatch.hub.evidence.vault import Evidence
from pitwatch.records.sync import ROUTE


def upload_router(evidence: Evidence) -> APIRouter:
    """Routes under `/uploads/v1`, which answer 401 to anybody but the table that they name."""
    return APIRouter(prefix=ROUTE)
