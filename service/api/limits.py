"""Refusing a request that is too large, before it is read into memory."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 4 << 20


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def limited() -> Message:
            nonlocal received
            _refuse_beyond_limit(declared)
            message = await receive()
            received += len(message.get("body", b""))
            _refuse_beyond_limit(received)
            return message

        return await self._app(scope, limited, send)


def _refuse_beyond_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"the request is over {MAX_BODY_BYTES >> 20} MB")
