"""A brand's approvals, edits and rejections of suggested lines."""

from enum import StrEnum, auto
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator
from sqlalchemy import Engine, insert, select

from data.errors import InputError
from data.store import schema
from data.store.database import now
from data.text import Brief, Subject


class Action(StrEnum):
    APPROVE = auto()
    EDIT = auto()
    REJECT = auto()


class Feedback(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    draft: Subject
    subject: Subject
    action: Action
    edited: Subject | None = None
    brief: Brief = ""

    @model_validator(mode="after")
    def _edit_comes_with_its_text(self) -> Self:
        if (self.action is Action.EDIT) != (self.edited is not None):
            raise InputError("give 'edited' with the action 'edit', and with no other")
        return self


def save_feedback(engine: Engine, brand: str, feedback: Feedback) -> int:
    row = feedback.model_dump(include=set(Feedback.model_fields))
    statement = insert(schema.feedback).values(brand=brand, created_at=now(), **row)
    with engine.begin() as connection:
        return int(connection.execute(statement.returning(schema.feedback.c.id)).scalar_one())


def load_feedback(engine: Engine, brand: str) -> list[Feedback]:
    """Oldest first."""
    table = schema.feedback
    query = select(*(table.c[name] for name in Feedback.model_fields))
    with engine.connect() as connection:
        rows = connection.execute(query.where(table.c.brand == brand).order_by(table.c.id))
        return [Feedback(**row) for row in rows.mappings()]
