"""API keys. An admin manages only those that reach no further than their own."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from data.errors import NotFoundError
from data.records import Brand, Name
from data.store import keys
from service.api.access import App, Caller, Id, require_role

router = APIRouter(tags=["keys"])


async def _admin(key: Caller) -> keys.Key:
    require_role(key, keys.Role.ADMIN)
    return key


Admin = Annotated[keys.Key, Depends(_admin)]


class KeyRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: keys.Role = keys.Role.MARKETER
    brands: list[Brand] = Field(default=[], max_length=1000, description="Empty for every brand.")
    name: Name | None = None


@dataclass(frozen=True, kw_only=True)
class NewKey(keys.Key):
    key: str


@router.post("/keys", status_code=201)
def create_key(request: KeyRequest, admin: Admin, app: App) -> NewKey:
    """The key is shown this once."""
    if not admin.covers(request.brands):
        raise HTTPException(403, "name brands that your own key reaches")
    key, secret = keys.create_key(app.engine, request.role, request.brands, request.name or "")
    return NewKey(**vars(key), key=secret)


@router.get("/keys")
def list_keys(admin: Admin, app: App) -> list[keys.Key]:
    return [key for key in keys.list_keys(app.engine) if admin.covers(key.brands)]


@router.delete("/keys/{id}", status_code=204)
def revoke_key(id: Id, admin: Admin, app: App) -> None:
    if id not in {key.id for key in list_keys(admin, app)}:
        raise NotFoundError("there is no such key")
    keys.revoke_key(app.engine, id)
