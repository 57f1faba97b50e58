import json
import threading
from datetime import timedelta
from ipaddress import ip_address, ip_network

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook

from data.settings import Settings
from data.store import endpoints, outbox, schema
from data.store.database import now
from data.store.endpoints import Event
from service.webhooks import dispatcher
from service.webhooks.destinations import is_allowed
from tests.servers import free_port, until


@pytest.fixture
def delivering(engine):
    with dispatcher.Dispatcher(Settings(webhook_networks="127.0.0.1/32"), engine).running():
        yield


def announce(engine, url, brand="acme", times=1):
    endpoint = endpoints.add_endpoint(engine, brand, url, [Event.JOB_FINISHED])
    with engine.begin() as connection:
        for _ in range(times):
            outbox.announce(connection, brand, Event.JOB_FINISHED, {"id": "é"})
    return endpoint


def tried(engine, times, brand="acme"):
    return until(
        lambda: [d for d in outbox.list_deliveries(engine, brand, 1) if len(d.log) == times]
    )[0]


def hurry(engine):
    with engine.begin() as connection:
        connection.execute(
            update(schema.deliveries).filter_by(status="pending").values(next_at=now())
        )


@pytest.mark.usefixtures("delivering")
def test_a_receiver_that_is_down_then_failing_gets_its_event_later(engine, receiver):
    port, answers = free_port(), iter([(500, {}), (429, {}, {"Retry-After": "7200"}), (204, None)])
    endpoint = announce(engine, f"http://127.0.0.1:{port}/in?x=1")
    assert "no answer" in tried(engine, 1).log[0].error
    server, waits = receiver(lambda _: next(answers), port), []
    rotated = endpoints.rotate_secret(engine, "acme", endpoint.id)
    for times in (2, 3, 4):
        hurry(engine)
        delivery = tried(engine, times)
        waits.append(delivery.next_at and delivery.next_at - delivery.log[-1].at)
    assert timedelta(minutes=5) <= waits[0] <= timedelta(minutes=7)
    assert waits[1] >= timedelta(hours=2)
    assert delivery.status == "delivered"
    assert {(c.path, c.headers["webhook-id"]) for c in server.calls} == {("/in?x=1", delivery.id)}
    for secret in (endpoint.secret, rotated.secret):
        event = Webhook(secret).verify(server.calls[-1].body, dict(server.calls[-1].headers))
        assert (event["type"], event["data"]) == ("job.finished", {"brand": "acme", "id": "é"})


@pytest.mark.usefixtures("delivering")
def test_a_slow_receivers_backlog_delays_no_other(engine, receiver):
    released = threading.Event()
    slow, quick = receiver(lambda _: (released.wait(60) and 200, {})), receiver()
    announce(engine, slow.url, "slow", times=120)
    until(lambda: slow.calls)
    announce(engine, quick.url)
    assert tried(engine, 1).status == "delivered"
    assert len(slow.calls) <= outbox.AT_ONCE_A_RECEIVER
    released.set()


@pytest.mark.usefixtures("delivering")
def test_a_receiver_that_never_answers_is_given_up_on(engine, receiver, monkeypatch):
    monkeypatch.setattr(dispatcher, "PATIENCE_SECONDS", 0.3)
    announce(engine, receiver(lambda _: (threading.Event().wait(2) or 200, {})).url)
    assert tried(engine, 1).log[0].error == "no answer (TimeoutError)"


@pytest.mark.usefixtures("delivering")
def test_a_redirect_is_not_followed(engine, receiver):
    elsewhere = receiver()
    announce(engine, receiver(lambda _: (307, {}, {"Location": elsewhere.url})).url)
    assert (tried(engine, 1).status, elsewhere.calls) == ("pending", [])


@pytest.mark.usefixtures("delivering")
def test_410_disables_an_endpoint_until_a_replay(engine, receiver):
    answers = iter([(410, {}), (200, {})])
    announce(engine, receiver(lambda _: next(answers)).url)
    delivery = tried(engine, 1)
    assert delivery.status == "failed"
    assert endpoints.list_endpoints(engine, "acme")[0].disabled_at
    outbox.replay(engine, "acme", delivery.id)
    assert tried(engine, 2).status == "delivered"
    assert not endpoints.list_endpoints(engine, "acme")[0].disabled_at


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_by_default_nothing_reaches_this_machine_by_any_name(engine, receiver, host):
    server = receiver()
    announce(engine, server.url.replace("127.0.0.1", host))
    with dispatcher.Dispatcher(Settings(), engine).running():
        assert "private" in tried(engine, 1).log[0].error
    assert server.calls == []


@pytest.mark.usefixtures("delivering")
def test_a_name_is_connected_to_by_its_checked_address_and_keeps_its_host_header(engine, receiver):
    server = receiver()
    announce(engine, server.url.replace("127.0.0.1", "localhost"))
    assert tried(engine, 1).status == "delivered"
    assert server.calls[0].headers["host"].startswith("localhost:")
    assert json.loads(server.calls[0].body)["type"] == "job.finished"


def test_which_addresses_are_allowed():
    private = """10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 ::
        fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""
    assert [each for each in private.split() if is_allowed(ip_address(each), [])] == []
    assert all(is_allowed(ip_address(each), []) for each in ("93.184.215.14", "2606:2800::1"))
    assert is_allowed(ip_address("10.1.2.3"), [ip_network("10.1.0.0/16")])


def test_a_plainly_private_url_is_refused_when_given(client):
    for url in ("http://10.0.0.1/", "http://localhost/", "ftp://example.com/"):
        assert client.post("/v1/webhooks", json={"url": url}).status_code == 422
        job = {"subjects": ["Boots"], "callback_url": url}
        assert client.post("/v1/jobs", json=job).status_code == 422


def test_an_event_is_lost_with_the_transaction_that_wrote_it(engine):
    endpoints.add_endpoint(engine, "acme", "https://example.com/", [Event.JOB_FINISHED])
    with engine.connect() as connection:
        outbox.announce(connection, "acme", Event.JOB_FINISHED, {})
        connection.rollback()
    assert outbox.pending_deliveries(engine) == 0
