"""Who is calling, and what they may reach."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Engine

from data.store.keys import Key, find_key
from service.served import ServedModels


async def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _models(request: Request) -> ServedModels:
    models: ServedModels = request.app.state.models
    return models


Database = Annotated[Engine, Depends(_engine)]
Models = Annotated[ServedModels, Depends(_models)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _caller(engine: Database, bearer: _Bearer) -> Key:
    if key := bearer and find_key(engine, bearer.credentials):
        return key
    raise HTTPException(
        401,
        "send 'Authorization: Bearer KEY' with a live key; `copylift keys create` makes one",
        {"WWW-Authenticate": "Bearer"},
    )


Caller = Annotated[Key, Depends(_caller)]


def allow(key: Key, brand: str) -> None:
    if not key.reaches(brand):
        raise HTTPException(403, f"this key is not for the brand {brand!r}")
