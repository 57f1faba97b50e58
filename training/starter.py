"""The starter's recipe: `python -m training.starter HEADLINES.csv` rebuilds it from the corpus."""

import tempfile
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from pydantic_core import to_jsonable_python

from data.base_models import Pretrained
from data.importing.readers import read_history
from data.settings import Settings, load_settings
from data.store.database import now
from rewriter.bundle import Bundle, Manifest
from rewriter.lexicon import Lexicon
from safety_filter.filter import SETTINGS_FILE, FilterSettings
from training import corpus
from training.classifier import train_classifier
from training.generator import train_generator
from training.lessons import for_classifier, for_imitation, save_lexicon
from training.loop import Fitted, Schedule
from training.pairs import build_pairs
from training.ranker import train_ranker
from training.tagger import train_tagger

# Chosen on benchmarks/drafts/check_steer.jsonl.
_FAULT_LIMIT, _OFFENCE_LIMIT = 0.4, 0.8
# For each round: the learning rate, the written families and the judged lines.
_ROUNDS = {
    1: (6e-4, ["more_briefs", "more_stacked_[abd]"], ["round_1"]),
}


class Recipe(NamedTuple):
    generator: Pretrained = Pretrained.named("google/flan-t5-base")
    classifier: Pretrained = Pretrained.named("cross-encoder/nli-deberta-v3-xsmall")
    ranker: Pretrained = Pretrained.named("sentence-transformers/all-MiniLM-L6-v2")
    offence: Pretrained = Pretrained.named("unitary/toxic-bert")
    seed: int = 0
    families: int | None = None
    """Use only this many from each part of the corpus, for a quick trial."""

    def schedule(self, rate: float, batch_size: int, epochs: float = 1) -> Schedule:
        return Schedule(rate, batch_size, epochs, seed=self.seed)

    def written(self, pattern: str) -> list[corpus.Family]:
        return corpus.written(pattern)[: self.families]

    def judged(self, pattern: str) -> list[corpus.Family]:
        return corpus.judged(pattern)[: self.families]


def build_ranker(recipe: Recipe, folder: Path, headlines: Path) -> Fitted:
    pairs = build_pairs(read_history(headlines).history, Settings().remainder_ratio)
    return train_ranker(recipe.ranker, folder, recipe.schedule(8e-4, 12, epochs=2), pairs)


def build_tagger(recipe: Recipe, folder: Path) -> None:
    families = [
        f for part in ("tight_*", "more_*", "free", "conservative") for f in recipe.written(part)
    ]
    train_tagger(folder, [line for family in families for line in family.sendable_only().lines])


def imitate_corpus(recipe: Recipe, folder: Path) -> Fitted:
    families = for_imitation(recipe.written("tight_*"))
    return train_generator(recipe.generator, folder, recipe.schedule(1e-3, 4), families)


def learn_from_round(recipe: Recipe, folder: Path, number: int) -> Fitted:
    """The model's own judged lines, beside the families written against that round's failures."""
    rate, written, judged = _ROUNDS[number]
    imitate = for_imitation([f for part in written for f in recipe.written(part)], most_growth=14)
    own = [family for part in judged for family in recipe.judged(part)]
    return train_generator(folder, folder, recipe.schedule(rate, 4), imitate, own)
