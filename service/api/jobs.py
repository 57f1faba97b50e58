"""Many drafts at once."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from pydantic import AliasChoices, BaseModel, Field

from data.store import jobs
from rewriter.messages import CheckResult, ImproveOptions, Suggestion
from service.api.access import App, Caller, Id, MarketersBrand, Page, Services, allow, own
from service.webhooks.destinations import Url, refuse_plainly_private

router = APIRouter(tags=["jobs"])

MAX_DRAFTS = 10_000


class JobRequest(ImproveOptions):
    subjects: list[Annotated[str, Field(max_length=20_000)]] = Field(
        min_length=1, max_length=MAX_DRAFTS, description="A bad one gets its own error."
    )
    callback_url: Url | None = Field(
        default=None,
        validation_alias=AliasChoices("callback_url", "callback"),
        description="Sent `job.finished`.",
    )


class DraftResult(BaseModel):
    """The answer of `/v1/improve`, or an error."""

    position: int
    subject: str
    error: str | None
    model: str | None = None
    draft_score: float | None = None
    keep_draft: bool | None = None
    reason: str | None = None
    suggestions: list[Suggestion] = []
    rejected: list[CheckResult] | None = None


class JobPage(jobs.Job):
    results: list[DraftResult] = Field(description="Those of this page that are finished.")
    next_offset: int | None


def place_job(app: Services, request: JobRequest, idempotency_key: str | None) -> jobs.Job:
    if request.callback_url:
        refuse_plainly_private(request.callback_url, app.settings.webhook_networks)
    options: dict[str, Any] = request.model_dump(
        mode="json", exclude={"brand", "subjects", "callback_url"}, exclude_defaults=True
    )
    order = jobs.Order(
        request.brand, request.subjects, options, request.callback_url, idempotency_key
    )
    if job := jobs.already_placed(app.engine, order):
        return job
    app.desk.require("bulk")
    job = jobs.place(app.engine, order, app.settings.waiting_drafts)
    app.desk.job_placed()
    return job


@router.post("/jobs", status_code=202)
def create_job(
    request: JobRequest,
    key: Caller,
    app: App,
    response: Response,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> jobs.Job:
    """Once accepted, a job finishes whatever is restarted. The same key gives the same job."""
    allow(key, request.brand)
    job = place_job(app, request, idempotency_key and idempotency_key.strip('"'))
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


@router.get("/jobs")
def list_jobs(brand: MarketersBrand, app: App, page: Page) -> list[jobs.Job]:
    return jobs.list_jobs(app.engine, brand, page.limit, page.offset)


@router.get("/jobs/{id}")
def read_job(
    id: Id,
    key: Caller,
    app: App,
    limit: Annotated[int, Query(ge=0, le=1000, description="0 for the progress alone.")] = 1000,
    offset: Annotated[int, Query(ge=0, le=MAX_DRAFTS)] = 0,
) -> JobPage:
    job = own(key, jobs.find_job(app.engine, id), "job")
    results = [DraftResult(**row) for row in jobs.results(app.engine, id, limit, offset)]
    following = offset + limit if limit and offset + limit < job.total else None
    return JobPage(**dict(job), results=results, next_offset=following)


@router.post("/jobs/{id}/cancel")
def cancel_job(id: Id, key: Caller, app: App) -> jobs.Job:
    """The results so far are kept."""
    own(key, jobs.find_job(app.engine, id), "job")
    return jobs.cancel(app.engine, id)
