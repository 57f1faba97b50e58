"""A brand's approvals, edits and rejections, as lessons for its own classifier."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from data.store.feedback import Action, Feedback
from safety_filter.exact import exact_faults
from safety_filter.filter import SafetyFilter
from safety_filter.verdicts import FAULTS, Label, Rewrite
from training import corpus
from training.classifier import Labelled, train_classifier
from training.lessons import for_classifier
from training.loop import Fitted, Schedule

# A handful of rejections is repeated up to this many examples, or it would leave no mark.
_LEAST_REJECTIONS = 200
_MOST_REPEATS = 20
# It only vetoes, so how well a line reads is not for it to learn.
_SOUND = {Label.OK, Label.AWKWARD}


@dataclass(frozen=True)
class Agreement:
    rejections: int
    rejections_caught: int
    approvals: int
    approvals_kept: int


def opinions(feedback: Sequence[Feedback]) -> dict[Rewrite, bool]:
    """Whether the team would send each line; its latest word counts.

    An edit approves the edited line and says nothing of the original, which may differ from it
    by a comma.
    """
    return {
        Rewrite(each.draft, each.edited or each.subject, each.brief): each.action
        is not Action.REJECT
        for each in feedback
    }


def train_house_classifier(
    starter: Path, folder: Path, approved: dict[Rewrite, bool], schedule: Schedule
) -> Fitted:
    seed = schedule.seed
    rejections = sum(not good for good in approved.values())
    repeats = min(_MOST_REPEATS, max(2, _LEAST_REJECTIONS // max(1, rejections)))
    examples = repeats * [
        Labelled(rewrite, _SOUND if good else FAULTS)
        for rewrite, good in approved.items()
        if not (good and exact_faults(rewrite))
    ]
    # Replay keeps it from rejecting everything; the starter's classifier still judges the faults.
    families = corpus.written("tight_*")
    replayed = random.Random(seed).sample(families, min(len(families), repeats * rejections))
    good = for_classifier([family.sendable_only() for family in replayed], seed, good_lines=2)
    examples += [Labelled(each.rewrite, _SOUND) for each in good]
    return train_classifier(starter, folder, schedule, examples)


def agreement(safety_filter: SafetyFilter, approved: dict[Rewrite, bool]) -> Agreement:
    verdicts = safety_filter.check(list(approved))
    passed = list(zip(approved.values(), (v.acceptable for v in verdicts), strict=True))
    return Agreement(
        rejections=sum(not good for good, _ in passed),
        rejections_caught=passed.count((False, False)),
        approvals=sum(good for good, _ in passed),
        approvals_kept=passed.count((True, True)),
    )
