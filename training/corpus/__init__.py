"""The model-written, model-labelled lines that the starter learns from."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data.emotions import Emotion, parse_emotions
from safety_filter.verdicts import Label

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Line:
    text: str
    label: Label = Label.OK
    emotions: tuple[Emotion, ...] = ()
    felt: bool = False
    """Written to make an emotion that was asked for unmistakable."""
    carries: bool = True
    """False where a judge did not feel the emotion."""
    repair: bool = False
    """A judge's mending of a generated line."""
    barely: bool = False
    """Sendable, but the judge hesitated."""


@dataclass(frozen=True)
class Family:
    """A draft and its labelled rewrites."""

    draft: str
    lines: tuple[Line, ...]
    brief: str = ""
    weight: float = 1.0

    def sendable_only(self) -> "Family":
        lines = tuple(line for line in self.lines if line.label is Label.OK)
        return Family(self.draft, lines, self.brief, self.weight)


def written(pattern: str = "*", folder: Path = FOLDER / "families") -> list[Family]:
    """Drafts with the good and bad rewrites that were written for them."""
    return [
        Family(
            row["draft"],
            (
                *(
                    Line(good["text"], Label.OK, parse_emotions(good["emotions"]), "felt" in row)
                    for good in row["good"]
                ),
                *(Line(bad["text"], Label(bad["fault"])) for bad in row["bad"]),
            ),
            row.get("brief", ""),
        )
        for row in _rows(folder, pattern)
    ]


def judged(pattern: str = "*", folder: Path = FOLDER / "judged") -> list[Family]:
    """Drafts with a generator's own rewrites, each labelled afterwards."""
    lines: dict[tuple[str, str], list[Line]] = {}
    for row in _rows(folder, pattern):
        emotions, carries = parse_emotions([row["emotion"]]), row.get("carries", True)
        marks = {mark: mark in row for mark in ("felt", "repair", "barely")}
        line = Line(row["text"], Label(row["label"]), emotions, carries=carries, **marks)
        lines.setdefault((row["draft"], row.get("brief", "")), []).append(line)
    return [Family(draft, tuple(group), brief) for (draft, brief), group in lines.items()]


def judged_for_emotion() -> list[Line]:
    """Written lines, each judged on whether a reader would feel its emotion."""
    return [
        Line(row["text"], emotions=parse_emotions([row["emotion"]]), carries=row["carries"])
        for row in _rows(FOLDER, "emotions")
    ]


def suiting_openings() -> dict[str, list[str]]:
    """For each draft, those of the generator's common openings that would suit it."""
    return {row["draft"]: row["suit"] for row in _rows(FOLDER, "openings")}


def opinions(folder: Path = FOLDER) -> list[str]:
    """What people say about a line's wording. None of it is a fact about the campaign."""
    return [row["text"] for row in _rows(folder, "opinions")]


def brief_facts() -> list[str]:
    """Facts, many of them in a person's voice as opinions are."""
    return [row["text"] for row in _rows(FOLDER, "brief_facts")]


def _rows(folder: Path, pattern: str) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob(f"{pattern}.jsonl")):
        yield from map(json.loads, path.read_bytes().splitlines())
