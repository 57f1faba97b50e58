"""Every route, against a missing key, another brand's key and too low a role."""

import pytest

from data.store import endpoints, outbox, runs, versions
from data.store.keys import Role, create_key

MARKETER, DATA, ADMIN = Role
ACME = {"brand": "acme"}
PLAN = ACME | {"draft": "Boots", "lines": ["New boots"], "list_size": 100}
FILE = b"campaign_id,subject,recipients,clicks\nc,A,9,1\nc,B,9,2"
ROUTES = {
    "GET /v1/me": (None, None),
    "POST /v1/improve": (MARKETER, ACME | {"subject": "🎉"}),
    "POST /v1/check": (MARKETER, ACME | {"draft": "Boots", "candidates": ["New boots"]}),
    "POST /v1/rank": (MARKETER, ACME | {"subjects": ["Boots"]}),
    "POST /v1/feedback": (MARKETER, ACME | {"draft": "A", "subject": "B", "action": "reject"}),
    "GET /v1/rules": (MARKETER, None),
    "PUT /v1/rules": (MARKETER, {}),
    "GET /v1/learning": (MARKETER, None),
    "PUT /v1/learning": (DATA, {}),
    "POST /v1/jobs": (MARKETER, ACME | {"subjects": ["Boots"]}),
    "GET /v1/jobs": (MARKETER, None),
    "GET /v1/jobs/{id}": (MARKETER, None),
    "POST /v1/jobs/{id}/cancel": (MARKETER, None),
    "POST /v1/history/preview": (MARKETER, FILE),
    "POST /v1/history": (MARKETER, FILE),
    "GET /v1/history": (MARKETER, None),
    "GET /v1/history/export": (MARKETER, None),
    "GET /v1/mailchimp": (MARKETER, None),
    "PUT /v1/mailchimp": (ADMIN, {"api_key": "0123456789abcdef-us1"}),
    "DELETE /v1/mailchimp": (ADMIN, None),
    "POST /v1/mailchimp/sync": (MARKETER, None),
    "POST /v1/tests": (MARKETER, PLAN),
    "GET /v1/tests": (MARKETER, None),
    "GET /v1/tests/{id}": (MARKETER, None),
    "GET /v1/tests/{id}/file": (MARKETER, None),
    "GET /v1/tests/{id}/arm": (MARKETER, None),
    "PUT /v1/tests/{id}/results": (MARKETER, {"arms": [{"recipients": 9, "clicks": 1}] * 2}),
    "POST /v1/tests/{id}/waves": (MARKETER, None),
    "GET /v1/results": (MARKETER, None),
    "GET /v1/field": (MARKETER, None),
    "GET /v1/field/report": (MARKETER, None),
    "GET /v1/models": (MARKETER, None),
    "POST /v1/models/rollback": (DATA, None),
    "POST /v1/models/{id}/promote": (DATA, None),
    "GET /v1/models/{id}/report": (MARKETER, None),
    "POST /v1/runs": (DATA, ACME),
    "GET /v1/runs": (MARKETER, None),
    "GET /v1/runs/{id}": (MARKETER, None),
    "POST /v1/webhooks": (ADMIN, {"url": "https://example.com/"}),
    "GET /v1/webhooks": (ADMIN, None),
    "DELETE /v1/webhooks/{id}": (ADMIN, None),
    "POST /v1/webhooks/{id}/rotate": (ADMIN, None),
    "GET /v1/deliveries": (ADMIN, None),
    "POST /v1/deliveries/{id}/replay": (ADMIN, None),
    "POST /v1/senders": (ADMIN, {"name": "Zapier"}),
    "GET /v1/senders": (ADMIN, None),
    "DELETE /v1/senders/{id}": (ADMIN, None),
    "POST /v1/keys": (ADMIN, {"brands": ["acme"]}),
    "GET /v1/keys": (None, None),
    "DELETE /v1/keys/{id}": (ADMIN, None),
}
# These take a sender's token and no key; test_hooks.py covers them.
HOOKS = {"POST /v1/hooks/{id}/drafts", "POST /v1/hooks/{id}/results"}


@pytest.fixture
def acme(client, engine):
    """One of everything, by the route's first part."""

    def made(path, body):
        return client.post(f"/v1/{path}?brand=acme", json=body).json()["id"]

    client.post("/v1/history?brand=acme", content=FILE)
    endpoint = endpoints.add_endpoint(engine, "acme", "https://example.com/", list(endpoints.Event))
    versions.record_version(engine, "acme", "acme-v1", {"id": "acme-v1"})
    versions.save_files(engine, "acme-v1", [("report.html", b"acme")])
    versions.promote(engine, "acme", "acme-v1")
    run = runs.request_run(engine, "acme", runs.Trigger.COMMAND)
    runs.end_run(engine, run.id, runs.this_process(), "skipped", "")
    return {
        "jobs": made("jobs", ACME | {"subjects": ["Boots"]}),
        "tests": made("tests", PLAN),
        "senders": made("senders", {"name": "Zapier"}),
        "keys": made("keys", {"brands": ["acme"]}),
        "models": "acme-v1",
        "runs": run.id,
        "webhooks": endpoint.id,
        "deliveries": outbox.list_deliveries(engine, "acme", 1)[0].id,
    }


def test_every_documented_route_is_listed(client):
    paths = client.get("/openapi.json").json()["paths"]
    documented = {f"{m.upper()} {path}" for path in paths for m in paths[path] if "/v1/" in path}
    assert documented == set(ROUTES) | HOOKS


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_needs_the_brands_key_and_its_role(client, engine, acme, route):
    (method, pattern), (role, body) = route.split(), ROUTES[route]
    path = pattern.format(id=acme.get(pattern.split("/")[2]))

    def call(key, brand="acme"):
        query = {"brand": brand, "recipient": "ann", "campaign_id": "c"}
        sent = {"content" if isinstance(body, bytes) else "json": body}
        headers = {"Authorization": f"Bearer {key}"}
        return client.request(method, path, params=query, headers=headers, **sent)

    assert {call("").status_code, call("wrong").status_code} == {401}
    stranger = create_key(engine, ADMIN, ["other"])[1]
    # Nor does naming their own brand open acme's things to them.
    own_brand = call(stranger, "other")
    assert (
        not any(secret in own_brand.text for secret in acme.values())
        or "no model" in own_brand.text
    )
    assert "{id}" not in pattern or own_brand.status_code == 404
    if role:
        assert call(stranger).status_code in {403, 404}
        for lower in list(Role)[: list(Role).index(role)]:
            assert call(create_key(engine, lower, ["acme"])[1]).status_code == 403
        allowed = call(create_key(engine, role, ["acme"])[1])
        assert allowed.is_success or allowed.status_code == 409, allowed.text


def test_an_admin_cannot_make_a_key_that_reaches_further(client, engine):
    headers = {"Authorization": f"Bearer {create_key(engine, ADMIN, ['acme'])[1]}"}
    for brands in ([], ["acme", "other"]):
        assert client.post("/v1/keys", json={"brands": brands}, headers=headers).status_code == 403
    assert client.get("/metrics", headers=headers).status_code == 403
