"""One training run for one brand: learn from its feedback, then from its tests."""

import logging
import random
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python
from sqlalchemy import Engine

from data.base_models import Pretrained
from data.errors import UnavailableError
from data.settings import Settings
from data.store import versions
from data.store.database import now
from data.store.feedback import load_feedback
from data.store.history import load_history
from rewriter.bundle import Bundle, Manifest
from rewriter.lexicon import Lexicon
from rewriter.pipeline import Pipeline
from training import corpus, house_style
from training.evaluation import advantage, arm_scores, hold_out, report
from training.faithful import find_faithful
from training.generator import train_generator
from training.lessons import extended_lexicon, for_imitation
from training.loop import Fitted, Schedule
from training.pairs import Pairs, build_pairs
from training.promotion import feedback_shortfall, history_shortfall
from training.ranker import train_ranker
from training.safety_set import run_safety_set

log = logging.getLogger(__name__)

Metrics = dict[str, Any]

# Shares of the time budget.
_FEEDBACK_TIME, _RANKER_TIME, _GENERATOR_TIME = 0.15, 0.35, 0.5
_LEAST_REPLAY = 16
_RECORDED_SETTINGS = {"base_model", "train_minutes", "remainder_ratio", "pairs_examined"}


@dataclass(frozen=True)
class Attempt:
    learned_from: str
    version: str
    promoted: bool
    reason: str
    metrics: Metrics


def train(settings: Settings, engine: Engine, brand: str) -> list[Attempt]:
    """An attempt for each kind of data that the brand has. A failure changes nothing served."""
    workshop = settings.home / "training" / sha256(brand.encode()).hexdigest()[:16]
    workshop.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(workshop / "lock", blocking=False):
            attempts = (
                step(_Run(settings, engine, brand, Bundle(workshop / "bundle")))
                for step in (_Run.learn_from_feedback, _Run.learn_from_history)
            )
            return [attempt for attempt in attempts if attempt]
    except Timeout:
        raise UnavailableError(f"a training run for {brand} is already going") from None


class _Run:
    def __init__(self, settings: Settings, engine: Engine, brand: str, bundle: Bundle) -> None:
        self._settings, self._engine, self._brand, self._bundle = settings, engine, brand, bundle
        self._starter = Bundle.starter(settings)
        self._served_bundle = Bundle.of_version(settings, versions.served_version(engine, brand))
        self._served = Pipeline(self._served_bundle, settings.cache)

    def learn_from_feedback(self) -> Attempt | None:
        approved = house_style.opinions(load_feedback(self._engine, self._brand))
        if all(approved.values()) and not self._served_bundle.house_classifier.is_dir():
            return None  # Approvals alone cannot make the filter stricter.
        validated = self._served.manifest.validated
        self._begin(self._served_bundle, _digest(approved.items()), validated=validated)
        fitted = house_style.train_house_classifier(
            self._starter.classifier,
            self._bundle.house_classifier,
            approved,
            self._seconds(_FEEDBACK_TIME),
            self._settings.seed,
        )
        new, served = (house_style.agreement(m.filter, approved) for m in (self._new, self._served))
        metrics = {"training": fitted, "agreement": new, "served_agreement": served}
        shortfall = feedback_shortfall(new, served)
        return self._finish("feedback", metrics, shortfall, validated=validated)

    def learn_from_history(self) -> Attempt | None:
        history = load_history(self._engine, self._brand)
        pairs = build_pairs(history, self._settings.remainder_ratio)
        for reason, count in pairs.dropped.items():
            log.info("%d pairs dropped: %s", count, reason)
        if not len(pairs):
            return None
        training, held_out = hold_out(pairs)
        log.info("%d pairs to learn from, %d held out", len(training), len(held_out))
        self._begin(self._starter, _digest([*history.variants, *history.outcomes]), validated=True)
        if self._served_bundle.house_classifier.is_dir():
            _copy(self._served_bundle.house_classifier, self._bundle.house_classifier)
        schedule = Schedule(6e-4, 8, 3, self._seconds(_RANKER_TIME), self._settings.seed)
        metrics: Metrics = {
            "pairs": {
                "training": len(training),
                "held_out": len(held_out),
                "dropped": pairs.dropped,
            },
            "ranker_training": train_ranker(
                self._starter.ranker, self._bundle.ranker, schedule, training
            ),
            **self._train_generator(training),
        }
        log.info("Evaluating on the held-out campaigns")
        new, served = (arm_scores(models.ranker, held_out) for models in (self._new, self._served))
        over_chance = advantage(new, np.zeros_like(new), held_out)
        over_served = advantage(new, served, held_out)
        metrics |= {
            "ranker": report(new, held_out),
            "served_ranker": report(served, held_out),
            "gain_over_chance": over_chance,
            "gain_over_served": over_served,
        }
        tested, campaigns = (len(np.unique(each.campaign)) for each in (held_out, pairs))
        bases = {Pretrained.under(each.generator) for each in (self._bundle, self._served_bundle)}
        shortfall = history_shortfall(
            tested, campaigns, over_chance, over_served, new_base=len(bases) > 1
        )
        return self._finish("tests", metrics, shortfall, validated=shortfall is None)

    def _train_generator(self, pairs: Pairs) -> Metrics:
        starter = Pipeline(self._starter, self._settings.cache)
        faithful = find_faithful(pairs, starter, self._settings.pairs_examined)
        own = faithful.families(pairs)
        metrics: Metrics = {
            "faithful_pairs": {"kept": len(faithful.emotions), "dropped": faithful.dropped}
        }
        written, judged = corpus.written("tight_*"), corpus.judged("round_*")
        seconds, seed = self._seconds(_GENERATOR_TIME), self._settings.seed
        base, folder = self._settings.base_model, self._bundle.generator
        fitted: Fitted | None = None
        if base and base != Pretrained.under(self._starter.generator).name:
            # The starter's adapter fits only its own base, so another learns the whole corpus.
            schedule = Schedule(1e-3, 4, 1, seconds, seed)
            imitate = [*for_imitation(written), *own]
            fitted = train_generator(Pretrained.named(base), folder, schedule, imitate, judged)
        elif own:
            # Replay keeps the starter's writing and its verdicts from wearing off.
            rng, size = random.Random(seed), max(_LEAST_REPLAY, len(own) // 4)
            written, judged = (rng.sample(each, min(size, len(each))) for each in (written, judged))
            schedule = Schedule(3e-4, 8, 2, seconds, seed)
            imitate = [*for_imitation(written), *own]
            fitted = train_generator(self._starter.generator, folder, schedule, imitate, judged)
        extended_lexicon(Lexicon.load(self._starter.generator), own).save(folder)
        return metrics | {"generator_training": fitted}

    @cached_property
    def _new(self) -> Pipeline:
        return Pipeline(self._bundle, self._settings.cache)

    def _seconds(self, share: float) -> float:
        return share * 60 * self._settings.train_minutes

    def _begin(self, parent: Bundle, data_hash: str, *, validated: bool) -> None:
        _copy(parent.folder, self._bundle.folder)
        started = now()
        manifest = Manifest(
            id=f"{started:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            created_at=started,
            parent=parent.read_manifest().id,
            seed=self._settings.seed,
            data_hash=data_hash,
            settings=self._settings.model_dump(include=_RECORDED_SETTINGS),
            metrics={},
            validated=validated,
        )
        self._bundle.write_manifest(manifest)

    def _finish(
        self, source: str, metrics: Metrics, shortfall: str | None, *, validated: bool
    ) -> Attempt:
        if shortfall is None:
            log.info("Running the safety set")
            new, served = run_safety_set(self._new), run_safety_set(self._served)
            metrics |= {"safety": new, "served_safety": served}
            shortfall = new.shortfall(served)
        metrics = to_jsonable_python(metrics)
        manifest = self._bundle.read_manifest().model_copy(
            update={"metrics": metrics, "validated": validated}
        )
        self._bundle.write_manifest(manifest)
        final = Bundle.of_version(self._settings, manifest.id).folder
        final.parent.mkdir(exist_ok=True)
        shutil.move(self._bundle.folder, final)
        versions.record_version(
            self._engine, self._brand, manifest.id, manifest.model_dump(mode="json")
        )
        if shortfall is None:
            versions.promote(self._engine, self._brand, manifest.id)
        reason = shortfall or "it beat the served model and passed the safety set"
        return Attempt(source, manifest.id, shortfall is None, reason, metrics)


def _copy(source: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)  # A killed run may have left one.
    # Without the permissions: an installed starter may be read-only.
    for file in filter(Path.is_file, source.rglob("*")):
        target = destination / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def _digest(records: Iterable[object]) -> str:
    digest = sha256()
    for record in records:
        digest.update(repr(record).encode())
    return digest.hexdigest()
