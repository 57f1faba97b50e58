"""Setting up webhooks, in and out."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from data.records import Name
from data.store import endpoints, outbox, senders
from service.api.access import AdminsBrand, App, Id, Page
from service.webhooks.destinations import Url, refuse_plainly_private

router = APIRouter(tags=["webhooks"])


class EndpointRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: Url
    events: list[endpoints.Event] = Field(default=list(endpoints.Event), min_length=1, max_length=9)


class SenderRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name


@router.post("/webhooks", status_code=201)
def add_endpoint(request: EndpointRequest, brand: AdminsBrand, app: App) -> endpoints.Endpoint:
    refuse_plainly_private(request.url, app.settings.webhook_networks)
    return endpoints.add_endpoint(app.engine, brand, request.url, request.events)


@router.get("/webhooks")
def list_endpoints(brand: AdminsBrand, app: App) -> list[endpoints.Endpoint]:
    endpoints.callback_endpoint(app.engine, brand)
    return endpoints.list_endpoints(app.engine, brand)


@router.delete("/webhooks/{id}", status_code=204)
def remove_endpoint(id: Id, brand: AdminsBrand, app: App) -> None:
    endpoints.remove_endpoint(app.engine, brand, id)


@router.post("/webhooks/{id}/rotate")
def rotate_secret(id: Id, brand: AdminsBrand, app: App) -> endpoints.Endpoint:
    """For 24 hours, events are signed with both the new secret and the old."""
    return endpoints.rotate_secret(app.engine, brand, id)


@router.get("/deliveries")
def list_deliveries(brand: AdminsBrand, app: App, page: Page) -> list[outbox.Delivery]:
    return outbox.list_deliveries(app.engine, brand, page.limit, page.offset)


@router.post("/deliveries/{id}/replay", status_code=202)
def replay(id: Id, brand: AdminsBrand, app: App) -> outbox.Delivery:
    return outbox.replay(app.engine, brand, id)


@router.post("/senders", status_code=201)
def add_sender(request: SenderRequest, brand: AdminsBrand, app: App) -> senders.NewSender:
    """Let a campaign tool call `/v1/hooks/{id}/drafts` and `/v1/hooks/{id}/results`."""
    return senders.add_sender(app.engine, brand, request.name)


@router.get("/senders")
def list_senders(brand: AdminsBrand, app: App) -> list[senders.Sender]:
    return senders.list_senders(app.engine, brand)


@router.delete("/senders/{id}", status_code=204)
def remove_sender(id: Id, brand: AdminsBrand, app: App) -> None:
    senders.remove_sender(app.engine, brand, id)
