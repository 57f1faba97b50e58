"""A marketer's tests, from plan to result: the same steps for the API and the command line."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Self, TextIO

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from sqlalchemy import Engine

from data.errors import ConflictError, InputError
from data.experiments.field import FieldAnalysis, analyse_field
from data.experiments.plans import MAX_ARMS, Arm, Plan, size_test
from data.experiments.readout import Readout, read_out
from data.experiments.waves import thompson_shares
from data.importing.cells import MAX_COUNT
from data.importing.writers import write_csv
from data.records import COPYLIFT, PEOPLE_COUNTS, PERSON, History, Name, Source, Variant
from data.settings import Settings
from data.statistics import USUAL_SPREAD
from data.store import versions
from data.store.database import new_id, now, take_turns
from data.store.history import latest_campaigns, load_campaigns, load_history, save_history
from data.store.learning import load_learning
from data.store.plans import find_plan, save_plan
from data.text import Subject
from data.worth import Worth, matured
from rewriter.lift import LiftModel
from rewriter.messages import BrandRequest, RankAnswer, RankRequest

_ASSUMED_RATE = 0.02
_RECENT_CAMPAIGNS = 400
_MOST_WAVES = 100
# Until a brand's tests confirm its ranker, the ranker's belief only nudges the first wave.
UNCONFIRMED = LiftModel(slope=0.08, slope_error=0, scatter=2 * USUAL_SPREAD, reach=1)

Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    subject: Subject
    source: Source = COPYLIFT


class PlanRequest(BrandRequest):
    draft: Subject = Field(description="The control.")
    lines: list[
        Annotated[Line, BeforeValidator(lambda x: {"subject": x} if isinstance(x, str) else x)]
    ] = Field(min_length=1, max_length=MAX_ARMS - 1, description="A plain string is copylift's.")
    list_size: int = Field(ge=1, le=MAX_COUNT)
    base_rate: float | None = Field(
        default=None, ge=0.0001, le=0.9, description="By default the brand's recent click rate."
    )
    lift: float = Field(default=0.2, ge=0.01, le=10, description="The lift worth detecting.")
    in_waves: bool = Field(default=False, description="Start from the ranker's belief.")
    name: Name | None = None
    campaign_id: Name | None = Field(default=None, description="The campaign tool's own id.")


class Counts(BaseModel):
    """An arm's totals so far, without the winner's later send."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    recipients: Count
    clicks: Count
    opens: Count | None = None
    conversions: Count | None = None
    revenue: float | None = Field(default=None, ge=0, le=1e15)
    unsubscribes: Count | None = None
    complaints: Count | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for name in PEOPLE_COUNTS:
            if (getattr(self, name) or 0) > self.recipients:
                raise InputError(f"more {name} than recipients")
        return self


class Results(BaseModel):
    model_config = ConfigDict(extra="forbid")

    arms: list[Counts] = Field(max_length=MAX_ARMS, description="In the plan's order.")
    sent_at: datetime | None = Field(
        default=None, description="By default when results first came."
    )


class Experiments:
    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._ratio, self._engine = settings.remainder_ratio, engine

    def plan(self, request: PlanRequest, rank: Callable[[RankRequest], RankAnswer]) -> Plan:
        lines = [Line(subject=request.draft, source=PERSON), *request.lines]
        subjects = [line.subject.strip() for line in lines]
        if len(set(subjects)) < len(subjects):
            raise InputError("each line must differ from the draft and from the others")
        if request.list_size < len(lines):
            raise InputError("the list is smaller than the number of lines")
        ranked = rank(RankRequest(brand=request.brand, subjects=subjects))
        scores, belief = (
            np.array([r.score for r in ranked.results]),
            self._belief(request.brand, ranked.model),
        )
        expected = belief.slope * (scores - scores.mean()).clip(-belief.reach, belief.reach)
        rate, plan_id = request.base_rate or self._usual_rate(request.brand), new_id("test")
        nothing = np.zeros(len(lines))
        first = nothing + 1 / len(lines)
        if request.in_waves:
            first = thompson_shares(expected, belief.scatter, nothing, nothing + np.inf)
        plan = Plan(
            id=plan_id,
            brand=request.brand,
            name=request.name or subjects[0][:80],
            campaign_id=request.campaign_id or plan_id,
            created_at=now(),
            arms=[
                Arm(subject=subject, source=line.source, expected=round(lift, 4))
                for subject, line, lift in zip(subjects, lines, expected, strict=True)
            ],
            doubt=belief.scatter,
            list_size=request.list_size,
            base_rate=rate,
            sizing=size_test(len(lines), request.list_size, rate, request.lift),
            waves=[first.tolist()],
        )
        save_plan(self._engine, plan)
        return plan

    def record(self, plan: Plan, results: Results) -> Readout:
        if len(results.arms) != len(plan.arms):
            raise InputError(f"give counts for each of the {len(plan.arms)} arms, in order")
        stored = load_campaigns(self._engine, plan.brand, [plan.campaign_id]).variants
        sent_at = results.sent_at or next((v.sent_at for v in stored if v.sent_at), now())
        if not 1990 < sent_at.year < 2200:
            raise InputError("sent_at is not a plausible time")
        sent_at = sent_at.astimezone(UTC).replace(tzinfo=None) if sent_at.tzinfo else sent_at
        variants = [
            Variant(plan.campaign_id, arm.subject, **dict(counts))._replace(
                sent_at=sent_at, source=arm.source, control=arm is plan.arms[0]
            )
            for arm, counts in zip(plan.arms, results.arms, strict=True)
            if counts.recipients
        ]
        if not variants:
            raise InputError("no arm has any recipients")
        save_history(self._engine, plan.brand, [History(variants)])
        return self.read_out(plan.brand, plan.campaign_id)

    def next_wave(self, plan: Plan) -> Plan:
        sent = load_campaigns(self._engine, plan.brand, [plan.campaign_id])
        worth = Worth.of(sent, load_learning(self._engine, plan.brand), np.inf)
        observed, noise = np.zeros(len(plan.arms)), np.full(len(plan.arms), np.inf)
        if worth.amount.sum() > 0:
            subjects = [sent.variants[arm].subject for arm in worth.arms]
            seen = dict(
                zip(subjects, zip(worth.observed(), worth.noise(), strict=True), strict=True)
            )
            observed, noise = np.array([seen.get(a.subject, (0, np.inf)) for a in plan.arms]).T
        expected = np.array([arm.expected for arm in plan.arms])
        with self._engine.begin() as connection:
            take_turns(connection, plan.id)
            plan = find_plan(connection, plan.id)
            shares = thompson_shares(expected, plan.doubt, observed, noise).tolist()
            if shares == plan.waves[-1] or not sent.variants:
                return plan  # Nothing is new, so a repeated request must not renumber the waves.
            if len(plan.waves) >= _MOST_WAVES:
                raise ConflictError(f"a test may have {_MOST_WAVES} waves")
            plan.waves.append(shares)
            save_plan(connection, plan)
        return plan

    def read_out(self, brand: str, campaign_id: str) -> Readout:
        history = self._recent(brand, campaign_id)
        return read_out(history, campaign_id, load_learning(self._engine, brand), self._ratio)

    def field(self, brand: str) -> FieldAnalysis:
        learning = load_learning(self._engine, brand)
        history = load_history(self._engine, brand)
        return analyse_field(matured(history, learning, now()), learning, self._ratio)

    def _recent(self, brand: str, *also: str) -> History:
        ids = [*latest_campaigns(self._engine, brand, _RECENT_CAMPAIGNS), *also]
        return load_campaigns(self._engine, brand, ids)

    def _usual_rate(self, brand: str) -> float:
        rates = [v.clicks / v.recipients for v in self._recent(brand).variants if v.clicks]
        return round(float(np.clip(np.median(rates), 0.0001, 0.9)), 5) if rates else _ASSUMED_RATE

    def _belief(self, brand: str, model: str) -> LiftModel:
        lifts = {
            each["id"]: each.get("lift") for each in versions.list_versions(self._engine, brand)
        }
        return LiftModel(**lift) if (lift := lifts.get(model)) else UNCONFIRMED


def write_plan(plan: Plan, output: TextIO) -> None:
    """For the campaign tool. With its last two columns filled in, it imports as history."""
    header = (
        "campaign_id subject source control in_waves share planned_recipients recipients clicks"
    )
    tested = plan.sizing.per_arm * len(plan.arms)
    rows = (
        (
            plan.campaign_id,
            a.subject,
            a.source,
            a is plan.arms[0],
            plan.is_uneven,
            share,
            "" if plan.is_uneven else round(share * tested),
            "",
            "",
        )
        for a, share in zip(plan.arms, plan.waves[-1], strict=True)
    )
    write_csv(header.split(), rows, output)
