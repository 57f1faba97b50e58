"""The web page's files, and the link that signs its first user in."""

import secrets
import threading
import time
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from data.errors import NotFoundError
from data.store.keys import Role, create_key
from service.api.access import App

router = APIRouter(include_in_schema=False)

FIRST_KEY = "First sign-in"
_INVITATION_SECONDS = 3600
_FILES = {file.name: file for file in (Path(__file__).parents[1] / "web").iterdir()}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    # Reports are shown in a frame, which inherits this, and they carry their own styles.
    "Content-Security-Policy": "default-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Invitation:
    """A code that works once, for an hour, so that the console never holds a key."""

    def __init__(self) -> None:
        self._code, self._until = b"", 0.0
        self._lock = threading.Lock()

    def issue(self) -> str:
        code = secrets.token_urlsafe(24)
        self._code, self._until = code.encode(), time.monotonic() + _INVITATION_SECONDS
        return code

    def redeem(self, code: str) -> bool:
        with self._lock:
            if time.monotonic() < self._until and secrets.compare_digest(code.encode(), self._code):
                self._until = 0
                return True
            return False


class SignIn(BaseModel):
    code: str = Field(max_length=100)


@router.post("/sign-in")
def sign_in(given: SignIn, request: Request, app: App) -> dict[str, str]:
    if not request.app.state.invitation.redeem(given.code):
        raise HTTPException(401, "this link has been used or has expired")
    return {"key": create_key(app.engine, Role.ADMIN, name=FIRST_KEY)[1]}


@router.get("/")
async def index() -> FileResponse:
    return await web_file("index.html")


@router.get("/web/{name}")
async def web_file(name: str) -> FileResponse:
    if not (file := _FILES.get(name)):
        raise NotFoundError("there is no such file")
    return FileResponse(file, headers=_HEADERS, media_type=_TYPES[file.suffix])
