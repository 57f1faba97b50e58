"""One test's result, corrected for the winner's curse.

The arm that looks best was probably lucky too. Each arm is drawn towards the others by as much
as the brand's tests show lines to differ in truth.
"""

import numpy as np
from pydantic import BaseModel, Field

from data.errors import NotFoundError
from data.estimates import Estimate
from data.learning import Goal, Learning
from data.records import History
from data.statistics import Indexes, lift_draws
from data.store.database import now
from data.worth import OPENS_CAVEAT, Worth, matured

_SURE = 0.9


class ArmResult(BaseModel):
    subject: str
    source: str | None
    control: bool = False
    recipients: int
    rate: float | None = Field(default=None, description="Of the goal, as observed.")
    chance_best: float | None = None
    lift: Estimate | None = Field(default=None, description="In worth, over the control.")
    left_out: str | None = None


class Readout(BaseModel):
    campaign_id: str
    goal: Goal
    verdict: str
    notes: list[str]
    arms: list[ArmResult]


def read_out(
    history: History, campaign_id: str, learning: Learning, remainder_ratio: float
) -> Readout:
    """`history` holds the campaign, and others of the brand to learn the spread from."""
    own = [n for n, variant in enumerate(history.variants) if variant.campaign_id == campaign_id]
    if not own:
        raise NotFoundError("that campaign has no results yet")
    worth = Worth.of(history, learning, remainder_ratio)
    results = {
        n: ArmResult(
            **{
                name: getattr(history.variants[n], name)
                for name in ("subject", "source", "recipients")
            },
            left_out=next((why for why, arms in worth.left_out.items() if arms[n]), None),
        )
        for n in own
    }
    notes = [OPENS_CAVEAT] * (worth.goal is Goal.OPENS)
    if all(v.campaign_id != campaign_id for v in matured(history, learning, now()).variants):
        notes.append("It is early: clicks and unsubscribes may still be coming in.")
    fair = np.flatnonzero(np.isin(worth.arms, own))
    verdict = "There is nothing to compare yet."
    if len(fair) > 1 and worth.amount[fair].sum() > 0:
        marked = [bool(history.variants[n].control) for n in worth.arms[fair]]
        if not any(marked):
            notes.append("No arm is marked as the control, so lifts are over the first listed.")
        compared = [results[n] for n in worth.arms[fair]]
        _compare(worth, fair, compared, control=int(np.argmax(marked)))
        verdict = _verdict(compared)
        if any(part.weight[fair].any() for part in worth.parts[1:]):
            notes.append("Chances and lifts are net of the cost of unsubscribes and complaints.")
    arms = sorted(results.values(), key=lambda arm: not arm.control)
    return Readout(
        campaign_id=campaign_id, goal=worth.goal, verdict=verdict, notes=notes, arms=arms
    )


def _compare(worth: Worth, fair: Indexes, arms: list[ArmResult], control: int) -> None:
    rng, number = np.random.default_rng(0), int(worth.campaign[fair[0]])
    goal, *costs = (
        part.weight[fair] * lift_draws(worth.campaign, worth.recipients, part.counts, number, rng)
        for part in worth.parts
    )
    values = sum(costs, goal)
    best = np.bincount(values.argmax(1), minlength=len(arms)) / len(values)
    for index, arm in enumerate(arms):
        arm.control, arm.chance_best = index == control, float(best[index])
        arm.rate = float(worth.amount[fair[index]] / arm.recipients)
        if not arm.control:
            gain = values[:, index] - values[:, control]
            arm.lift = Estimate.of_draws(gain / np.maximum(1 + goal[:, control], 0.05))


def _verdict(arms: list[ArmResult]) -> str:
    leader = max(arms, key=lambda arm: arm.chance_best or 0)
    chance = min(leader.chance_best or 0, 0.99)
    name = "The control" if leader.control else f"“{leader.subject}”"
    if chance >= _SURE:
        return f"{name} won: it is {chance:.0%} likely to be the best."
    return f"No clear winner. {name} leads, and is {chance:.0%} likely to be the best."
