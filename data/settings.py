"""Configuration, read once from COPYLIFT_* environment variables."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from data.errors import InputError
from data.learning import Schedule

Folder = Annotated[Path, AfterValidator(Path.expanduser)]


def _comma_separated(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given


class Settings(BaseSettings):
    """docs/operating.md describes each setting."""

    model_config = SettingsConfigDict(env_prefix="COPYLIFT_", env_ignore_empty=True, frozen=True)

    home: Folder = platformdirs.user_data_path("copylift")
    cache: Folder = platformdirs.user_cache_path("copylift")
    database_url: SecretStr | None = None
    starter: Folder | None = None
    base_model: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int | None = Field(default=None, ge=1)
    loaded_models: int = Field(default=2, ge=1)
    model_memory_mb: int = Field(default=1400, ge=1)

    train_minutes: float = Field(default=25, gt=0)
    seed: int = Field(default=0, ge=0)
    remainder_ratio: float = Field(default=2.5, gt=1)
    pairs_examined: int = Field(default=3000, ge=1)
    nightly: Schedule = "0 2 * * *"
    mailchimp_url: str = "https://{dc}.api.mailchimp.com/3.0"

    redis_url: SecretStr | None = None
    requests_a_minute: int = Field(default=6000, ge=1)
    waiting_requests: int = Field(default=16, ge=1)
    waiting_drafts: int = Field(default=50_000, ge=1)
    retention_days: float = Field(default=30, gt=0)
    cached_answers: int = Field(default=1000, ge=0)
    webhook_networks: Annotated[
        tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_comma_separated)
    ] = ()

    llm_url: str | None = None
    llm_model: str = ""
    llm_key: SecretStr | None = None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"COPYLIFT_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InputError("; ".join(problems)) from None
