"""The rules saved for a brand."""

from sqlalchemy import Engine, select

from data.rules import Rules
from data.store.database import upsert
from data.store.schema import brand_rules


def save_rules(engine: Engine, brand: str, rules: Rules) -> None:
    row = {"brand": brand, "rules": rules.model_dump(mode="json", include=set(Rules.model_fields))}
    with engine.begin() as connection:
        upsert(connection, brand_rules, [row])


def load_rules(engine: Engine, brand: str) -> Rules:
    with engine.connect() as connection:
        saved = connection.scalar(select(brand_rules.c.rules).where(brand_rules.c.brand == brand))
    return Rules.model_validate(saved or {})
