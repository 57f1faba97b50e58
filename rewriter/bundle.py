"""A model version: one folder with all the adapters and how they were made."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from data.errors import UnavailableError
from data.settings import Settings

FORMAT = 1
_MANIFEST = "manifest.json"
_STARTER = Path(__file__).with_name("starter")


class Manifest(BaseModel):
    format: int = FORMAT
    id: str
    created_at: datetime
    parent: str | None = None
    seed: int
    data_hash: str
    settings: dict[str, Any]
    metrics: dict[str, Any]
    validated: bool = False
    """Whether the brand's own held-out tests confirm the ranker."""


@dataclass(frozen=True)
class Bundle:
    folder: Path

    @classmethod
    def starter(cls, settings: Settings) -> Self:
        return cls(settings.starter or _STARTER)

    @classmethod
    def of_version(cls, settings: Settings, version: str | None) -> Self:
        return cls(settings.home / "models" / version) if version else cls.starter(settings)

    @property
    def generator(self) -> Path:
        return self.folder / "generator"

    @property
    def classifier(self) -> Path:
        return self.folder / "classifier"

    @property
    def house_classifier(self) -> Path:
        """Present only where a brand has given feedback."""
        return self.folder / "house_classifier"

    @property
    def ranker(self) -> Path:
        return self.folder / "ranker"

    @property
    def tagger(self) -> Path:
        return self.folder / "tagger"

    def read_manifest(self) -> Manifest:
        try:
            manifest = Manifest.model_validate_json((self.folder / _MANIFEST).read_bytes())
        except (OSError, ValidationError) as error:
            raise UnavailableError(
                f"the model {self.folder.name} is missing or damaged; promote another"
            ) from error
        if manifest.format > FORMAT:
            raise UnavailableError(f"the model {manifest.id} is from a newer copylift")
        return manifest

    def write_manifest(self, manifest: Manifest) -> None:
        text = manifest.model_dump_json(indent=1)
        (self.folder / _MANIFEST).write_text(f"{text}\n", encoding="utf-8")
