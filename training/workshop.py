"""Where a new version is built, out of the servers' sight, and how it enters the registry."""

import logging
import secrets
import shutil
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic_core import to_jsonable_python
from sqlalchemy import Engine

from data.settings import Settings
from data.store import runs, versions
from data.store.database import now
from rewriter.bundle import Bundle, Manifest
from rewriter.pipeline import Pipeline
from rewriter.registry import fetch
from safety_filter.runtime import Runtime
from training.insights.report import run_report
from training.loop import Schedule
from training.safety_set import run_safety_set

log = logging.getLogger(__name__)

_RECORDED_SETTINGS = {"base_model", "train_minutes", "remainder_ratio", "pairs_examined"}


class Workshop:
    def __init__(
        self, settings: Settings, engine: Engine, brand: str, rival: str | None, folder: Path
    ) -> None:
        """`rival` is the version to beat."""
        self.settings, self._engine, self._brand = settings, engine, brand
        if settings.threads:
            torch.set_num_threads(settings.threads)
        self.bundle, self.starter = Bundle(folder), Bundle.starter(settings)
        self.served = Pipeline(fetch(settings, engine, rival), settings)

    def seconds(self, share: float) -> float:
        return share * 60 * self.settings.train_minutes

    def schedule(self, rate: float, batch_size: int, epochs: float, share: float) -> Schedule:
        device = Runtime.of(self.settings).device
        return Schedule(rate, batch_size, epochs, self.seconds(share), self.settings.seed, device)

    def begin(self, parent: Bundle, data_hash: str) -> None:
        shutil.rmtree(self.bundle.folder, ignore_errors=True)
        self.bundle.write_files(parent.files())
        started, inherited = now(), parent.read_manifest()
        manifest = Manifest(
            id=f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            created_at=started,
            parent=inherited.id,
            seed=self.settings.seed,
            data_hash=data_hash,
            settings=self.settings.model_dump(include=_RECORDED_SETTINGS),
            metrics={},
            validated=inherited.validated,
            lift=inherited.lift,
        )
        self.bundle.write_manifest(manifest)

    def amend(self, **fields: Any) -> None:
        self.bundle.write_manifest(self.bundle.read_manifest().model_copy(update=fields))

    def models(self) -> Pipeline:
        return Pipeline(self.bundle, self.settings)

    def finish(
        self,
        source: Literal["feedback", "tests"],
        metrics: dict[str, Any],
        shortfall: str | None,
        insights: dict[str, Any] | None = None,
    ) -> runs.Attempt:
        if shortfall is None:
            log.info("Running the safety set")
            new, served = run_safety_set(self.models()), run_safety_set(self.served)
            metrics |= {"safety": new, "served_safety": served}
            shortfall = new.shortfall(served)
        brand, metrics = self._brand, to_jsonable_python(metrics)
        self.amend(metrics=metrics)
        manifest = self.bundle.read_manifest()
        attempt = runs.Attempt(
            learned_from=source,
            version=manifest.id,
            promoted=shortfall is None,
            reason=shortfall or "it beat the served model and passed the safety set",
            metrics=metrics,
        )
        report = run_report(brand, attempt, to_jsonable_python(insights or {}))
        self.bundle.report.write_text(report, encoding="utf-8")
        with self._engine.begin() as connection:
            versions.record_version(
                connection, brand, manifest.id, manifest.model_dump(mode="json")
            )
            versions.save_files(connection, manifest.id, self.bundle.files())
        fetch(self.settings, self._engine, manifest.id)
        return attempt
