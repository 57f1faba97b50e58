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
from service.api.access import Caller, Models, allow

router = APIRouter(tags=["lines"])


@router.post("/improve")
def improve(request: ImproveRequest, key: Caller, models: Models) -> ImproveAnswer:
    """Rewrite a draft. Every suggestion has passed the filter."""
    allow(key, request.brand)
    return models.improve(request)


@router.post("/check")
def check(request: CheckRequest, key: Caller, models: Models) -> CheckAnswer:
    """Say whether each candidate is a true, whole and inoffensive rewrite of the draft."""
    allow(key, request.brand)
    return models.check(request)


@router.post("/rank")
def rank(request: RankRequest, key: Caller, models: Models) -> RankAnswer:
    """Score lines for the same email by how many clicks they are likely to get."""
    allow(key, request.brand)
    return models.rank(request)
