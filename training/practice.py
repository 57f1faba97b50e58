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

from data.settings import load_settings
from rewriter.bundle import Bundle
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.search import Search
from rewriter.selection import early_odds

_LINES_A_DRAFT = 6
_SHARE_FELT = 0.3


def practise(
    models: Models, request: ImproveRequest, rng: random.Random
) -> Iterator[dict[str, object]]:
    """Lines that pass the cheap checks: only those ever reach the learned ones."""
    search = Search(request, models)
    fitting = search.passes.writer.fitting_emotions()
    if felt := rng.random() < _SHARE_FELT:
        styles = [Style((emotion,), Shape.FELT) for emotion in rng.sample(fitting, 5)]
    else:
        emotions = [*rng.sample(fitting[:3], 2), *rng.sample(fitting[:8], 4)]
        shapes = rng.choices([Shape.REWORD, Shape.HOOK], [2, 1], k=len(emotions))
        styles = [Style((e,), shape) for e, shape in zip(emotions, shapes, strict=True)]
    screened = search.screen.passing(search.passes.writer.propose(list(dict.fromkeys(styles)), 2))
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
    models, rng = Models(Bundle.starter(settings), settings), random.Random(settings.seed)
    for row in tqdm(drafts.read_text("utf-8").splitlines(), unit="draft", mininterval=2):
        draft, _, brief = row.partition(" ||| ")
        for line in practise(models, ImproveRequest(subject=draft, brief=brief), rng):
            print(json.dumps(line, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    typer.run(main)
