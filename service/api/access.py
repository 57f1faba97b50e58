"""Who is calling, and what they may reach."""

from dataclasses import dataclass
from typing import Annotated, Protocol, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Engine

from data.errors import NotFoundError
from data.records import DEFAULT_BRAND, Brand
from data.settings import Settings
from data.store.keys import Key, Role, find_key
from service.api.limits import RateLimit
from service.work.desk import Desk


@dataclass(frozen=True)
class Services:
    settings: Settings
    engine: Engine
    desk: Desk
    rate_limit: RateLimit


@dataclass(frozen=True)
class Paging:
    limit: Annotated[int, Query(ge=1, le=1000)] = 50
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]
Page = Annotated[Paging, Depends()]
Id = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _known_caller(app: App, bearer: _Bearer, request: Request) -> Key:
    if key := bearer and find_key(app.engine, bearer.credentials):
        request.state.key_id = key.id
        return key
    raise HTTPException(
        401,
        "send 'Authorization: Bearer KEY' with a live key; `copylift keys create` makes one",
        {"WWW-Authenticate": "Bearer"},
    )


UnlimitedCaller = Annotated[Key, Depends(_known_caller)]


async def _caller(app: App, key: UnlimitedCaller) -> Key:
    app.rate_limit.spend(key.id)
    return key


Caller = Annotated[Key, Depends(_caller)]


def allow(key: Key, brand: str, role: Role = Role.MARKETER) -> None:
    if not key.reaches(brand):
        raise HTTPException(403, f"this key is not for the brand {brand!r}")
    require_role(key, role)


def require_role(key: Key, role: Role) -> None:
    if not key.role.includes(role):
        raise HTTPException(403, f"this needs a key with the role {role}")


class _Branded(Protocol):
    @property
    def brand(self) -> str: ...


Branded = TypeVar("Branded", bound=_Branded)


def own(key: Key, found: Branded, kind: str) -> Branded:
    """Another brand's looks just like one that does not exist."""
    if not key.reaches(found.brand):
        raise NotFoundError(f"there is no such {kind}")
    return found


@dataclass(frozen=True)
class _BrandFor:
    role: Role

    async def __call__(self, key: Caller, brand: Brand = DEFAULT_BRAND) -> str:
        allow(key, brand, self.role)
        return brand


# The `brand` of the query, once the key is known to reach it with this role.
MarketersBrand = Annotated[str, Depends(_BrandFor(Role.MARKETER))]
DataBrand = Annotated[str, Depends(_BrandFor(Role.DATA))]
AdminsBrand = Annotated[str, Depends(_BrandFor(Role.ADMIN))]
