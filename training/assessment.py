"""Everything that is measured of a model on a brand's held-out campaigns."""

from functools import cached_property
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python
from sqlalchemy import Engine

from data.errors import ConflictError
from data.estimates import Estimate
from data.settings import Settings
from data.statistics import Floats
from data.store import versions
from rewriter.pipeline import Pipeline
from rewriter.registry import fetch
from training.calibration import calibration
from training.evaluation import advantage, arm_scores, hold_out, report, unseen_by
from training.material import Material
from training.pairs import Pairs
from training.trial import TRIAL_DRAFTS, Judge, Trial, sample_drafts

Metrics = dict[str, Any]


class Assessment:
    def __init__(self, models: Pipeline, held_out: Pairs) -> None:
        self.models, self._held_out = models, held_out
        self.unseen = unseen_by(models.bundle, held_out)

    @cached_property
    def scores(self) -> Floats:
        return arm_scores(self.models.ranker, self.unseen)

    @cached_property
    def trial(self) -> Trial:
        return Trial.of(self.models, sample_drafts(self._held_out, TRIAL_DRAFTS))

    def over(self, other: "Assessment") -> Estimate | None:
        return advantage(self.scores, other.scores, unseen_by(other.models.bundle, self.unseen))

    def ranking(self) -> Metrics:
        return {
            "ranker": report(self.scores, self.unseen),
            "gain_over_chance": advantage(self.scores, np.zeros_like(self.scores), self.unseen),
            "calibration": calibration(self.scores, self.unseen),
        }


def evaluate(settings: Settings, engine: Engine, brand: str, names: list[str]) -> Metrics:
    """Measure versions, by default the served one, on today's held-out campaigns."""
    chosen = [versions.owned(engine, brand, name) for name in names]
    material = Material(settings, engine, brand)
    held_out = hold_out(material.pairs)[1] if len(material.pairs) else material.pairs
    if not len(held_out):
        raise ConflictError(f"{brand} has too few decided tests to hold any out; import more")
    bundles = [
        fetch(settings, engine, v) for v in chosen or [versions.served_version(engine, brand)]
    ]
    for bundle in bundles:
        held_out = unseen_by(bundle, held_out)
    if not len(held_out):
        raise ConflictError("every held-out campaign was taught to the model; import newer tests")
    judge, assessed = (
        Judge(held_out),
        [Assessment(Pipeline(b, settings), held_out) for b in bundles],
    )
    models = [
        {"model": each.models.manifest.id, **each.ranking(), "writing": each.trial.report(judge)}
        for each in assessed
    ]
    for metrics, each in zip(models[1:], assessed[1:], strict=True):
        metrics["gain_over_first"] = each.over(assessed[0])
    found: Metrics = to_jsonable_python({**material.summary(), "models": models})
    return found
