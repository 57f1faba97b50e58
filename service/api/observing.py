"""An id, a log line and a timing for each request."""

import logging
from time import perf_counter
from uuid import uuid4

import regex
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service import metrics
from service.api.problems import problem
from service.logs import request_id

log = logging.getLogger(__name__)

_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"}


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        identity = given if regex.fullmatch(r"[A-Za-z0-9_-]{1,64}", given) else uuid4().hex
        request_id.set(identity)
        started, status = perf_counter(), 0

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers.update({"x-request-id": identity, "x-content-type-options": "nosniff"})
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except Exception:
            log.exception("a request failed")
            if not status:
                detail = "the request failed and nothing was returned; the server's log says why"
                await problem(500, detail)(scope, receive, stamped)
        # The route's pattern, never the path or the query, which may name a recipient.
        route, seconds = _pattern(scope), perf_counter() - started
        method = scope["method"] if scope["method"] in _METHODS else "other"
        metrics.REQUESTS.labels(method, route, status).observe(seconds)
        fields = {
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
        }
        log.info(
            "request", extra={"fields": fields | {"key": scope.get("state", {}).get("key_id")}}
        )
        return None


def _pattern(scope: Scope) -> str:
    route: str = getattr(scope.get("route"), "path", "")
    prefix = "/v1" if scope["path"].startswith("/v1/") and not route.startswith("/v1/") else ""
    return prefix + route if route else "unknown"
