"""What each emotion was worth in a brand's tests."""

from dataclasses import dataclass

import numpy as np

from data.emotions import Emotion
from data.estimates import Estimate, effect
from rewriter.tagger import Tagger
from training.calibration import arm_weights
from training.evaluation import with_counts
from training.pairs import Pairs

_MOST_LINES = 50_000
_LEAST_CAMPAIGNS = 8
_CARRIED = 0.3


@dataclass(frozen=True)
class EmotionEffect:
    emotion: Emotion
    lines: int
    lift: Estimate
    """Over the other lines of the same campaigns."""


def emotion_effects(pairs: Pairs, tagger: Tagger) -> list[EmotionEffect]:
    arms, chosen = pairs.arms, with_counts(pairs).compared[-_MOST_LINES:]
    odds = tagger.probabilities([arms.lines[arm] for arm in chosen])
    carried = [
        arms.emotions[arm] or [emotion for emotion, chance in each.items() if chance > _CARRIED]
        for arm, each in zip(chosen, odds, strict=True)
    ]
    campaign, effects = arms.campaign[chosen], []
    for emotion in Emotion:
        has = np.array([emotion in each for each in carried], dtype=bool)
        if len(np.intersect1d(campaign[has], campaign[~has])) >= _LEAST_CAMPAIGNS and (
            lift := effect(
                campaign, has.astype(float), arms.lift[chosen], arm_weights(arms, chosen)
            )
        ):
            effects.append(EmotionEffect(emotion, int(has.sum()), lift))
    return sorted(effects, key=lambda each: -each.lift.value)
