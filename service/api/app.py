"""Assembling the API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from sqlalchemy import Engine

from data.settings import Settings
from service.api import (
    brands,
    experiments,
    health,
    history,
    hooks,
    jobs,
    keys,
    lines,
    models,
    page,
    webhooks,
)
from service.api.access import Services
from service.api.limits import BodyLimit, RateLimit
from service.api.observing import Observer
from service.api.problems import answer_errors_as_problems, documented_problems
from service.work.desk import Desk

_THREADS_BESIDE_THE_WAITING = 24


def create_app(settings: Settings, engine: Engine, desk: Desk) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Requests that wait for the models must not take every thread from those that do not.
        threads = settings.waiting_requests + _THREADS_BESIDE_THE_WAITING
        current_default_thread_limiter().total_tokens = threads
        yield

    app = FastAPI(
        title="copylift",
        summary="Better email subject lines, learned from your own A/B tests.",
        version=version("copylift"),
        responses=documented_problems(),
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.services = Services(settings, engine, desk, RateLimit(settings.requests_a_minute))
    app.state.invitation = page.Invitation()
    app.add_middleware(BodyLimit)
    app.add_middleware(Observer)
    answer_errors_as_problems(app)
    for feature in (health, page):
        app.include_router(feature.router)
    for feature in (lines, jobs, brands, history, experiments, models, webhooks, hooks, keys):
        app.include_router(feature.router, prefix="/v1")
    return app
