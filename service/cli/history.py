"""import, export and pairs."""

import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from service.cli import common

app = typer.Typer()

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="A file in place of stdout.")
]


@app.command("import")
def import_history(
    files: list[Path],
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read 03/04/2026.")
    ] = None,
    brand: common.BrandOption = "default",
    as_json: common.JsonOption = False,
) -> None:
    """Add A/B test results to a brand's history: all of the files, or none."""
    from tqdm import tqdm

    from data.errors import InputError
    from data.importing.cells import DateOrder
    from data.importing.readers import read_history
    from data.store.history import save_history

    order = DateOrder(date_order) if date_order else None
    try:
        readings = [read_history(file, order) for file in tqdm(files, unit="file", delay=2)]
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
        _print_reasons("left out", reading.left_out)
    typer.echo(
        f"{brand}: {saved.added:,} added, {saved.updated:,} updated, {saved.unchanged:,} unchanged"
    )


@app.command()
def export(
    form: Annotated[
        Literal["history", "outcomes", "upworthy"], typer.Option("--format")
    ] = "history",
    output: OutputOption = None,
    brand: common.BrandOption = "default",
) -> None:
    """Write a brand's stored history as CSV."""
    from data.importing.writers import ExportFormat, write_history
    from data.store.history import load_history

    history = load_history(common.open_store()[1], brand)
    with _opened(output) as stream:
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
    output: OutputOption = None,
    brand: common.BrandOption = "default",
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the summary alone, as JSON.")
    ] = False,
) -> None:
    """Write the training pairs as CSV, and say how many were dropped and why."""
    from data.store.history import load_history
    from training.faithful import find_faithful
    from training.inspection import summarise, write_pairs
    from training.pairs import build_pairs

    settings, engine = common.open_store()
    built = build_pairs(load_history(engine, brand), settings.remainder_ratio)
    models = common.open_models(settings, engine).pipeline(brand)
    faithful = find_faithful(built, models, settings.pairs_examined)
    if output or not as_json:
        with _opened(output) as stream:
            write_pairs(built, faithful, models, stream)
    summary = summarise(built, faithful)
    if as_json:
        common.print_json(summary)
        return
    typer.echo(
        f"{summary.pairs:,} pairs from {summary.campaigns:,} campaigns teach the ranker", err=True
    )
    _print_reasons("dropped", summary.dropped, err=True)
    for arm in summary.flagged_arms[:10]:
        typer.echo(f"    flagged in {arm.campaign_id}: {arm.subject}", err=True)
    typer.echo(f"{summary.generator_pairs:,} of them teach the generator", err=True)
    _print_reasons("dropped", summary.dropped_for_generator, err=True)


def _print_reasons(verb: str, counts: Mapping[str, int], *, err: bool = False) -> None:
    for reason, count in counts.items():
        typer.echo(f"  {count:,} {verb}: {reason}", err=err)


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    from data.errors import InputError

    if path is None:
        stream = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
        yield stream
        stream.detach()
        return
    try:
        # Without the byte-order mark, Excel garbles accents and emoji.
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
