"""Options and steps that the commands share."""

import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from data.errors import InputError
from service.validation import validated as validated

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from data.settings import Settings
    from service.work.served import ServedModels


def check_brand(name: str) -> str:
    from data import records

    return records.check_brand(name)


BrandOption = Annotated[
    str, typer.Option(callback=check_brand, help="Whose data and model to use.")
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="A file in place of stdout.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
BriefOption = Annotated[str, typer.Option(help="Facts about the campaign that a rewrite may use.")]
MaxLengthOption = Annotated[int | None, typer.Option(help="Most visible characters in a line.")]
LockOption = Annotated[list[str] | None, typer.Option(help="A phrase to keep word for word.")]
BanOption = Annotated[list[str] | None, typer.Option(help="A word or phrase never to use.")]
EmojiOption = Annotated[str | None, typer.Option(help="keep or none.")]
CapitalisationOption = Annotated[
    str | None, typer.Option(help="as_written, sentence, title or lower.")
]


def open_store() -> tuple["Settings", "Engine"]:
    from data.settings import load_settings
    from data.store.database import open_database

    settings = load_settings()
    return settings, open_database(settings)


def open_models(settings: "Settings", engine: "Engine") -> "ServedModels":
    typer.echo("Loading models…", err=True)
    from service.work.served import ServedModels

    return ServedModels(settings, engine)


def print_json(value: object) -> None:
    from pydantic_core import to_json

    typer.echo(to_json(value))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in header), box=SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    # A subject's brackets and colons are text, not markup.
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_reasons(verb: str, counts: Mapping[str, int], *, err: bool = False) -> None:
    for reason, count in counts.items():
        typer.echo(f"  {count:,} {verb}: {reason}", err=err)


@contextmanager
def opened(path: Path | None) -> Iterator[TextIO]:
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
