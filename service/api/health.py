"""Probes for load balancers, which need no key, and metrics, which do."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST

from data.records import DEFAULT_BRAND
from data.store.versions import served_version
from service.api.access import App, Caller
from service.metrics import exposition

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def ready(app: App) -> dict[str, str]:
    """200 only if a draft could be answered now: the database, and Redis and a worker if used."""
    served_version(app.engine, DEFAULT_BRAND)
    app.desk.require("interactive")
    return {"status": "ok"}


@router.get("/metrics", response_class=Response)
def metrics(key: Caller, app: App) -> Response:
    """For Prometheus. They name brands, so the key must reach all of them."""
    if key.brands:
        raise HTTPException(403, "this needs a key for every brand")
    text = exposition(app.engine, app.desk.waiting, app.desk.worker_metrics())
    return Response(text, media_type=CONTENT_TYPE_LATEST)
