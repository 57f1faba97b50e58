"""Options and steps that the commands share."""

from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from data.errors import InputError
from service.validation import explain

if TYPE_CHECKING:
    from pydantic import BaseModel
    from sqlalchemy import Engine

    from data.settings import Settings
    from service.served import ServedModels

Message = TypeVar("Message", bound="BaseModel")


def check_brand(name: str) -> str:
    from data import records

    return records.check_brand(name)


BrandOption = Annotated[
    str, typer.Option(callback=check_brand, help="Whose data and model to use.")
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
    from service.served import ServedModels

    return ServedModels(settings, engine)


def validated(kind: type[Message], **fields: Any) -> Message:
    """Build a message from the options that were given, under the same checks as over HTTP."""
    from pydantic import ValidationError

    try:
        return kind(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        faults = (f"{field}: {why}".removeprefix(": ") for field, why in explain(error.errors()))
        raise InputError("; ".join(faults)) from None


def print_json(value: object) -> None:
    from pydantic_core import to_json

    typer.echo(to_json(value))
