"""A file's bytes as text: one piece for a text file, one for each sheet of a workbook."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from ftfy import guess_bytes

from data.errors import InputError

MAX_FILE_BYTES = 1 << 30
_MAX_UNPACKED_BYTES = 256 << 20
_MAX_COLUMNS = 200


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{path.name} is over {MAX_FILE_BYTES >> 30} GB; split it")
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path.name} cannot be read: {error.strerror}") from None

    @property
    def is_workbook(self) -> bool:
        return zipfile.is_zipfile(io.BytesIO(self.content))

    def sheets(self) -> list[str]:
        if self.is_workbook:
            return list(_sheets(self.content))
        try:
            text, _ = guess_bytes(self.content)
        except UnicodeError:
            raise InputError("is cut off in the middle of a character") from None
        if "\0" in text:
            raise InputError("is not text; save it as CSV in UTF-8, or as xlsx")
        return [text.removeprefix("\ufeff")]


def _sheets(content: bytes) -> Iterator[str]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"unpacks to over {_MAX_UNPACKED_BYTES >> 20} MB; save it as CSV")
        workbook: Any = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in workbook.worksheets:
            # Some tools state a wrong size, and rows beyond it would be lost.
            sheet.reset_dimensions()
            text = io.StringIO()
            csv.writer(text).writerows(map(_shown, row[:_MAX_COLUMNS]) for row in sheet.iter_rows())
            yield text.getvalue()
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its XML happens to provoke.
        raise InputError("is not a readable xlsx workbook; save it as CSV") from error


def _shown(cell: Any) -> object:
    match cell.value:
        case bool() | str() | None:
            return cell.value
        case datetime():
            return cell.value.isoformat()
        case int() | float() if "%" in cell.number_format:
            return f"{cell.value * 100:.8f}%"
        case float():
            # Exactly three decimals would read back as thousands.
            return int(cell.value) if cell.value.is_integer() else f"{cell.value:.8f}"
    return cell.value
