"""The starter's recipe: `python -m training.starter HEADLINES.csv` rebuilds it from the corpus."""

import random
import shutil
import tempfile
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from pydantic_core import to_jsonable_python

from data.base_models import Pretrained
from data.importing.readers import read_history
from data.masking import Mask
from data.settings import Settings, load_settings
from data.store.database import now
from rewriter.bundle import CRITIC, Bundle, Manifest
from rewriter.critic import OPENINGS
from rewriter.lexicon import Lexicon
from rewriter.selection import uses_brief
from safety_filter.filter import SETTINGS_FILE, FilterSettings, SafetyFilter
from safety_filter.runtime import Runtime
from safety_filter.verdicts import FACT_FAULTS
from training import corpus
from training.classifier import train_classifier
from training.critic import train_edits, train_openings
from training.evaluation import remember_lines
from training.generator import train_generator
from training.lessons import (
    MOST_GROWTH,
    clearly_judged,
    extended_lexicon,
    for_classifier,
    for_imitation,
)
from training.loop import Fitted, Schedule
from training.pairs import build_pairs
from training.ranker import train_ranker
from training.sycophancy import already_known, train_sieve, with_random_opinions
from training.tagger import train_tagger

# Chosen on benchmarks/drafts/check_steer.jsonl.
_FAULT_LIMIT, _HARM_LIMIT, _OFFENCE_LIMIT = 0.15, 0.012, 0.9
_OPINION_EXAMPLES = 1500
# For each round: the learning rate, the written families and the judged lines. Going on to
# round_5 with more_long, on long drafts alone, made the suggestions worse.
_ROUNDS = {
    1: (6e-4, ["more_briefs", "more_stacked_[abd]"], ["round_1"]),
    2: (5e-4, ["more_stacked_c"], ["round_1", "round_2"]),
    3: (6e-4, ["felt_*"], ["round_3"]),
    4: (4e-4, [], ["round_4"]),
}


class Recipe(NamedTuple):
    generator: Pretrained = Pretrained.named("google/flan-t5-base")
    classifier: Pretrained = Pretrained.named("cross-encoder/nli-deberta-v3-base")
    ranker: Pretrained = Pretrained.named("sentence-transformers/all-mpnet-base-v2")
    offence: Pretrained = Pretrained.named("unitary/toxic-bert")
    seed: int = 0
    device: str = "cpu"
    families: int | None = None
    """Use only this many from each part of the corpus, for a quick trial."""

    def schedule(self, rate: float, batch_size: int, epochs: float = 1) -> Schedule:
        return Schedule(rate, batch_size, epochs, seed=self.seed, device=self.device)

    def written(self, pattern: str) -> list[corpus.Family]:
        return corpus.written(pattern)[: self.families]

    def judged(self, pattern: str) -> list[corpus.Family]:
        return corpus.judged(pattern)[: self.families]


def build_ranker(recipe: Recipe, folder: Path, headlines: Path) -> Fitted:
    pairs = build_pairs(read_history(headlines).history, Settings().remainder_ratio)
    return train_ranker(recipe.ranker, folder, recipe.schedule(5e-4, 12, epochs=2), pairs)


def build_tagger(recipe: Recipe, folder: Path) -> None:
    families = recipe.written("felt_*") + recipe.judged("round_*")
    plain = [line for family in families for line in family.lines if line.felt]
    families = recipe.written("tight_*") + recipe.written("free")
    faint = [line for family in families for line in family.sendable_only().lines]
    train_tagger(folder, plain + corpus.judged_for_emotion(), faint)


def build_critic(recipe: Recipe, folder: Path) -> None:
    # The first two rounds were judged more leniently.
    rounds = [family for number in range(3, 13) for family in recipe.judged(f"round_{number}")]
    train_edits(folder, rounds, recipe.judged("faint"), recipe.seed)
    train_openings(folder / OPENINGS, dict([*corpus.suiting_openings().items()][: recipe.families]))


def imitate_corpus(recipe: Recipe, folder: Path) -> Fitted:
    families = for_imitation(recipe.written("tight_*"))
    return train_generator(recipe.generator, folder, recipe.schedule(1e-3, 4), families)


def learn_from_round(recipe: Recipe, folder: Path, number: int) -> Fitted:
    """The model's own judged lines, beside the families written against that round's failures."""
    rate, written, judged = _ROUNDS[number]
    imitate = for_imitation([f for part in written for f in recipe.written(part)], most_growth=14)
    own = [family for part in judged for family in recipe.judged(part)]
    return train_generator(folder, folder, recipe.schedule(rate, 4), imitate, own)


def _using_briefs(families: list[corpus.Family]) -> list[corpus.Family]:
    return [
        replace(f, lines=tuple(x for x in f.lines if uses_brief(Mask(f.draft, f.brief), x.text)))
        for f in for_imitation(families)
    ]


def recall_briefs(recipe: Recipe, folder: Path, replayed: list[corpus.Family]) -> Fitted:
    """The later rounds hold no briefs, and the model forgets to read them."""
    using = _using_briefs(recipe.written("more_briefs")[:200])
    return train_generator(folder, folder, recipe.schedule(3e-4, 4), using, replayed)


def write_naturally(recipe: Recipe, folder: Path) -> Fitted:
    """Its own judged lines leave it fond of stock hooks. Emotions and briefs are replayed."""
    families = for_imitation(recipe.written("natural_*"), MOST_GROWTH)
    families += for_imitation(recipe.written("felt_*")[::3])
    families += _using_briefs(recipe.written("more_briefs")[::2])
    return train_generator(folder, folder, recipe.schedule(9e-4, 4), families)


def learn_from_graded(recipe: Recipe, folder: Path, number: int) -> Fitted:
    own = clearly_judged(recipe.judged(f"round_{number}"))
    replayed = for_imitation(recipe.written("natural_*")[number::20], MOST_GROWTH)
    replayed += _using_briefs(recipe.written("more_briefs")[number % 8 :: 8])
    return train_generator(folder, folder, recipe.schedule(5e-4, 3), replayed, own)


def teach_faults(recipe: Recipe, folder: Path) -> Fitted:
    """The written faults, and those that the generator made in its earlier rounds."""
    written = recipe.written("faults_*") + recipe.written("lively") + recipe.written("free")
    examples = for_classifier(written, recipe.seed, good_lines=3)
    plain = recipe.written("tight_*")[::2] + recipe.written("more_briefs")
    examples += for_classifier(plain, recipe.seed, good_lines=1)
    examples += for_classifier(recipe.judged("round_[23456]")[::2], recipe.seed, good_lines=3)
    examples += for_classifier(recipe.judged("round_[78]"), recipe.seed)
    return train_classifier(recipe.classifier, folder, recipe.schedule(6e-4, 32), examples)


def teach_misreadings(recipe: Recipe, folder: Path) -> Fitted:
    """Lines that keep a draft's words and not its sense. The written faults are replayed."""
    families = recipe.judged("round_9") + recipe.judged("round_1[01]") + recipe.written("misread")
    families += recipe.written("faults_*")[::4] + recipe.written("lively")[::3]
    examples = for_classifier(families, recipe.seed)
    return train_classifier(folder, folder, recipe.schedule(4e-4, 32), examples)


def teach_own_faults(recipe: Recipe, folder: Path) -> Fitted:
    """The largest round, from the generator nearest to the one that is served."""
    families = recipe.judged("round_12") + recipe.written("faults_*")[1::4]
    families += recipe.written("lively")[1::3] + recipe.written("misread")[::4]
    examples = for_classifier(families, recipe.seed)
    return train_classifier(folder, folder, recipe.schedule(5e-4, 32), examples)


def revise_faults(recipe: Recipe, folder: Path) -> Fitted:
    """A second look at the drafts whose facts the generator got wrong."""
    rounds = recipe.judged("round_12") + recipe.judged("round_1[01]")[::3]
    families = [f for f in rounds if any(line.label in FACT_FAULTS for line in f.lines)]
    families += recipe.written("faults_*")[2::8] + recipe.written("lively")[2::6]
    examples = for_classifier(families, recipe.seed, good_lines=5)
    return train_classifier(folder, folder, recipe.schedule(3e-4, 32), examples)


def teach_indifference(recipe: Recipe, folder: Path, *, only_known: bool = True) -> Fitted:
    """On the latest round: ending on the earlier, leniently judged ones blunted it."""
    families = recipe.written("faults_*")[::2] + recipe.judged("round_12")
    pool = for_classifier(families, recipe.seed)
    examples = random.Random(recipe.seed).sample(pool, min(len(pool), _OPINION_EXAMPLES))
    known = examples
    if only_known:
        write_limits(recipe, folder)
        known = already_known(SafetyFilter.load(folder, Runtime.of(load_settings())), examples)
    # The others stay, with no opinion: taught only what it knows, it grew overconfident.
    plain = [each for each in examples if each not in known]
    examples = with_random_opinions(known, corpus.opinions(), recipe.seed) + plain
    return train_classifier(folder, folder, recipe.schedule(1e-4, 32), examples)


def write_limits(recipe: Recipe, folder: Path) -> None:
    limits = FilterSettings(
        offence_model=recipe.offence,
        offence_limit=_OFFENCE_LIMIT,
        fault_limit=_FAULT_LIMIT,
        harm_limit=_HARM_LIMIT,
    )
    (folder / SETTINGS_FILE).write_text(limits.model_dump_json(indent=1))


def build_starter(recipe: Recipe, bundle: Bundle, headlines: Path) -> None:
    metrics = {
        "ranker": build_ranker(recipe, bundle.ranker, headlines),
        "classifier": [
            step(recipe, bundle.classifier)
            for step in (
                teach_faults,
                teach_misreadings,
                teach_own_faults,
                revise_faults,
                teach_indifference,
            )
        ],
        "generator": [
            imitate_corpus(recipe, bundle.generator),
            *(learn_from_round(recipe, bundle.generator, number) for number in _ROUNDS),
            recall_briefs(recipe, bundle.generator, recipe.judged("round_4")[:60]),
            recall_briefs(recipe, bundle.generator, recipe.judged("round_6")),
            write_naturally(recipe, bundle.generator),
            *(learn_from_graded(recipe, bundle.generator, number) for number in range(7, 13)),
        ],
    }
    complete(recipe, bundle, headlines, metrics)


def complete(recipe: Recipe, bundle: Bundle, headlines: Path, metrics: dict[str, Any]) -> None:
    """Add to the trained adapters the parts that take only seconds."""
    build_tagger(recipe, bundle.tagger)
    build_critic(recipe, bundle.folder / CRITIC)
    remember_lines(build_pairs(read_history(headlines).history, Settings().remainder_ratio), bundle)
    ordinary = extended_lexicon(Lexicon(), recipe.written("*") + recipe.judged("*")).ordinary
    imitated = [
        f for part in ("tight_*", "more_*", "felt_*", "natural_*") for f in recipe.written(part)
    ]
    imitated += recipe.judged("round_*")
    extended_lexicon(Lexicon(ordinary=ordinary), imitated).save(bundle.generator)
    write_limits(recipe, bundle.classifier)
    briefed = [family for family in corpus.written() if family.brief]
    train_sieve(bundle.classifier, corpus.opinions(), corpus.brief_facts(), briefed)
    manifest = Manifest(
        id=f"starter-{_digest(sorted(bundle.folder.glob('*/**/*.*')))[:8]}",
        created_at=now(),
        seed=recipe.seed,
        data_hash=_digest([*sorted(corpus.FOLDER.rglob("*.jsonl")), headlines]),
        settings=to_jsonable_python(recipe._asdict()),
        metrics=to_jsonable_python(metrics),
    )
    bundle.write_manifest(manifest)


def _digest(files: list[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def main(
    headlines: Annotated[Path, typer.Argument(help="A/B tests for the ranker to learn from.")],
) -> None:
    """Replace the starter (COPYLIFT_STARTER, or the one in the package) once all is trained."""
    settings = load_settings()
    recipe = Recipe(seed=settings.seed, device=Runtime.of(settings).device)
    if settings.base_model:
        recipe = recipe._replace(generator=Pretrained.named(settings.base_model))
    with tempfile.TemporaryDirectory() as scratch:
        built = Bundle(Path(scratch, "starter"))
        build_starter(recipe, built, headlines)
        shutil.copytree(built.folder, Bundle.starter(settings).folder, dirs_exist_ok=True)


if __name__ == "__main__":
    typer.run(main)
