"""Refusing a request that is too large or too soon, before it costs anything."""

import time
from math import ceil

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from data.errors import TooMuchError

MAX_BODY_BYTES = 4 << 20
MAX_UPLOAD_BYTES = 64 << 20
_UPLOADS = "/v1/history", "/v1/history/preview"


class RateLimit:
    """A token bucket for each caller, holding a minute's worth. For the event loop's thread."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._full_at: dict[str, float] = {}

    def spend(self, caller: str) -> None:
        moment = time.monotonic()
        debt = max(0, self._full_at.get(caller, 0) - moment) + 60 / self._a_minute
        if debt > 60:
            raise TooMuchError(f"over {self._a_minute:,} requests a minute", ceil(debt - 60))
        self._full_at[caller] = moment + debt


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0
        most = MAX_UPLOAD_BYTES if scope["path"] in _UPLOADS else MAX_BODY_BYTES

        async def limited() -> Message:
            nonlocal received
            _refuse_beyond_limit(declared, most)
            message = await receive()
            received += len(message.get("body", b""))
            _refuse_beyond_limit(received, most)
            return message

        return await self._app(scope, limited, send)


def _refuse_beyond_limit(size: int, most: int) -> None:
    if size > most:
        raise HTTPException(413, f"the request is over {most >> 20} MB")
