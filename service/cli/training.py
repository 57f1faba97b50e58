"""train and evaluate, their settings, and past runs."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from service.cli import common

app = typer.Typer()


@app.command()
def train(brand: common.BrandOption = "default", as_json: common.JsonOption = False) -> None:
    """Learn from a brand's tests and feedback, and serve the result if it proves better."""
    from data.store.versions import served_version
    from training import run

    settings, engine = common.open_store()
    done = run.train(settings, engine, brand)
    if as_json:
        promoted = any(attempt.promoted for attempt in done.attempts)
        common.print_json(
            {"promoted": promoted, "served": served_version(engine, brand), **dict(done)}
        )
        return
    for attempt in done.attempts:
        typer.echo(f"Trained {attempt.version} on {brand}'s {attempt.learned_from}.")
        if "ranker" in attempt.metrics:
            before = {part: attempt.metrics.get(f"served_{part}") for part in ("ranker", "writing")}
            print_figures({"new": attempt.metrics, "before": before})
    typer.echo(done.outcome)
    if done.attempts:
        typer.echo("`copylift models report` writes the whole report, with plots.")


@app.command()
def evaluate(
    versions: Annotated[list[str] | None, typer.Argument(help="By default the served.")] = None,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Measure models side by side on held-out campaigns that none of them was taught."""
    from data.estimates import Estimate
    from training import assessment

    found = assessment.evaluate(*common.open_store(), brand, versions or [])
    if as_json:
        common.print_json(found)
        return
    print_figures({each["model"]: each for each in found["models"]})
    for each in found["models"][1:]:
        if gain := each["gain_over_first"]:
            typer.echo(f"{each['model']}'s gain in ranking over the first: {Estimate(**gain)}")
    for note in found["notes"]:
        typer.echo(note)


@app.command()
def runs(brand: common.BrandOption = "default", as_json: common.JsonOption = False) -> None:
    """Show the latest training runs and what came of them."""
    from data.store.runs import list_runs

    found = list_runs(common.open_store()[1], brand, limit=30)
    if as_json:
        common.print_json(found)
        return
    for run in found:
        typer.echo(
            f"{run.created_at:%Y-%m-%d %H:%M}  {run.trigger:8}  {run.status:9}  {run.outcome or ''}"
        )


@app.command()
def learning(
    goal: Annotated[str | None, typer.Option(help="clicks, conversions, revenue or opens.")] = None,
    unsubscribe_cost: Annotated[float | None, typer.Option(help="In clicks.")] = None,
    complaint_cost: Annotated[float | None, typer.Option(help="In clicks.")] = None,
    maturity_hours: Annotated[float | None, typer.Option(help="Younger tests wait.")] = None,
    schedule: Annotated[str | None, typer.Option(help="Five cron fields, or off.")] = None,
    time_zone: Annotated[str | None, typer.Option(help="Of the schedule.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the defaults first.")] = False,
    brand: common.BrandOption = "default",
) -> None:
    """Change what a brand's lines are judged by and when it retrains, and print it as JSON."""
    given = {name: value for name, value in locals().items() if value is not None}
    from data.learning import Learning
    from data.store.learning import load_learning, save_learning

    _, engine = common.open_store()
    saved = dict(Learning() if reset else load_learning(engine, brand))
    changed = common.validated(
        Learning, **{name: given.get(name, old) for name, old in saved.items()}
    )
    save_learning(engine, brand, changed)
    common.print_json(changed)


def print_figures(models: Mapping[str, Mapping[str, Any]]) -> None:
    from data.estimates import Estimate
    from training.insights.figures import RANKING, WRITING

    first = next(iter(models.values()))
    rows = [
        [meaning, *(str(Estimate(**e)) if (e := m[part][name]) else "" for m in models.values())]
        for part, figures in (("ranker", RANKING), ("writing", WRITING))
        for name, meaning in figures.items()
        if first.get(part)
    ]
    common.print_table([f"On {first['ranker']['campaigns']:,} held-out campaigns", *models], rows)
    for band in first["calibration"]:
        if band["observed"]:
            typer.echo(
                f"  expected lift {band['expected']:+.1%}, observed {Estimate(**band['observed'])}"
            )
