"""Assembling the API."""

from importlib.metadata import version

from fastapi import FastAPI
from sqlalchemy import Engine

from service.api import brands, health, lines
from service.api.limits import BodyLimit
from service.api.problems import answer_errors_as_problems, documented_problems
from service.served import ServedModels


def create_app(engine: Engine, models: ServedModels) -> FastAPI:
    app = FastAPI(
        title="copylift",
        summary="Better email subject lines, learned from your own A/B tests.",
        version=version("copylift"),
        responses=documented_problems(),
        redoc_url=None,
    )
    app.state.engine, app.state.models = engine, models
    app.add_middleware(BodyLimit)
    answer_errors_as_problems(app)
    app.include_router(health.router)
    for feature in (lines, brands):
        app.include_router(feature.router, prefix="/v1")
    return app
