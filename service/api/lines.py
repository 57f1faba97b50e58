"""Improving, checking and ranking subject lines."""

from fastapi import APIRouter

from rewriter.messages import (
    CheckAnswer,
    CheckRequest,
    ImproveAnswer,
    ImproveRequest,
    RankAnswer,
    RankRequest,
)
from service.api.access import App, Caller, allow

router = APIRouter(tags=["lines"])


@router.post("/improve")
def improve(request: ImproveRequest, key: Caller, app: App) -> ImproveAnswer:
    """Rewrite a draft. Every suggestion has passed the filter."""
    allow(key, request.brand)
    return app.desk.improve(request)


@router.post("/check")
def check(request: CheckRequest, key: Caller, app: App) -> CheckAnswer:
    """Say whether each candidate is a true, whole and inoffensive rewrite of the draft."""
    allow(key, request.brand)
    return app.desk.check(request)


@router.post("/rank")
def rank(request: RankRequest, key: Caller, app: App) -> RankAnswer:
    """Score lines for the same email by how many clicks they are likely to get."""
    allow(key, request.brand)
    return app.desk.rank(request)
