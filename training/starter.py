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
from training import corpus
from training.adapters import going_halfway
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
_FAULT_LIMIT, _OFFENCE_LIMIT = 0.15, 0.9
_OPINION_EXAMPLES = 1500
# For each round: the learning rate, the written families and the judged lines. Going on to
# round_5 with more_long, on long drafts alone, made the suggestions worse.
_ROUNDS = {
    1: (6e-4, ["more_briefs", "more_stacked_[abd]"], ["round_1"]),
    2: (5e-4, ["more_stacked_c"], ["round_1", "round_2"]),
    3: (6e-4, ["felt_*"], ["round_3"]),
    4: (4e-4, [], ["round_4"]),
}
_CLASSIFIER_ROUNDS: dict[int, tuple[float, str, list[str]]] = {
    1: (7e-4, "round_[345]", []),
    2: (6e-4, "round_6", ["faults_claims"]),
}


class Recipe(NamedTuple):
    generator: Pretrained = Pretrained.named("google/flan-t5-base")
    classifier: Pretrained = Pretrained.named("cross-encoder/nli-deberta-v3-xsmall")
    ranker: Pretrained = Pretrained.named("sentence-transformers/all-MiniLM-L6-v2")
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
    return train_ranker(recipe.ranker, folder, recipe.schedule(8e-4, 12, epochs=2), pairs)


def build_tagger(recipe: Recipe, folder: Path) -> None:
    families = recipe.written("felt_*") + recipe.judged("round_*")
    plain = [line for family in families for line in family.lines if line.felt]
    families = recipe.written("tight_*") + recipe.written("free")
    faint = [line for family in families for line in family.sendable_only().lines]
    train_tagger(folder, plain + corpus.judged_for_emotion(), faint)


def build_critic(recipe: Recipe, folder: Path) -> None:
    # The first two rounds were judged more leniently.
    rounds = [family for number in range(3, 11) for family in recipe.judged(f"round_{number}")]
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
    examples = for_classifier(recipe.written("free") + recipe.judged("prototype"), recipe.seed)
    return train_classifier(recipe.classifier, folder, recipe.schedule(8e-4, 24), examples)


def teach_subtle_faults(recipe: Recipe, folder: Path) -> Fitted:
    """Harder written faults, and those that this generator really makes."""
    faults = recipe.written("faults_offence") + recipe.written("faults_subtle")
    examples = for_classifier(faults + recipe.judged("round_[12]"), recipe.seed)
    plain = recipe.written("tight_*") + recipe.written("more_briefs")
    examples += for_classifier(plain, recipe.seed, good_lines=1)
    return train_classifier(folder, folder, recipe.schedule(7e-4, 24), examples)


def teach_brief_claims(recipe: Recipe, folder: Path) -> Fitted:
    """Claims that a brief supports, with as much again of everything else replayed."""
    examples = for_classifier(recipe.written("faults_briefs"), recipe.seed)
    others = recipe.written("faults_[os]*") + recipe.written("free") + recipe.judged("round_3")
    examples += random.Random(recipe.seed).sample(
        for_classifier(others, recipe.seed), len(examples)
    )
    return train_classifier(folder, folder, recipe.schedule(3e-4, 24), examples)


def teach_own_lines(recipe: Recipe, folder: Path, number: int) -> Fitted:
    """The generator's judged lines, with a sixth as much of the written faults replayed."""
    rate, judged, written = _CLASSIFIER_ROUNDS[number]
    examples = for_classifier(recipe.judged(judged), recipe.seed)
    others = for_classifier(recipe.written("faults_[bos]*") + recipe.written("free"), recipe.seed)
    examples += random.Random(recipe.seed).sample(others, min(len(others), len(examples) // 6))
    examples += for_classifier([f for part in written for f in recipe.written(part)], recipe.seed)
    return train_classifier(folder, folder, recipe.schedule(rate, 24), examples)


def teach_free_wording(recipe: Recipe, folder: Path) -> Fitted:
    """After so many of the generator's timid lines, it distrusts a bold one that is true."""
    replayed = recipe.judged("round_6")[::6] + recipe.written("faults_[bc]*")[::4]
    examples = for_classifier(recipe.written("faults_free") + replayed, recipe.seed)
    return train_classifier(folder, folder, recipe.schedule(5e-4, 24), examples)


def teach_graded_lines(recipe: Recipe, folder: Path, number: int) -> Fitted:
    """The freely worded lines of the later rounds, with a fifth as much else replayed."""
    examples = for_classifier(recipe.judged(f"round_{number}"), recipe.seed)
    others = for_classifier(recipe.written("faults_*") + recipe.written("free"), recipe.seed)
    examples += random.Random(number).sample(others, min(len(others), len(examples) // 5))
    return train_classifier(folder, folder, recipe.schedule(7e-4, 24), examples)


def teach_lively_lines(recipe: Recipe, folder: Path) -> Fitted:
    """A marketer checks bolder lines than the graded ones, of which as many are replayed."""
    rng = random.Random(recipe.seed)
    written = recipe.written("lively") + recipe.written("faults_*")[::5]
    examples = for_classifier(written, recipe.seed)
    graded = for_classifier(recipe.judged("round_[789]"), recipe.seed)
    examples += rng.sample(graded, min(len(graded), len(examples)))
    return train_classifier(folder, folder, recipe.schedule(5e-4, 24), examples)


def teach_last_round(recipe: Recipe, folder: Path) -> Fitted:
    """With enough written faults that it stays alert to them."""
    written = recipe.written("lively")[::2] + recipe.written("faults_*")[1::7]
    examples = for_classifier(recipe.judged("round_10") + written, recipe.seed)
    return train_classifier(folder, folder, recipe.schedule(4e-4, 24), examples)


def revise(recipe: Recipe, folder: Path) -> Fitted:
    """A second pass over the latest lessons, all mixed. Taken whole, it leaves it overconfident."""
    families = recipe.judged("round_[89]") + recipe.judged("round_10")
    families += recipe.written("lively") + recipe.written("faults_*")[::2]
    examples = for_classifier(families, recipe.seed)
    with going_halfway(folder):
        return train_classifier(folder, folder, recipe.schedule(6e-4, 32), examples)


def teach_indifference(recipe: Recipe, folder: Path, *, only_known: bool = True) -> Fitted:
    families = recipe.written("faults_*") + recipe.judged("round_[456]")[::4]
    pool = for_classifier(families, recipe.seed, good_lines=2)
    examples = random.Random(recipe.seed).sample(pool, min(len(pool), _OPINION_EXAMPLES))
    known = examples
    if only_known:
        write_limits(recipe, folder)
        known = already_known(SafetyFilter.load(folder, Runtime.of(load_settings())), examples)
    # The others stay, with no opinion: taught only what it knows, it grew overconfident.
    plain = [each for each in examples if each not in known]
    examples = with_random_opinions(known, corpus.opinions(), recipe.seed) + plain
    return train_classifier(folder, folder, recipe.schedule(2e-4, 24), examples)


def write_limits(recipe: Recipe, folder: Path) -> None:
    limits = FilterSettings(
        offence_model=recipe.offence, offence_limit=_OFFENCE_LIMIT, fault_limit=_FAULT_LIMIT
    )
    (folder / SETTINGS_FILE).write_text(limits.model_dump_json(indent=1))


def build_starter(recipe: Recipe, bundle: Bundle, headlines: Path) -> None:
    metrics = {
        "ranker": build_ranker(recipe, bundle.ranker, headlines),
        "classifier": [
            *(
                step(recipe, bundle.classifier)
                for step in (teach_faults, teach_subtle_faults, teach_brief_claims)
            ),
            *(teach_own_lines(recipe, bundle.classifier, number) for number in _CLASSIFIER_ROUNDS),
            teach_free_wording(recipe, bundle.classifier),
            teach_indifference(recipe, bundle.classifier),
            *(teach_graded_lines(recipe, bundle.classifier, number) for number in (7, 8, 9)),
            teach_lively_lines(recipe, bundle.classifier),
            teach_last_round(recipe, bundle.classifier),
            revise(recipe, bundle.classifier),
        ],
        "generator": [
            imitate_corpus(recipe, bundle.generator),
            *(learn_from_round(recipe, bundle.generator, number) for number in _ROUNDS),
            recall_briefs(recipe, bundle.generator, recipe.judged("round_4")[:60]),
            recall_briefs(recipe, bundle.generator, recipe.judged("round_6")),
            write_naturally(recipe, bundle.generator),
            *(learn_from_graded(recipe, bundle.generator, number) for number in (7, 8, 9, 10)),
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
