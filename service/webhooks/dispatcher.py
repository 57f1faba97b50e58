"""Delivering the outbox. Any number of processes may do so at once."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from ssl import SSLContext

import httpx
from sqlalchemy import Engine
from standardwebhooks import Webhook

from data.errors import InputError
from data.settings import Settings
from data.store import outbox
from data.store.database import now
from data.ticker import Ticker
from service.webhooks.destinations import Networks, pinned

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 15
_AT_ONCE = 100


class Dispatcher:
    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._allowed, self._engine = settings.webhook_networks, engine
        self._busy: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._pool = ThreadPoolExecutor(_AT_ONCE)

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._pool, Ticker(0.25, self._start_due):
            yield

    def _start_due(self) -> None:
        with self._counting:
            busy = self._busy = +self._busy
            for parcel in outbox.claim_due(self._engine, busy, _AT_ONCE - busy.total()):
                busy[parcel.receiver] += 1
                self._pool.submit(self._deliver, parcel)

    def _deliver(self, parcel: outbox.Parcel) -> None:
        try:
            outbox.record_try(self._engine, parcel.id, *asyncio.run(send(parcel, self._allowed)))
        except Exception:
            log.exception("a delivery was not recorded, and will be tried again")
        finally:
            with self._counting:
                self._busy[parcel.receiver] -= 1


async def send(parcel: outbox.Parcel, allowed: Networks) -> tuple[outbox.Try, float]:
    """What came of it, and the seconds that the receiver asked to be left alone."""
    try:
        # For the whole exchange: httpx's own limits let a receiver drip its answer for ever.
        async with asyncio.timeout(PATIENCE_SECONDS):
            response = await _post(parcel, allowed)
    except InputError as error:
        return outbox.Try(at=now(), error=str(error)), 0
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        return outbox.Try(at=now(), error=f"no answer ({type(error).__name__})"), 0
    wait = _seconds(response.headers.get("retry-after", ""))
    return outbox.Try(at=now(), status=response.status_code), wait


async def _post(parcel: outbox.Parcel, allowed: Networks) -> httpx.Response:
    url, moment = httpx.URL(parcel.url), datetime.now(UTC)
    signatures = (Webhook(each).sign(parcel.id, moment, parcel.payload) for each in parcel.secrets)
    headers = {
        "host": url.netloc.decode(),
        "content-type": "application/json",
        "user-agent": "copylift",
        "webhook-id": parcel.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    # No proxy, which would do its own lookup; no redirects; and the body is never read.
    timeout = httpx.Timeout(None, connect=5)
    async with httpx.AsyncClient(verify=_trust(), trust_env=False, timeout=timeout) as client:

        async def post(target: httpx.URL) -> httpx.Response:
            name = {"sni_hostname": url.raw_host.decode()}
            async with client.stream(
                "POST", target, content=parcel.payload, headers=headers, extensions=name
            ) as response:
                return response

        *others, last = await pinned(url, allowed)
        for target in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await post(target)
        return await post(last)


@cache
def _trust() -> SSLContext:
    return httpx.create_ssl_context()


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0
