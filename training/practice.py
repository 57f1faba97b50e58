"""A generator's own rewrites of new drafts, to be labelled and added to `corpus/judged`.

    python -m training.practice drafts.txt > unlabelled.jsonl

Each line of the file is a draft, with ` ||| ` and a brief after it if it has one.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import typer
from tqdm import tqdm

from data.emotions import Emotion
from data.settings import load_settings
from rewriter.bundle import Bundle
from rewriter.messages import ImproveRequest
from rewriter.pipeline import Pipeline
from rewriter.search import Search
from rewriter.selection import early_odds

_LINES_A_DRAFT = 10
_SHARE_FELT = 0.2


def practise(
    models: Pipeline, request: ImproveRequest, rng: random.Random
) -> Iterator[dict[str, object]]:
    """Lines that pass the cheap checks: only those ever reach the learned ones."""
    if felt := rng.random() < _SHARE_FELT:
        request = request.model_copy(update={"emotions": [rng.choice(list(Emotion))]})
    search = Search(request, models)
    screened = search.screen.passing(next(search.passes.proposals(models.taste)))
    # Those that it likes best: telling good from bad matters most among what it would offer.
    best = sorted(screened, key=early_odds, reverse=True)[:_LINES_A_DRAFT]
    for each in rng.sample(best, len(best)):
        yield {
            "draft": request.subject,
            **({"brief": request.brief} if request.brief else {}),
            **({"felt": True} if felt else {}),
            "emotion": each.proposal.emotions[0].name,
            "text": each.line,
        }


def main(drafts: Path) -> None:
    settings = load_settings()
    models, rng = Pipeline(Bundle.starter(settings), settings), random.Random(settings.seed)
    for row in tqdm(drafts.read_text("utf-8").splitlines(), unit="draft", mininterval=2):
        draft, _, brief = row.partition(" ||| ")
        for line in practise(models, ImproveRequest(subject=draft, brief=brief), rng):
            print(json.dumps(line, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    typer.run(main)
