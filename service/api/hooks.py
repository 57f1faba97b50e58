"""Where campaign tools call in. They sign their calls or send a token, and use no API key."""

from typing import Annotated, Any

import regex
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from data.errors import InputError
from data.importing.readers import read_rows
from data.store import senders
from data.store.database import now
from data.store.history import save_history
from data.store.jobs import Job
from rewriter.messages import ImproveAnswer, ImproveOptions, ImproveRequest
from service.api.access import App, Id
from service.api.history import Imported
from service.api.jobs import JobRequest, place_job
from service.validation import validated
from service.webhooks.inbound import Call, is_authentic, result_rows

router = APIRouter(tags=["hooks"])

_LISTS = "emotions", "allowed_emotions", "locked_phrases", "banned_words"
_FIELDS = {"schema": {"type": "object"}}
_CONTENT = {"application/json": _FIELDS, "application/x-www-form-urlencoded": _FIELDS}
_TAKES_FIELDS = {"requestBody": {"required": True, "content": _CONTENT}}


async def _call(id: Id, request: Request, app: App) -> Call:
    known = await run_in_threadpool(senders.credentials, app.engine, id)
    if not known or not is_authentic(known, request.headers, await request.body()):
        detail = "sign the call with the sender's secret, or send its token as X-Copylift-Token"
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    app.rate_limit.spend(id)
    return Call(id, known.brand, request.headers, await request.body())


Hook = Annotated[Call, Depends(_call)]


@router.post("/hooks/{id}/drafts", openapi_extra=_TAKES_FIELDS)
def receive_draft(call: Hook, app: App, response: Response) -> ImproveAnswer | Job:
    """The fields of `/v1/improve`; others are ignored. With `callback_url` it answers 202 at
    once, and the suggestions come in a `job.finished` event."""
    fields = call.content()
    if not isinstance(fields, dict):
        raise InputError("send an object with a subject")
    # Tools send a field that was left blank as an empty string, and a list as one string.
    options: dict[str, Any] = {
        name: regex.split(r"\s*[,|]\s*", v) if name in _LISTS and isinstance(v, str) else v
        for name, v in fields.items()
        if name in ImproveOptions.model_fields and v != ""
    } | {"brand": call.brand}
    request = validated(ImproveRequest, subject=fields.get("subject"), **options)
    if not (url := fields.get("callback_url")):
        return app.desk.improve(request)
    order = validated(JobRequest, subjects=[fields["subject"]], callback_url=url, **options)
    response.status_code = 202
    return place_job(
        app, order, call.digest if call.message_id else f"{call.digest} {now().date()}"
    )


@router.post("/hooks/{id}/results", openapi_extra=_TAKES_FIELDS)
def receive_results(call: Hook, app: App) -> Imported:
    """Rows of the history format: one, a list, or a campaign's fields with `variants`."""
    reading = read_rows(result_rows(call.content()))
    with app.engine.begin() as connection:
        # A late redelivery must not put old counts over newer ones.
        if earlier := senders.earlier_answer(connection, call.digest):
            return Imported(**earlier)
        saved = save_history(connection, call.brand, [reading.history])
        answer = Imported(**vars(saved), left_out=reading.left_out)
        senders.save_receipt(connection, call.digest, answer.model_dump())
    return answer
