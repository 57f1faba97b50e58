"""Probes for load balancers. They need no key."""

from fastapi import APIRouter
from sqlalchemy.exc import SQLAlchemyError

from data.errors import UnavailableError
from data.records import DEFAULT_BRAND
from data.store.versions import served_version
from service.api.access import Database

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def ready(engine: Database) -> dict[str, str]:
    """Models are loaded before the port opens; this checks that the store still answers."""
    try:
        served_version(engine, DEFAULT_BRAND)
    except SQLAlchemyError as error:
        raise UnavailableError("the database does not answer") from error
    return {"status": "ok"}
