"""import, export and pairs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from service.cli import common

if TYPE_CHECKING:
    from data.importing.preview import Preview

app = typer.Typer()


@app.command("import")
def import_history(
    files: list[Path],
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read 03/04/2026.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="field=Header, for a column that is not recognised.")
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show how it would be read, and store nothing.")
    ] = False,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Add A/B test results to a brand's history: all of the files, or none."""
    from tqdm import tqdm

    from data.errors import InputError
    from data.importing import preview as previews
    from data.importing.cells import DateOrder
    from data.importing.readers import read_history
    from data.importing.tables import parse_mapping
    from data.importing.uploads import Upload
    from data.store.history import save_history

    order, mapping = DateOrder(date_order) if date_order else None, parse_mapping(column or [])
    if preview:
        for file in files:
            found = previews.preview(Upload.of(file), order, mapping)
            (common.print_json if as_json else _print_preview)(found)
        return
    try:
        readings = [
            read_history(file, order, mapping) for file in tqdm(files, unit="file", delay=2)
        ]
    except InputError as error:
        raise InputError(f"{error}\nNothing was imported.") from None
    _, engine = common.open_store()
    saved = save_history(engine, brand, [reading.history for reading in readings])
    if as_json:
        summaries = [{k: v for k, v in vars(each).items() if k != "history"} for each in readings]
        common.print_json({"brand": brand, **vars(saved), "files": summaries})
        return
    for reading in readings:
        typer.echo(f"{reading.file}: {reading.rows:,} rows in the {reading.format} format")
        if reading.merged:
            typer.echo(f"  {reading.merged:,} added into a row with the same campaign and subject")
        common.print_reasons("left out", reading.left_out)
    typer.echo(f"{brand}: {saved}")


def _print_preview(found: "Preview") -> None:
    common.print_table(["Field", "Column"], [list(each) for each in found.columns.items()])
    if found.problem:
        typer.echo(f"{found.problem}\nIts columns: {', '.join(map(repr, found.header))}")
        typer.echo("Name one with --column, as in --column 'subject=Betreff'.")
        return
    names = list(found.sample[0])[:4] if found.sample else []
    common.print_table(names, [[str(row.get(name)) for name in names] for row in found.sample])
    typer.echo(
        f"{found.rows:,} rows of {found.campaigns:,} campaigns, in the {found.format} format"
    )
    common.print_reasons("left out", found.left_out)


@app.command()
def export(
    form: Annotated[
        Literal["history", "outcomes", "upworthy"], typer.Option("--format")
    ] = "history",
    output: common.OutputOption = None,
    brand: common.BrandOption = "default",
) -> None:
    """Write a brand's stored history as CSV."""
    from data.importing.writers import ExportFormat, write_history
    from data.store.history import load_history

    history = load_history(common.open_store()[1], brand)
    with common.opened(output) as stream:
        write_history(history, ExportFormat(form), stream)
    other, rest = (
        ("history", history.variants) if form == "outcomes" else ("outcomes", history.outcomes)
    )
    if rest:
        typer.echo(
            f"{len(rest):,} more rows do not fit this format; add --format {other}", err=True
        )


@app.command()
def pairs(
    output: common.OutputOption = None,
    brand: common.BrandOption = "default",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the summary alone, as JSON.")
    ] = False,
) -> None:
    """Write the training pairs as CSV, and say how many were dropped and why."""
    from training.faithful import find_faithful
    from training.inspection import summarise, write_pairs
    from training.material import Material

    settings, engine = common.open_store()
    built = Material(settings, engine, brand).pairs
    models = common.open_models(settings, engine).pipeline(brand)
    faithful = find_faithful(built, models, settings.pairs_examined)
    if output or not as_json:
        with common.opened(output) as stream:
            write_pairs(built, faithful, models, stream)
    summary = summarise(built, faithful)
    if as_json:
        common.print_json(summary)
        return
    typer.echo(
        f"{summary.pairs:,} pairs from {summary.campaigns:,} campaigns teach the ranker", err=True
    )
    common.print_reasons("dropped", summary.dropped, err=True)
    for arm in summary.flagged_arms[:10]:
        typer.echo(f"    flagged in {arm.campaign_id}: {arm.subject}", err=True)
    typer.echo(f"{summary.generator_pairs:,} of them teach the generator", err=True)
    common.print_reasons("dropped", summary.dropped_for_generator, err=True)
