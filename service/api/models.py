"""Training runs, and the versions that they leave."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from data.store import runs, versions
from data.store.keys import Role
from rewriter.messages import BrandRequest
from rewriter.registry import stored_report
from service.api.access import App, Caller, DataBrand, Id, MarketersBrand, Page, allow, own
from service.api.files import html_report
from service.work.nightly import next_run

router = APIRouter(tags=["models"])


class Registry(BaseModel):
    served: str | None = Field(description="Null for the starter.")
    versions: list[dict[str, Any]] = Field(description="Their manifests, oldest first.")
    next_run: datetime | None


@router.get("/models")
def list_models(brand: MarketersBrand, app: App) -> Registry:
    return Registry(
        served=versions.served_version(app.engine, brand),
        versions=versions.list_versions(app.engine, brand),
        next_run=next_run(app.settings, app.engine, brand)[1],
    )


@router.post("/models/rollback")
def roll_back(brand: DataBrand, app: App) -> Registry:
    versions.roll_back(app.engine, brand)
    return list_models(brand, app)


@router.post("/models/{id}/promote")
def promote(id: Id, brand: DataBrand, app: App) -> Registry:
    """Serve a version, or `starter`, whatever its evaluation said."""
    versions.promote(app.engine, brand, id)
    return list_models(brand, app)


@router.get("/models/{id}/report", response_class=Response)
def read_report(id: Id, brand: MarketersBrand, app: App) -> Response:
    return html_report(stored_report(app.engine, brand, id))


@router.post("/runs", status_code=202)
def train(request: BrandRequest, key: Caller, app: App) -> runs.Run:
    """Start the nightly run now."""
    allow(key, request.brand, Role.DATA)
    app.desk.require("training")
    return runs.request_run(app.engine, request.brand, runs.Trigger.REQUEST)


@router.get("/runs")
def list_runs(brand: MarketersBrand, app: App, page: Page) -> list[runs.Run]:
    return runs.list_runs(app.engine, brand, page.limit, page.offset)


@router.get("/runs/{id}")
def read_run(id: Id, key: Caller, app: App) -> runs.Run:
    return own(key, runs.find_run(app.engine, id), "run")
