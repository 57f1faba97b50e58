"""Planning a test, running it and reading it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from data.experiments.field import FieldAnalysis
from data.experiments.plans import Plan
from data.experiments.readout import Readout
from data.records import Name
from data.store.plans import find_plan, list_plans
from service.api.access import App, Caller, Id, MarketersBrand, Page, UnlimitedCaller, allow, own
from service.api.files import csv_file, html_report
from service.experiments import Experiments, PlanRequest, Results, write_plan

router = APIRouter(tags=["tests"])


async def _experiments(app: App) -> Experiments:
    return Experiments(app.settings, app.engine)


def _own_plan(id: Id, key: Caller, app: App) -> Plan:
    return own(key, find_plan(app.engine, id), "test")


Tests = Annotated[Experiments, Depends(_experiments)]
OwnPlan = Annotated[Plan, Depends(_own_plan)]


class Assignment(BaseModel):
    arm: int
    subject: str


@router.post("/tests", status_code=201)
def plan_test(request: PlanRequest, key: Caller, app: App, tests: Tests) -> Plan:
    allow(key, request.brand)
    return tests.plan(request, app.desk.rank)


@router.get("/tests")
def list_tests(brand: MarketersBrand, app: App, page: Page) -> list[Plan]:
    return list_plans(app.engine, brand, page.limit, page.offset)


@router.get("/tests/{id}")
def read_test(plan: OwnPlan) -> Plan:
    return plan


@router.get("/tests/{id}/file", response_class=Response)
def plan_file(plan: OwnPlan) -> Response:
    """The arms and their shares of the latest wave, for the campaign tool."""
    return csv_file(plan.id, lambda output: write_plan(plan, output))


@router.get("/tests/{id}/arm")
def assign(
    id: Id,
    key: UnlimitedCaller,
    app: App,
    recipient: Annotated[str, Query(min_length=1, max_length=500)],
    wave: Annotated[int, Query(ge=1)] = 1,
) -> Assignment:
    """A recipient's line, the same each time. No model runs and no rate limit applies, and the
    recipient is neither stored nor logged."""
    plan = own(key, find_plan(app.engine, id), "test")
    arm = plan.arm_for(recipient, wave)
    return Assignment(arm=arm, subject=plan.arms[arm].subject)


@router.put("/tests/{id}/results")
def record_results(results: Results, plan: OwnPlan, tests: Tests) -> Readout:
    """The totals so far. They join the history, in place of any given before."""
    return tests.record(plan, results)


@router.post("/tests/{id}/waves", status_code=201)
def next_wave(plan: OwnPlan, tests: Tests) -> Plan:
    """Add a wave, with Thompson-sampling shares from the results so far."""
    return tests.next_wave(plan)


@router.get("/results")
def read_results(campaign_id: Name, brand: MarketersBrand, tests: Tests) -> Readout:
    """Of any campaign in the history, planned here or not."""
    return tests.read_out(brand, campaign_id)


@router.get("/field")
def field_analysis(brand: MarketersBrand, tests: Tests) -> FieldAnalysis:
    """Across tests, by who wrote the line."""
    return tests.field(brand)


@router.get("/field/report", response_class=Response)
def field_as_html(brand: MarketersBrand, tests: Tests) -> Response:
    from training.insights.report import field_report  # Matplotlib is slow to import.

    return html_report(field_report(brand, tests.field(brand)))
