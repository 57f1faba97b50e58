import pytest
from fastapi.testclient import TestClient

from data.store.feedback import load_feedback
from data.store.keys import Role, create_key
from safety_filter.classifier import Classifier
from service.api.app import create_app
from service.api.limits import MAX_BODY_BYTES
from service.served import ServedModels

FEEDBACK = {"draft": "Boots", "subject": "New boots", "action": "reject"}
ROUTES = {
    ("POST", "/v1/improve"): {"subject": "Boots"},
    ("POST", "/v1/check"): {"draft": "Boots", "candidates": ["New boots"]},
    ("POST", "/v1/rank"): {"subjects": ["Boots"]},
    ("POST", "/v1/feedback"): FEEDBACK,
    ("GET", "/v1/rules"): None,
    ("PUT", "/v1/rules"): {},
}


@pytest.fixture
def client(engine, settings, starter, monkeypatch):
    # The shipped models are already in memory; loading them for each test would take minutes.
    monkeypatch.setattr(ServedModels, "_open", lambda *_: starter)
    _, secret = create_key(engine, Role.MARKETER)
    app = create_app(engine, ServedModels(settings, engine))
    return TestClient(
        app, headers={"Authorization": f"Bearer {secret}"}, raise_server_exceptions=False
    )


def assert_problem(response, status, detail=""):
    assert response.status_code == response.json()["status"] == status
    assert response.headers["content-type"] == "application/problem+json"
    assert detail in response.json()["detail"]


def test_improve(client, starter):
    answer = client.post("/v1/improve", json={"subject": "Save 20% on tents", "n": 2}).json()
    assert (answer["model"], answer["keep_draft"]) == (starter.manifest.id, False)
    assert len(answer["suggestions"]) == 2
    assert {"subject", "emotions", "score", "expected_lift"} <= set(answer["suggestions"][0])


def test_check_and_rank_echo_each_subject_as_sent(client):
    sent = ["  Take 30% off tents ", "Take 20% off tents", "Take 20% off tents"]
    checked = client.post("/v1/check", json={"draft": "Save 20% on tents", "candidates": sent})
    ranked = client.post("/v1/rank", json={"subjects": sent})
    for response in (checked, ranked):
        assert [result["subject"] for result in response.json()["results"]] == sent
    assert [r["reasons"] for r in checked.json()["results"]] == [["changes '20%' to '30%'"], [], []]


def test_every_documented_route_is_guarded_below(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {(m.upper(), path) for path in paths for m in paths[path] if "/v1/" in path} == set(
        ROUTES
    )


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_route_needs_a_key_for_the_brand(client, engine, method, path):
    _, other = create_key(engine, Role.ADMIN, ["other"])
    for header, status in (("", 401), ("Bearer wrong", 401), (f"Bearer {other}", 403)):
        response = client.request(
            method, path, json=ROUTES[method, path], headers={"Authorization": header}
        )
        assert_problem(response, status)


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/docs"])
def test_probes_and_docs_need_no_key(client, path):
    assert client.get(path, headers={"Authorization": ""}).status_code == 200


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ({"subject": " "}, "empty"),
        ({"subject": " | LUCK"}, "empty"),
        ({"subject": "a\x00b"}, "control character"),
        ({"subject": "Boots\n| LUCK"}, "control character"),
        ({"subject": "a " * 151}, "300 visible"),
        ({"subject": "Boots", "emotions": ["joy"]}, "unknown emotion 'joy'"),
        ({"subject": "Boots", "n": 0}, "n: "),
        ({"subject": "Boots", "brand": "../x"}, "brand"),
        ({"subject": "Boots", "max_lenght": 5}, "max_lenght"),
        ([], "body"),
    ],
)
def test_a_bad_request_gets_problem_details(client, body, detail):
    assert_problem(client.post("/v1/improve", json=body), 422, detail)


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"{", 400),
        (b"\xff\xfe\xfd", 400),
        (b"[" * 100_000, 400),
        (b'{"subject": "a\\ud800"}', 422),
        (b" " * (MAX_BODY_BYTES + 1), 413),
        (iter([b" " * MAX_BODY_BYTES, b" "]), 413),
    ],
    ids=["cut off", "not text", "nested", "half a character", "too large", "too large, chunked"],
)
def test_a_bad_body_gets_problem_details(client, content, status):
    headers = {"Content-Type": "application/json"}
    assert_problem(client.post("/v1/improve", content=content, headers=headers), status)


def test_if_the_filter_fails_no_line_leaves(client, monkeypatch):
    def crash(*_):
        raise RuntimeError("secret detail")

    monkeypatch.setattr(Classifier, "probabilities", crash)
    response = client.post("/v1/improve", json={"subject": "Save 20% on tents"})
    assert_problem(response, 500)
    assert "secret" not in response.text
    assert "tents" not in response.text


def test_saved_rules_apply_to_their_brand_alone(client):
    client.put("/v1/rules?brand=Acme", json={"banned_words": ["take"]}).raise_for_status()
    assert client.get("/v1/rules?brand=acme").json()["banned_words"] == ["take"]
    request = {"draft": "Save 20% on tents", "candidates": ["Take 20% off tents"], "max_length": 90}
    for brand, reasons in (("acme", ["uses the banned word 'take'"]), ("other", [])):
        [result] = client.post("/v1/check", json=request | {"brand": brand}).json()["results"]
        assert result["reasons"] == reasons


def test_feedback_is_stored_for_its_brand(client, engine):
    assert client.post("/v1/feedback", json=FEEDBACK | {"brand": "acme"}).status_code == 201
    assert_problem(client.post("/v1/feedback", json=FEEDBACK | {"action": "edit"}), 422, "edited")
    assert [each.subject for each in load_feedback(engine, "acme")] == ["New boots"]
    assert load_feedback(engine, "default") == []
