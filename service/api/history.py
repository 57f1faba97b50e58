"""Bringing a brand's tests in, and taking them out again."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict

from data.errors import ConflictError, TooMuchError
from data.importing.cells import DateOrder
from data.importing.mailchimp import check_key
from data.importing.preview import Preview, preview
from data.importing.readers import read_upload
from data.importing.sync import sync_mailchimp
from data.importing.tables import parse_mapping
from data.importing.uploads import Upload
from data.importing.writers import ExportFormat, write_history
from data.records import Name
from data.store import history
from data.store.learning import load_connector, save_connector
from service.api.access import AdminsBrand, App, MarketersBrand, Page
from service.api.files import csv_file

router = APIRouter(tags=["history"])

_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_A_FILE = {"requestBody": {"required": True, "content": _BINARY}}
# Reading a file takes some twenty times its size in memory.
_READING = asyncio.Semaphore(2)
_UPLOAD_SECONDS = 180


@dataclass(frozen=True)
class _File:
    upload: Upload
    order: DateOrder | None
    mapping: dict[str, str]


async def _file(
    request: Request,
    _: MarketersBrand,
    name: Name = "the file",
    date_order: DateOrder | None = None,
    column: Annotated[list[Name], Query(description="`field=Header`", max_length=30)] = [],  # noqa: B006
) -> AsyncIterator[_File]:
    """The body is not read until the key has been checked."""
    if _READING.locked():
        raise TooMuchError("other files are being read", retry_after=5)
    async with _READING:
        try:
            content = await asyncio.wait_for(request.body(), _UPLOAD_SECONDS)
        except TimeoutError:
            raise HTTPException(
                408, f"the file took over {_UPLOAD_SECONDS} seconds to arrive"
            ) from None
        yield _File(Upload(name, content), date_order, parse_mapping(column))


File = Annotated[_File, Depends(_file)]


class Imported(BaseModel):
    added: int
    updated: int
    unchanged: int
    left_out: dict[str, int]


class Campaign(BaseModel):
    campaign_id: str
    sent_at: datetime | None
    subjects: list[str]
    recipients: int


class Campaigns(BaseModel):
    total: int
    campaigns: list[Campaign]


class MailchimpKey(BaseModel):
    model_config = ConfigDict(extra="forbid")

    api_key: Annotated[str, AfterValidator(check_key)]


class Connection(BaseModel):
    connected: bool
    synced_at: datetime | None = None


@router.post("/history/preview", openapi_extra=_TAKES_A_FILE)
def preview_file(file: File) -> Preview:
    """How the file would be read. Nothing is stored."""
    return preview(file.upload, file.order, file.mapping)


@router.post("/history", openapi_extra=_TAKES_A_FILE)
def import_file(file: File, brand: MarketersBrand, app: App) -> Imported:
    """The body is a CSV, TSV or xlsx file. All of it is stored, or none."""
    reading = read_upload(file.upload, file.order, file.mapping)
    saved = history.save_history(app.engine, brand, [reading.history])
    return Imported(**vars(saved), left_out=reading.left_out)


@router.get("/history")
def list_campaigns(brand: MarketersBrand, app: App, page: Page) -> Campaigns:
    """Those with counts, the latest first. The total includes logged outcomes."""
    ids = history.latest_campaigns(app.engine, brand, page.limit, page.offset)
    found = {
        name: Campaign(campaign_id=name, sent_at=None, subjects=[], recipients=0) for name in ids
    }
    for variant in history.load_campaigns(app.engine, brand, ids).variants:
        campaign = found[variant.campaign_id]
        campaign.sent_at = campaign.sent_at or variant.sent_at
        campaign.subjects.append(variant.subject)
        campaign.recipients += variant.recipients
    return Campaigns(total=history.count_campaigns(app.engine, brand), campaigns=[*found.values()])


@router.get("/history/export", response_class=Response)
def export(
    brand: MarketersBrand, app: App, format: ExportFormat = ExportFormat.HISTORY
) -> Response:
    stored = history.load_history(app.engine, brand)
    return csv_file(format, lambda output: write_history(stored, format, output))


@router.get("/mailchimp")
def read_connection(brand: MarketersBrand, app: App) -> Connection:
    connector = load_connector(app.engine, brand)
    return Connection(connected=bool(connector), synced_at=connector[1] if connector else None)


@router.put("/mailchimp", status_code=204)
def connect(given: MailchimpKey, brand: AdminsBrand, app: App) -> None:
    """Sync finished subject tests before each training run."""
    save_connector(app.engine, brand, given.api_key)


@router.delete("/mailchimp", status_code=204)
def disconnect(brand: AdminsBrand, app: App) -> None:
    save_connector(app.engine, brand, None)


@router.post("/mailchimp/sync")
def sync_now(brand: MarketersBrand, app: App) -> Imported:
    if (synced := sync_mailchimp(app.settings, app.engine, brand)) is None:
        raise ConflictError(f"{brand} is not connected to Mailchimp")
    return Imported(**vars(synced[0]), left_out=synced[1])
