"""What a brand has to learn from just now."""

from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any

from sqlalchemy import Engine

from data.learning import Goal
from data.settings import Settings
from data.store.database import now
from data.store.feedback import load_feedback
from data.store.history import load_history
from data.store.learning import load_learning
from data.worth import OPENS_CAVEAT, matured
from training.pairs import Pairs, build_pairs


class Material:
    def __init__(self, settings: Settings, engine: Engine, brand: str) -> None:
        self._settings = settings
        self._learning = load_learning(engine, brand)
        stored = load_history(engine, brand)
        self._history = matured(stored, self._learning, now())
        self._waiting = len(stored.variants) - len(self._history.variants)
        self.feedback = load_feedback(engine, brand)

    @cached_property
    def pairs(self) -> Pairs:
        return build_pairs(self._history, self._settings.remainder_ratio, self._learning)

    @cached_property
    def tests_hash(self) -> str:
        """Of the tests and of how they are valued."""
        valuing = self._learning.model_dump(exclude={"schedule", "time_zone", "maturity_hours"})
        how = valuing, self._settings.remainder_ratio, self._settings.base_model
        return digest(chain(self._history.variants, self._history.outcomes, how))

    @cached_property
    def feedback_hash(self) -> str:
        return digest(self.feedback)

    def summary(self) -> dict[str, Any]:
        notes = [OPENS_CAVEAT] * (self.pairs.goal is Goal.OPENS)
        if self._waiting:
            hours = self._learning.maturity_hours
            notes.append(f"{self._waiting:,} variants wait until they are {hours:g} hours old.")
        return {"goal": self.pairs.goal, "net_of_costs": self.pairs.has_costs, "notes": notes}


def digest(records: Iterable[object]) -> str:
    found = sha256()
    for record in records:
        found.update(repr(record).encode())
    return found.hexdigest()
