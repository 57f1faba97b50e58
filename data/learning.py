"""What a brand wants of its subject lines, and when it retrains."""

from datetime import UTC, datetime
from enum import StrEnum, auto
from typing import Annotated
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from data.errors import InputError

OFF = "off"


class Goal(StrEnum):
    """In the order in which they are tried when a brand has chosen none."""

    CLICKS = auto()
    CONVERSIONS = auto()
    REVENUE = auto()
    OPENS = auto()


def next_time(schedule: str, zone: str, after: datetime) -> datetime:
    local = after.replace(tzinfo=UTC).astimezone(ZoneInfo(zone))
    return next(CronSim(schedule, local)).astimezone(UTC).replace(tzinfo=None)


def _check_schedule(schedule: str) -> str:
    schedule = " ".join(schedule.lower().split())
    try:
        if schedule != OFF:
            if len(schedule) > 200 or schedule.count(" ") != 4 or not schedule.isascii():
                raise CronSimError
            next_time(schedule, "UTC", datetime(2000, 1, 1))
    except (CronSimError, StopIteration, ValueError):
        raise InputError("a schedule is 'off' or five cron fields, such as '0 2 * * *'") from None
    return schedule


def _check_zone(zone: str) -> str:
    try:
        ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise InputError("a time zone is a name such as Europe/Paris") from None
    return zone


Schedule = Annotated[str, AfterValidator(_check_schedule)]


class Learning(BaseModel):
    """docs/hindsight.md has the reasons for the defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    goal: Goal | None = Field(default=None, description="By default the first that was recorded.")
    unsubscribe_cost: float = Field(default=10, ge=0, le=1000, description="In clicks.")
    complaint_cost: float = Field(default=30, ge=0, le=1000, description="In clicks.")
    maturity_hours: float = Field(
        default=48, ge=0, le=24 * 90, description="Younger tests teach nothing yet."
    )
    schedule: Schedule | None = Field(
        default=None, description="Five cron fields, or `off`. By default COPYLIFT_NIGHTLY."
    )
    time_zone: Annotated[str, Field(max_length=64), AfterValidator(_check_zone)] = "UTC"
