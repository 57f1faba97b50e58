"""Configuration, read once from COPYLIFT_* environment variables."""

from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from data.errors import InputError

Folder = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseSettings):
    """docs/operating.md describes each setting."""

    model_config = SettingsConfigDict(env_prefix="COPYLIFT_", env_ignore_empty=True, frozen=True)

    home: Folder = platformdirs.user_data_path("copylift")
    cache: Folder = platformdirs.user_cache_path("copylift")
    database_url: SecretStr | None = None
    starter: Folder | None = None
    base_model: str | None = None
    loaded_models: int = Field(default=2, ge=1)
    train_minutes: float = Field(default=25, gt=0)
    seed: int = Field(default=0, ge=0)
    remainder_ratio: float = Field(default=2.5, gt=1)
    pairs_examined: int = Field(default=3000, ge=1)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"COPYLIFT_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InputError("; ".join(problems)) from None
