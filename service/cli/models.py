"""train, and the versions that it leaves."""

from typing import Annotated, Any

import typer

from service.cli import common

app = typer.Typer()
versions = typer.Typer(help="List a brand's model versions, or choose the one served.")
app.add_typer(versions, name="models", no_args_is_help=True)

_FIGURES = {
    "accuracy": "pairs ordered rightly",
    "significant_accuracy": "of those with p < 0.05",
    "top_pick_lift": "top pick's clicks over a random arm",
}


@app.command()
def train(brand: common.BrandOption = "default", as_json: common.JsonOption = False) -> None:
    """Learn from a brand's tests and feedback, and serve the result if it proves better."""
    from data.store.versions import served_version
    from training import run

    settings, engine = common.open_store()
    attempts = run.train(settings, engine, brand)
    if as_json:
        promoted = any(attempt.promoted for attempt in attempts)
        served = served_version(engine, brand)
        common.print_json({"promoted": promoted, "served": served, "attempts": attempts})
        return
    if not attempts:
        typer.echo(
            f"{brand} has no decided tests or rejected lines to learn from; see `copylift import`."
        )
    for attempt in attempts:
        typer.echo(f"Trained {attempt.version} on {brand}'s {attempt.learned_from}.")
        if "ranker" in attempt.metrics:
            _print_ranking(attempt.metrics)
        typer.echo(f"{'Promoted' if attempt.promoted else 'Not promoted'}: {attempt.reason}.")


@versions.command("list")
def list_versions(
    brand: common.BrandOption = "default", as_json: common.JsonOption = False
) -> None:
    """Show the versions, oldest first."""
    from data.store import versions

    _, engine = common.open_store()
    served, manifests = (
        versions.served_version(engine, brand),
        versions.list_versions(engine, brand),
    )
    if as_json:
        common.print_json({"served": served, "versions": manifests})
        return
    for version in (None, *(manifest["id"] for manifest in manifests)):
        typer.echo(f"{version or 'starter'}{'  (served)' if version == served else ''}")


@versions.command()
def promote(
    version: Annotated[str, typer.Argument(help="A version's id, or 'starter'.")],
    brand: common.BrandOption = "default",
) -> None:
    """Serve this version from the next request on, whatever its evaluation said."""
    from data.store import versions

    versions.promote(common.open_store()[1], brand, None if version == "starter" else version)
    typer.echo(f"{brand} now serves {version}.")


def _print_ranking(metrics: dict[str, Any]) -> None:
    from training.evaluation import Estimate

    new, served = metrics["ranker"], metrics["served_ranker"]
    typer.echo(f"  {metrics['faithful_pairs']['kept']:,} faithful pairs taught the generator")
    typer.echo(
        f"  On {new['campaigns']:,} held-out campaigns ({new['pairs']:,} pairs), 95% intervals:"
    )
    for name, meaning in _FIGURES.items():
        if new[name]:
            typer.echo(
                f"    {meaning}: {Estimate(**new[name])}; before, {served[name]['value']:.1%}"
            )
