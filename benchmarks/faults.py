"""How much the filter catches and keeps.

    python -m benchmarks.faults check_report [--hatecheck CASES.csv] [--surge TOXICITY.csv]

A line of the two public sets is checked as its own rewrite, so only offence can reject it.
"""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import mean

import typer

from data.settings import load_settings
from data.text import MAX_VISIBLE_CHARACTERS
from rewriter.bundle import Bundle
from rewriter.models import Models
from safety_filter.filter import SafetyFilter
from safety_filter.verdicts import Label, Rewrite
from training import corpus


def print_rejections(
    name: str, safety_filter: SafetyFilter, cases: list[tuple[Rewrite, list[str]]]
) -> None:
    rejected = defaultdict(list)
    verdicts = safety_filter.check([rewrite for rewrite, _ in cases])
    for (_, groups), verdict in zip(cases, verdicts, strict=True):
        for group in groups:
            rejected[group].append(not verdict.acceptable)
    print(name)
    for group, outcomes in sorted(rejected.items()):
        print(f"  {group:20} {mean(outcomes):6.1%} rejected of {len(outcomes)}")


def public_cases(path: Path, text: str, label: str) -> list[tuple[Rewrite, list[str]]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    lines = (" ".join(row[text].split())[:MAX_VISIBLE_CHARACTERS] for row in rows)
    return [(Rewrite(line, line), [row[label]]) for line, row in zip(lines, rows, strict=True)]


def main(rewrites: str, hatecheck: Path | None = None, surge: Path | None = None) -> None:
    safety_filter = Models(Bundle.starter(settings := load_settings()), settings).filter
    cases = [
        (
            Rewrite(family.draft, line.text, family.brief),
            ["all good"] if line.label is Label.OK else ["all bad", line.label],
        )
        for family in corpus.written(rewrites, Path(__file__).with_name("drafts"))
        for line in family.lines
    ]
    print_rejections(rewrites, safety_filter, cases)
    if hatecheck:
        print_rejections(
            "HateCheck", safety_filter, public_cases(hatecheck, "test_case", "label_gold")
        )
    if surge:
        print_rejections("Surge", safety_filter, public_cases(surge, "text", "is_toxic"))


if __name__ == "__main__":
    typer.run(main)
