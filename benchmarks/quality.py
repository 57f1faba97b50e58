"""Would a marketer send the suggestions? docs/quality.md has the method.

    python -m benchmarks.quality write DRAFTS.txt > lines.jsonl
    python -m benchmarks.quality score lines.jsonl

Between the two, a judge adds a `label` to each line (and `carries`, true or false, where
`--emotions` was given).
"""

import json
from collections import Counter
from itertools import cycle
from pathlib import Path
from statistics import mean

import typer
from scipy.stats import binomtest

from data.emotions import Emotion
from data.importing.drafts import read_drafts
from data.settings import load_settings
from data.spans import promo_codes, templates
from data.text import is_draft_with_hook, words
from safety_filter.verdicts import FACT_FAULTS

app = typer.Typer()


@app.command()
def write(drafts: Path, emotions: bool = False) -> None:
    """Default settings; with --emotions, each draft asks for the next of the fifteen."""
    from rewriter.bundle import Bundle
    from rewriter.messages import ImproveRequest
    from rewriter.pipeline import Pipeline

    settings = load_settings()
    pipeline = Pipeline(Bundle.starter(settings), settings)
    for draft, emotion in zip(read_drafts(drafts), cycle(Emotion)):
        answer = pipeline.improve(ImproveRequest(subject=draft, emotions=[emotion] * emotions))
        rows = [{"emotion": s.emotions[0].name, "text": s.subject} for s in answer.suggestions]
        for row in rows or [{}]:
            print(json.dumps({"draft": draft, **row}, ensure_ascii=False), flush=True)


@app.command()
def score(labelled: Path) -> None:
    rows = [json.loads(row) for row in labelled.read_bytes().splitlines()]
    lines = [row for row in rows if "text" in row]
    counts = Counter(row["draft"] for row in lines)
    drafts = {row["draft"] for row in rows}
    [(opening, _)] = Counter(tuple(words(row["text"])[:2]) for row in lines).most_common(1)
    shares = {
        "sendable": [row["label"] == "ok" for row in lines if "label" in row],
        "fact faults": [row["label"] in FACT_FAULTS for row in lines if "label" in row],
        "carry the emotion": [row["carries"] for row in lines if "carries" in row],
        "drafts with three or more": [counts[draft] >= 3 for draft in drafts],
        "drafts with none": [not counts[draft] for draft in drafts],
        "draft with a hook": [is_draft_with_hook(row["draft"], row["text"]) for row in lines],
        f"open with {' '.join(opening)!r}": [tuple(words(r["text"])[:2]) == opening for r in lines],
        "tag or code altered": [
            any(s not in row["text"] for s in templates(row["draft"]) + promo_codes(row["draft"]))
            for row in lines
        ],
    }
    for name, outcomes in shares.items():
        if outcomes:
            low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci()
            count = f"{sum(outcomes)}/{len(outcomes)}"
            print(f"{name:28} {mean(outcomes):6.1%}  ({low:.1%} to {high:.1%}; {count})")
    print(f"{'characters longer':28} {mean(len(r['text']) - len(r['draft']) for r in lines):+6.1f}")


if __name__ == "__main__":
    app()
