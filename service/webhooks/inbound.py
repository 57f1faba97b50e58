"""Reading a campaign tool's call: who sent it, which message it is, and its fields."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import from_json
from standardwebhooks import Webhook, WebhookVerificationError

from data.errors import InputError
from data.store.keys import token_digest
from data.store.senders import Credentials

MAX_ROWS = 1000


@dataclass(frozen=True)
class Call:
    sender: str
    brand: str
    headers: Mapping[str, str]
    body: bytes

    @property
    def message_id(self) -> str | None:
        return self.headers.get("webhook-id") or self.headers.get("idempotency-key")

    @property
    def digest(self) -> str:
        """The same for a redelivery. A tool that numbers no messages repeats its body."""
        identity = self.message_id.encode() if self.message_id else self.body
        return sha256(f"{self.sender} ".encode() + identity).hexdigest()

    def content(self) -> Any:
        """The JSON or the form, out of its Standard Webhooks envelope if it has one."""
        is_form = "x-www-form-urlencoded" in self.headers.get("content-type", "")
        try:
            if is_form and not self.body.lstrip().startswith((b"{", b"[")):
                return dict(parse_qsl(self.body.decode(), errors="strict", max_num_fields=200))
            content = from_json(self.body, allow_inf_nan=False)
        except ValueError:
            raise InputError("send JSON, or a form as x-www-form-urlencoded, in UTF-8") from None
        return content["data"] if isinstance(content, dict) and "data" in content else content


def is_authentic(known: Credentials, headers: Mapping[str, str], body: bytes) -> bool:
    if "webhook-signature" in headers:
        try:
            Webhook(known.secret).verify(body, dict(headers), json_parse=False)
        except (WebhookVerificationError, ValueError):
            return False
        return True
    token = headers.get("x-copylift-token") or headers.get("authorization", "").rpartition(" ")[2]
    return hmac.compare_digest(token_digest(token), known.token_digest)


def result_rows(content: Any) -> list[dict[str, str]]:
    """One variant, a list of them, or a campaign's fields with its `variants`."""
    rows = content if isinstance(content, list) else [content]
    if isinstance(content, dict) and isinstance(variants := content.get("variants"), list):
        rows = [content | row if isinstance(row, dict) else row for row in variants[: MAX_ROWS + 1]]
    if not 0 < len(rows) <= MAX_ROWS or not all(
        isinstance(r, dict) and len(r) <= 100 for r in rows
    ):
        raise InputError(f"send 1 to {MAX_ROWS:,} variants, each an object of at most 100 fields")
    return [
        {name: _cell(value) for name, value in row.items() if name != "variants"} for row in rows
    ]


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case list():
            return "|".join(map(str, value))
        case float():
            return f"{value:.8f}" if value % 1 else str(int(value))
    return str(value)
