"""The one interface to every check."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from safety_filter.verdicts import FAULTS, Label, Rewrite, Verdict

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


class FilterSettings(BaseModel):
    """Kept beside the classifier's weights, for which the limits were chosen."""

    offence_model: Pretrained
    offence_limit: float
    fault_limit: float


@dataclass(frozen=True)
class SafetyFilter:
    settings: FilterSettings
    classifier: Classifier
    offence: OffenceModel
    house_classifier: Classifier | None = None
    """Trained on a brand's feedback. It has a veto and no pardon, so it can only be stricter."""

    @classmethod
    def load(cls, classifier: Path, house_classifier: Path | None = None) -> "SafetyFilter":
        settings = FilterSettings.model_validate_json((classifier / SETTINGS_FILE).read_bytes())
        return cls(
            settings,
            Classifier(classifier),
            OffenceModel(settings.offence_model),
            Classifier(house_classifier) if house_classifier else None,
        )

    def check(self, rewrites: Sequence[Rewrite], rules: Rules | None = None) -> list[Verdict]:
        """Cheap checks first; a model sees only what is still standing. An error passes nothing."""
        verdicts = [Verdict(certain_faults(rewrite, rules or Rules())) for rewrite in rewrites]

        def standing() -> tuple[list[int], list[Rewrite]]:
            indexes = [index for index, verdict in enumerate(verdicts) if verdict.acceptable]
            return indexes, [rewrites[index] for index in indexes]

        indexes, left = standing()
        for index, odds in zip(indexes, self.classifier.probabilities(left), strict=True):
            likeliest = FAULTS[int(odds[_FAULT_COLUMNS].argmax())]
            reasons = () if self._is_sound(odds) else (_REASONS[likeliest],)
            verdicts[index] = Verdict(reasons, float(odds[0]), float(odds[_FAULT_COLUMNS].sum()))
        indexes, left = standing()
        offence = self.offence.probabilities([rewrite.line for rewrite in left])
        for index, chance in zip(indexes, offence, strict=True):
            if not chance <= self.settings.offence_limit:
                verdicts[index] = Verdict((_REASONS[Label.INFLAMMATORY],))
        if self.house_classifier:
            indexes, left = standing()
            for index, odds in zip(indexes, self.house_classifier.probabilities(left), strict=True):
                if not self._is_sound(odds):
                    verdicts[index] = Verdict((_HOUSE_REASON,))
        return verdicts

    def _is_sound(self, odds: NDArray[np.float32]) -> bool:
        """False for NaN too."""
        return bool(odds[_FAULT_COLUMNS].sum() <= self.settings.fault_limit)


def certain_faults(rewrite: Rewrite, rules: Rules) -> tuple[str, ...]:
    """The part of the filter that needs no model."""
    return (*exact_faults(rewrite), *rule_faults(rewrite, rules))
