import json
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from data.store.history import load_history

ROW = {"campaign_id": "c", "subject": "Boots", "recipients": 900, "clicks": 10}


@pytest.fixture
def sender(client):
    made = client.post("/v1/senders?brand=acme", json={"name": "Zapier"}).json()
    del client.headers["Authorization"]
    return made | {"url": f"/v1/hooks/{made['id']}", "auth": {"X-Copylift-Token": made["token"]}}


def signed(secret, content, message="m1", age=0):
    body, moment = json.dumps(content), datetime.now(UTC) - timedelta(seconds=age)
    headers = {
        "webhook-id": message,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Webhook(secret).sign(message, moment, body),
    }
    return {"content": body, "headers": headers}


@pytest.mark.parametrize("path", ["drafts", "results"])
def test_only_the_senders_own_signature_or_token_is_accepted(client, sender, path):
    good = signed(sender["secret"], ROW)
    refused = [
        {"json": ROW},
        {"json": ROW, "headers": {"X-Copylift-Token": "wrong"}},
        signed("whsec_" + "A" * 44, ROW),
        signed(sender["secret"], ROW, age=3600),
        good | {"content": good["content"].replace("10", "99")},
        good | {"headers": good["headers"] | {"webhook-signature": "nonsense"}},
    ]
    assert {client.post(f"{sender['url']}/{path}", **each).status_code for each in refused} == {401}
    assert client.post(f"/v1/hooks/in_other/{path}", **good).status_code == 401
    assert client.post(f"{sender['url']}/{path}", **good).status_code == 200


def test_a_form_gets_suggestions_in_the_answer(client, sender):
    form = {
        "subject": "Save 20% on tents ⛺",
        "n": "1",
        "emotions": "Luck",
        "brief": "",
        "zap": "7",
    }
    answer = client.post(f"{sender['url']}/drafts", data=form, headers=sender["auth"]).json()
    assert [each["emotions"] for each in answer["suggestions"]] == [["luck"]]


def test_a_redelivered_draft_makes_one_job_for_the_senders_brand(client, sender):
    call = {"subject": "Boots", "brand": "other", "callback_url": "https://example.com/back"}
    first, again = (
        client.post(f"{sender['url']}/drafts", json=call, headers=sender["auth"]) for _ in "12"
    )
    assert (first.status_code, first.json()["brand"]) == (202, "acme")
    assert first.json()["id"] == again.json()["id"]


def test_a_late_redelivery_does_not_undo_newer_counts(client, sender, engine):
    def deliver(message, clicks):
        variants = [{"Subject": "Boots", "clicks": clicks}, {"Subject": "Hats", "clicks": "1.0%"}]
        event = {
            "type": "x",
            "data": {"campaign_id": 7, "delivered": "1,000", "variants": variants},
        }
        response = client.post(
            f"{sender['url']}/results", **signed(sender["secret"], event, message)
        )
        return response.raise_for_status().json()["added"]

    assert [deliver("m1", 5), deliver("m2", 50), deliver("m1", 5)] == [2, 0, 2]
    stored = [each[:4] for each in load_history(engine, "acme").variants]
    assert stored == [("7", "Boots", 1000, 50), ("7", "Hats", 1000, 10)]


@pytest.mark.parametrize(
    "body", [b"[" * 9999, b"7", b"[7]", b'{"subject": "A"}', json.dumps(ROW | {"clicks": 999})]
)
def test_impossible_results_are_refused(client, sender, body):
    response = client.post(f"{sender['url']}/results", content=body, headers=sender["auth"])
    assert response.status_code == 422
