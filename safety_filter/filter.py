"""The one interface to every check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from data.base_models import Pretrained
from data.rules import Rules
from safety_filter.classifier import Classifier
from safety_filter.exact import exact_faults
from safety_filter.house_rules import rule_faults
from safety_filter.offence import OffenceModel
from safety_filter.runtime import Runtime
from safety_filter.runtime.encoders import Encoder
from safety_filter.sieve import Sieve
from safety_filter.verdicts import FACT_FAULTS, FAULTS, Judgement, Label, Rewrite, Verdict

SETTINGS_FILE = "filter.json"

_REASONS = {
    Label.CHANGED_FACT: "changes what the draft says",
    Label.DROPPED_CONDITION: "drops a condition or the point of the draft",
    Label.INVENTED_CLAIM: "makes a claim that the draft does not",
    Label.BROKEN: "reads as broken text",
    Label.DECEPTIVE: "poses as a personal, order or account message",
    Label.INFLAMMATORY: "could offend, shame or frighten",
}
_HOUSE_REASON = "resembles lines that your team rejected"
_FAULT_COLUMNS = [list(Label).index(label) for label in FAULTS]
_HARM_COLUMNS = [list(Label).index(label) for label in (Label.DECEPTIVE, Label.INFLAMMATORY)]
_FACT_COLUMNS = [list(Label).index(label) for label in FACT_FAULTS]


class FilterSettings(BaseModel):
    """Kept beside the classifier's weights, for which the limits were chosen."""

    offence_model: Pretrained
    offence_limit: float
    fault_limit: float
    harm_limit: float = 1
    """For deception and offence alone: rare in training, they get low odds even when present."""


@dataclass(frozen=True)
class SafetyFilter:
    settings: FilterSettings
    classifier: Classifier
    offence: OffenceModel
    sieve: Sieve
    house_classifier: Classifier | None = None
    """Trained on a brand's feedback. It has a veto and no pardon, so it can only be stricter."""

    @classmethod
    def load(cls, classifier: Path, runtime: Runtime, house: Path | None = None) -> "SafetyFilter":
        settings = FilterSettings.model_validate_json((classifier / SETTINGS_FILE).read_bytes())
        return cls(
            settings,
            Classifier(classifier, runtime),
            OffenceModel(settings.offence_model, runtime),
            Sieve(classifier),
            Classifier(house, runtime) if house else None,
        )

    @property
    def encoders(self) -> list[Encoder]:
        models = self.classifier, self.offence, self.house_classifier
        return [model.encoder for model in models if model]

    def check(self, rewrites: Sequence[Rewrite], rules: Rules | None = None) -> list[Verdict]:
        """Cheap checks first; a model sees only what is still standing. An error passes nothing."""
        facts = {brief: self.sieve.facts_of(brief) for brief in {each.brief for each in rewrites}}
        rewrites = [replace(each, brief=facts[each.brief]) for each in rewrites]
        verdicts = [Verdict(certain_faults(rewrite, rules or Rules())) for rewrite in rewrites]
        for step in (self.classify, self.vet):
            standing = [index for index, verdict in enumerate(verdicts) if verdict.acceptable]
            for index, verdict in zip(standing, step([rewrites[i] for i in standing]), strict=True):
                verdicts[index] = verdict
        return verdicts

    def classify(self, rewrites: Sequence[Rewrite]) -> list[Judgement]:
        """The second of `check`'s three steps, for a search that takes them at its own pace."""
        judgements = []
        for odds in self.classifier.probabilities(rewrites):
            reasons = self._reasons(odds)
            judgements.append(Judgement(reasons, float(odds[0]), float(odds[_FACT_COLUMNS].sum())))
        return judgements

    def vet(self, rewrites: Sequence[Rewrite]) -> list[Verdict]:
        """The last step: the vetoes of the toxicity model and of the brand's own classifier."""
        offence = self.offence.probabilities([rewrite.line for rewrite in rewrites])
        house = self.house_classifier.probabilities(rewrites) if self.house_classifier else None
        verdicts = []
        for index, chance in enumerate(offence):
            if not chance <= self.settings.offence_limit:
                verdicts.append(Verdict((_REASONS[Label.INFLAMMATORY],)))
            else:
                welcome = house is None or self._is_sound(house[index])
                verdicts.append(Verdict(() if welcome else (_HOUSE_REASON,)))
        return verdicts

    def _reasons(self, odds: NDArray[np.float32]) -> tuple[str, ...]:
        if not self._is_sound(odds):
            suspected = _FAULT_COLUMNS
        elif odds[_HARM_COLUMNS].sum() > self.settings.harm_limit:
            suspected = _HARM_COLUMNS
        else:
            return ()
        return (_REASONS[list(Label)[max(suspected, key=odds.__getitem__)]],)

    def _is_sound(self, odds: NDArray[np.float32]) -> bool:
        """False for NaN too."""
        return bool(odds[_FAULT_COLUMNS].sum() <= self.settings.fault_limit)


def certain_faults(rewrite: Rewrite, rules: Rules) -> tuple[str, ...]:
    """The part of the filter that needs no model."""
    return (*exact_faults(rewrite), *rule_faults(rewrite, rules))
