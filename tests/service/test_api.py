import pytest
import regex

from data.store.feedback import load_feedback
from safety_filter.classifier import Classifier
from service.api.limits import MAX_BODY_BYTES

FEEDBACK = {"draft": "Boots", "subject": "New boots", "action": "reject"}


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


def test_a_repeated_request_is_remembered_until_the_rules_change(client):
    def improve():
        answer = client.post("/v1/improve", json={"subject": "Save 20% on lamps"}).json()
        return [each["subject"] for each in answer["suggestions"]]

    def generated():
        [row] = regex.findall(r'_count.stage="generate". (\S+)', client.get("/metrics").text)
        return row

    first, before = improve(), generated()
    assert (improve(), generated()) == (first, before)
    client.put("/v1/rules", json={"banned_words": [first[0]]})
    assert first[0] not in improve()


def test_too_many_requests_are_refused_with_a_time_to_retry(connect):
    client = connect(requests_a_minute=2)
    responses = [client.get("/v1/rules") for _ in range(3)]
    assert [each.status_code for each in responses] == [200, 200, 429]
    assert 1 <= int(responses[2].headers["retry-after"]) <= 30


def test_an_outside_models_lines_pass_the_same_filter_and_are_labelled(connect, receiver):
    lines = '1. "Camp out: 20% off tents"\n2. Tents: 50% off\n3. Save 20% on tents'
    endpoint = receiver(lambda _: (200, {"choices": [{"message": {"content": lines}}]}))
    request = {"subject": "Save 20% on tents", "n": 10, "include_rejected": True}
    answer = connect(llm_url=endpoint.url).post("/v1/improve", json=request).json()
    outside = [each["subject"] for each in answer["suggestions"] if each["source"] == "llm"]
    assert outside == ["Camp out: 20% off tents"]
    assert "Tents: 50% off" in [each["subject"] for each in answer["rejected"]]
    broken = connect(llm_url=receiver(lambda _: (500, {})).url)
    assert broken.post("/v1/improve", json=request).json()["suggestions"]


def test_results_imported_from_the_campaign_tool_find_their_plan(client):
    plan = {"draft": "Zoo", "lines": ["Ape"], "list_size": 9000, "campaign_id": "k1"}
    client.post("/v1/tests", json=plan).raise_for_status()
    client.post("/v1/history", content="campaign,subject,sent,clicks\nk1,Zoo,900,9\nk1,Ape,900,40")
    arms = client.get("/v1/results?campaign_id=k1").json()["arms"]
    assert [(arm["subject"], arm["source"], arm["control"]) for arm in arms] == [
        ("Zoo", "person", True),
        ("Ape", "copylift", False),
    ]


def test_a_test_in_waves_keeps_its_numbering_and_survives_an_export(client):
    plan = {"draft": "Zoo", "lines": ["Ape"], "list_size": 90_000, "in_waves": True}
    test = client.post("/v1/tests", json=plan).json()["id"]
    arms = [{"recipients": 2500, "clicks": 50}, {"recipients": 11_000, "clicks": 380}]
    verdict = client.put(f"/v1/tests/{test}/results", json={"arms": arms}).json()["verdict"]
    assert [len(client.post(f"/v1/tests/{test}/waves").json()["waves"]) for _ in "12"] == [2, 2]
    client.post("/v1/history?brand=copy", content=client.get("/v1/history/export").content)
    assert client.get(f"/v1/results?brand=copy&campaign_id={test}").json()["verdict"] == verdict
    assert "“Ape” won" in verdict
