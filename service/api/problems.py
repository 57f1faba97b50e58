"""Every error as RFC 9457 problem details."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from data.errors import ConflictError, CopyliftError, NotFoundError, TooMuchError, UnavailableError
from service.validation import explain

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5
MEDIA_TYPE = "application/problem+json"
_STATUS = {NotFoundError: 404, ConflictError: 409, TooMuchError: 429, UnavailableError: 503}


class FieldProblem(BaseModel):
    pointer: str
    detail: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldProblem] | None = None


def problem(
    status: int,
    detail: str,
    errors: list[FieldProblem] | None = None,
    headers: Mapping[str, str] | None = None,
) -> JSONResponse:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors)
    return JSONResponse(body.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def documented_problems() -> dict[int | str, dict[str, Any]]:
    schema = Problem.model_json_schema()
    schema["properties"]["errors"] = {"type": "array", "items": schema.pop("$defs")["FieldProblem"]}
    content = {MEDIA_TYPE: {"schema": schema}}
    return {
        "4XX": {"description": "The request was refused; `detail` says why.", "content": content},
        "5XX": {"description": "Nothing is returned; try again later.", "content": content},
    }


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(CopyliftError)
    async def expected(_: Request, error: CopyliftError) -> JSONResponse:
        status = _STATUS.get(type(error), 422)
        wait = error.retry_after if isinstance(error, TooMuchError) else _RETRY_SECONDS
        headers = {"Retry-After": str(wait)} if status in {429, 503} else None
        return problem(status, str(error), headers=headers)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if any(
            e["type"] == "json_invalid" or isinstance(e.get("input"), bytes) for e in error.errors()
        ):
            return problem(400, "send valid JSON, with Content-Type: application/json")
        faults = explain({**each, "loc": each["loc"][1:]} for each in error.errors())
        errors = [FieldProblem(pointer=f"#/{field}", detail=why) for field, why in faults]
        return problem(422, "; ".join(f"{field or 'body'}: {why}" for field, why in faults), errors)

    @app.exception_handler(exc.OperationalError)
    @app.exception_handler(exc.TimeoutError)
    async def no_database(request: Request, error: Exception) -> JSONResponse:
        log.error("the database does not answer", exc_info=error)
        return await expected(request, UnavailableError("the database does not answer"))
