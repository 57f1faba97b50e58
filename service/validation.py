"""Pydantic's complaints, in the words that the API and the command line both show."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from data.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel

Message = TypeVar("Message", bound="BaseModel")
_MOST_SHOWN = 20


def validated(kind: type[Message], **fields: Any) -> Message:
    """Build a message from the fields that were given, under the same checks as a JSON body."""
    from pydantic import ValidationError

    try:
        return kind(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        faults = (f"{field}: {why}".removeprefix(": ") for field, why in explain(error.errors()))
        raise InputError("; ".join(faults)) from None


def explain(errors: Iterable[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """Each faulty field's path, and what is wrong with it."""
    return [
        (
            _printable("/".join(map(str, error["loc"])))[:100],
            _printable(error["msg"].removeprefix("Value error, ")),
        )
        for error in islice(errors, _MOST_SHOWN)
    ]


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))
