"""A model version: one folder with all the adapters and how they were made."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from data.errors import UnavailableError
from data.settings import Settings
from rewriter.lift import LiftModel

FORMAT = 1
REPORT, CRITIC = "report.html", "critic"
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
    lift: LiftModel | None = None
    feedback_hash: str | None = None
    """Of the feedback that the brand's own classifier learned from."""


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
    def critic(self) -> Path:
        """No brand's training changes it, so a version stored without one has the shipped one."""
        own = self.folder / CRITIC
        return own if own.is_dir() else _STARTER / CRITIC

    @property
    def tagger(self) -> Path:
        return self.folder / "tagger"

    @property
    def taught_lines(self) -> Path:
        return self.folder / "taught_lines.safetensors"

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    def files(self) -> Iterator[tuple[str, bytes]]:
        for file in filter(Path.is_file, sorted(self.folder.rglob("*"))):
            yield file.relative_to(self.folder).as_posix(), file.read_bytes()

    def write_files(self, files: Iterable[tuple[str, bytes]]) -> None:
        for name, content in files:
            file = self.folder / name
            if not file.resolve().is_relative_to(self.folder.resolve()):
                raise UnavailableError(f"the model {self.folder.name} is damaged")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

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
