"""Answers that are files."""

import io
from collections.abc import Callable
from typing import TextIO

from fastapi import Response


def csv_file(name: str, write: Callable[[TextIO], None]) -> Response:
    text = io.StringIO()
    write(text)
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    # Without the byte-order mark, Excel garbles accents and emoji.
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def html_report(content: str | bytes) -> Response:
    policy = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return Response(content, headers={"Content-Security-Policy": policy}, media_type="text/html")
