"""Pydantic's complaints, in the words that the API and the command line both show."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

_MOST_SHOWN = 20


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
