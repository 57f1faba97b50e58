"""Does training on a brand's tests make the suggestions better? The audiences are simulated.

    python -m benchmarks.learning WORK_FOLDER chatty:500 formal:500 random1:500 chatty:100

Each is AUDIENCE:CAMPAIGNS. The folder keeps the models, and every system's lines for a judge.
"""

import json
import random
import shutil
import time
from math import log
from pathlib import Path

import numpy as np
import typer

from data.estimates import ratio
from data.settings import Settings
from data.store.database import open_database
from data.store.history import save_history
from data.store.versions import served_version
from rewriter.bundle import Bundle
from rewriter.pipeline import Pipeline
from rewriter.registry import fetch
from training import corpus, run
from training.audience import Audience
from training.insights.named import FEATURES
from training.trial import Trial

CHATTY = {"question": 0.3, "you": 0.2, "exclamation": -0.3, "we": -0.2}
AUDIENCES = {
    "chatty": Audience(CHATTY),
    "formal": Audience({name: -weight for name, weight in CHATTY.items()}),
    "indifferent": Audience(),
    # A question gains 15% in clicks and quadruples unsubscribes.
    "baited": Audience({"question": log(1.15)}, {"question": log(4)}),
}
DRAFTS = Path(__file__).with_name("drafts").joinpath("steer.txt").read_text("utf-8").splitlines()


def audience_named(name: str) -> Audience:
    """`randomN` likes three features and dislikes three, drawn with the seed N."""
    if name in AUDIENCES:
        return AUDIENCES[name]
    drawn = random.Random(int(name.removeprefix("random"))).sample(sorted(FEATURES), 6)
    return Audience(dict(zip(drawn, [0.25] * 3 + [-0.25] * 3, strict=True)))


def campaigns(count: int) -> list[list[str]]:
    """Seven arms each: a draft from the corpus and six of its rewrites."""
    families = [f for part in ("free", "felt_*", "tight_*") for f in corpus.written(part)]
    return [[f.draft, *(line.text for line in f.lines[:6])] for f in families[:count]]


def untuned(drafts: list[str], settings: Settings) -> dict[str, list[str]]:
    """The base model, simply asked. Nothing filters its lines, so many are no rewrite at all."""
    import transformers

    from data.base_models import Pretrained

    folder = Pretrained.under(Bundle.starter(settings).generator).folder()
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    asked = [f"Rewrite this email subject line to get more clicks: {draft}" for draft in drafts]
    output = model.generate(
        **tokenizer(asked, padding=True, return_tensors="pt"), max_new_tokens=32
    )
    lines = tokenizer.batch_decode(output, skip_special_tokens=True)
    return {draft: [line] for draft, line in zip(drafts, lines, strict=True)}


def true_lift(audience: Audience, found: dict[str, list[str]], most: int | None):
    """Over each draft's first `most` suggestions. A draft with none is sent as it is."""
    lifts = [
        np.mean([audience.appeal(line) for line in lines[:most] or [draft]])
        / audience.appeal(draft)
        for draft, lines in found.items()
    ]
    return ratio(np.arange(len(lifts)), np.array(lifts) - 1)


def main(folder: Path, cases: list[str], drafts: int = 50, ranker_alone: bool = True) -> None:
    settings, unseen = Settings(home=folder), DRAFTS[:drafts]
    engine, starter = open_database(settings), Bundle.starter(settings)

    def written(name, write):
        file = folder / f"{name}.json"
        if not file.exists():
            file.write_text(json.dumps(write(), ensure_ascii=False, indent=1), "utf-8")
        return json.loads(file.read_bytes())

    def by(bundle):
        return lambda: Trial.of(Pipeline(bundle, settings), unseen).suggestions

    for case in cases:
        name, _, count = case.partition(":")
        audience, brand = audience_named(name), f"{name}-{count}"
        systems = {
            "untuned base": written("untuned", lambda: untuned(unseen, settings)),
            "starter": written("starter", by(starter)),
        }
        if not served_version(engine, brand):
            save_history(engine, brand, [audience.history(campaigns(int(count)))])
            started = time.monotonic()
            outcome = run.train(settings, engine, brand).outcome
            print(f"{case} trained in {(time.monotonic() - started) / 60:.1f} min. {outcome}")
        if version := served_version(engine, brand):
            trained = fetch(settings, engine, version)
            if ranker_alone:
                mixed = Bundle(
                    shutil.copytree(trained.folder, folder / "mixed", dirs_exist_ok=True)
                )
                shutil.copytree(starter.generator, mixed.generator, dirs_exist_ok=True)
                systems["starter, brand's ranker"] = written(f"{brand}-ranker", by(mixed))
            systems["retrained"] = written(brand, by(trained))
        print(case, {name: round(weight, 2) for name, weight in audience.tastes.items()})
        for system, found in systems.items():
            lift, first = (true_lift(audience, found, most) for most in (None, 1))
            lines = [line for each in found.values() for line in each]
            questions = np.mean([FEATURES["question"](line) for line in lines])
            print(
                f"  {system:24} true lift {lift}, of the first {first}; "
                f"{len(lines)} lines, {questions:.0%} questions",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
