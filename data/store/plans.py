"""Test plans."""

from sqlalchemy import Connection, Engine, select

from data.errors import NotFoundError
from data.experiments.plans import Plan
from data.records import History, Variant
from data.store.database import Store, transaction, upsert
from data.store.schema import plans


def save_plan(store: Store, plan: Plan) -> None:
    row = {"id": plan.id, "brand": plan.brand, "created_at": plan.created_at}
    with transaction(store) as connection:
        upsert(connection, plans, [row | {"plan": plan.model_dump(mode="json")}])


def find_plan(store: Store, plan_id: str) -> Plan:
    with transaction(store) as connection:
        if saved := connection.scalar(select(plans.c.plan).filter_by(id=plan_id)):
            return Plan.model_validate(saved)
    raise NotFoundError("there is no such test")


def list_plans(engine: Engine, brand: str, limit: int, offset: int = 0) -> list[Plan]:
    query = select(plans.c.plan).filter_by(brand=brand).order_by(plans.c.created_at.desc())
    with engine.connect() as connection:
        return list(map(Plan.model_validate, connection.scalars(query.limit(limit).offset(offset))))


def with_plans(connection: Connection, brand: str, history: History) -> History:
    """Results that came from a campaign tool know nothing of who wrote a line, or of waves."""
    saved = connection.scalars(select(plans.c.plan).filter_by(brand=brand))
    planned = {plan.campaign_id: plan for plan in map(Plan.model_validate, saved)}

    def labelled(variant: Variant) -> Variant:
        if (plan := planned.get(variant.campaign_id)) is None:
            return variant
        for arm in plan.arms:
            if arm.subject == variant.subject and not variant.source:
                variant = variant._replace(source=arm.source, control=arm is plan.arms[0])
        return variant._replace(in_waves=True) if plan.is_uneven else variant

    return History(list(map(labelled, history.variants)), history.outcomes)
