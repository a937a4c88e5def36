import re
from pathlib import Path

import pytest
from visiting import Page, finished, until

from claimcourt import Document

BEACH, TOWER = "The beach is safe.", "The tower is granite."
SIGNED = {"reviewer": "Night desk", "reason": "Seen  twice."}


@pytest.mark.parametrize(
    "ruling", [{}, {"action": "overrule", "overrule": "REFUTED"}, {"action": "strike", "strike": "E1"}]
)
def test_a_double_click_records_one_ruling_and_reports_no_failure(client, town, ruling):
    page = Page(client, f"/verdicts/{(name := town.verify(BEACH).verdict_id)}")
    for _ in range(2):
        assert not page.press("Sign the ruling", **SIGNED, **ruling).alert
    refused = page.press("Sign the ruling", **SIGNED, action="overrule", overrule="SUPPORTED")
    assert "Night desk has already" in refused.alert and "Sign again" in refused.alert
    assert refused.html.xpath("//input[@name='reason']/@value") == [SIGNED["reason"]]
    assert len(client.get(f"/v1/verdicts/{name}/rulings").json()) == 1


def test_totals_and_filters_go_by_the_ruling_and_it_shows_on_every_hearing(client, town):
    batch = client.post("/v1/batches", json={"claims": [{"claim": TOWER}, {"claim": "The ferry is free."}]}).json()
    old = finished(client, batch)[0]["verdict_id"]
    town.review(old, overrule="REFUTED", **SIGNED)
    town.ingest(Document("seals", "Seals breed in autumn."))
    assert "Night desk overruled" in Page(client, f"/verdicts/{town.verify(TOWER).verdict_id}").text()
    for path in ("/verdicts", f"/batches/{batch['id']}"):
        assert Page(client, path).text("//select[@name='verdict']/option") == "All (2) Refuted (2)"
        assert "RefutedBy a reviewer. Court: Supported" in Page(client, f"{path}?verdict=REFUTED").text()
        assert "0 of 2 match" in Page(client, f"{path}?verdict=SUPPORTED").text()
    assert len(client.get("/v1/claims?standing=REFUTED").json()) == 2
    assert "Refuted 2" in Page(client, f"/v1/batches/{batch['id']}/download?format=html").text()


def test_next_goes_on_from_where_one_is_in_the_queue(client, town):
    list(town.verify_many([BEACH, "The beach is not safe.", "Safe is the beach."]))
    first, second, third = (f"/verdicts/{one.verdict_id}" for one in town.queue())
    assert [Page(client, path).link("Next") for path in (first, second, third)] == [second, third, first]
    assert Page(client, second).press("Sign the ruling", **SIGNED).link("Next in the queue (2 more)") == third


def test_a_batch_is_cancelled_stays_so_after_a_restart_and_can_go_on(town, serving, gate):
    claims = "\n".join(f"The tower has lamp w{number}." for number in range(12))
    with serving() as client:
        page = Page(client, "/").press("See how it is read", files={"file": ("claims.txt", claims)})
        page = page.press("Check them all")
        until(lambda: gate.batches)
        assert "It was cancelled" in page.press("Cancel the batch").text()
        gate.set()
        for _ in range(12):  # each would give the batch a turn
            client.post("/v1/search", json={"query": "tower"})
    with serving() as client:
        client.post("/v1/search", json={"query": "tower"})
        batch = client.get(f"/v1{page.path}").json()
        assert (batch["status"], batch["done"]) == ("cancelled", 1)
        assert "All 12 checked" in Page(client, page.path).press("Check the rest").settled().text()
        assert client.post(f"/v1{page.path}/cancel").json()["status"] == "done"


@pytest.mark.parametrize(
    ("path", "button", "sent", "said"),
    [
        ("/", "Check", {"claim": " ? "}, "claim"),
        ("/", "See how it is read", {}, "“file” is missing"),
        ("/documents?text=a", "Add", {"files": {"files": ("a.jsonl", '{"body": "It is."}')}}, "Head the column"),
        ("/documents", "Add", {"files": {"files": ("a.txt", "It is.")}, "trust": "total"}, "“trust”"),
        ("/drafts", "Check the draft", {"files": {"file": ("a.txt", b"a" + b"\0" * 301)}}, "as UTF-8"),
    ],
)
def test_a_refused_form_leads_back_to_its_page_and_speaks_of_no_flag(client, path, button, sent, said):
    page = Page(client, path).press(button, **sent)
    assert page.path.startswith(path.partition("?")[0] + "?") and said in page.text("//*[@role]")
    assert not re.search(r"--\w|`claimcourt|body\.\w", page.text())


def test_a_fault_that_takes_a_terminal_goes_to_the_server_s_log_and_the_claim_is_kept(client, town, caplog):
    town.verify(BEACH)
    Path(".claimcourt/keys/signing.key").unlink()
    page = Page(client, "/").press("Check", claim=TOWER)
    assert "is missing. Whoever runs this server" in page.alert and "--" not in page.alert
    assert page.text("//textarea") == TOWER and "key --rotate" in caplog.text


def test_a_browser_is_never_given_an_error_as_json(town, serving, monkeypatch):
    followed = {"Sec-Fetch-Mode": "navigate"}
    with serving() as client:
        monkeypatch.setattr("claimcourt.web.guard.BODY_BYTES", 100)
        monkeypatch.setattr("claimcourt.web.pages.Jobs", lambda _: 1 / 0)
        answers = [
            client.get("/v1/verdicts/0123456789ab/report", headers=followed),
            client.get("/queue", headers={"Host": "rebound.example"}),
            client.post("/claims", data={"claim": "x" * 200}),
            client.get("/queue?sort=size"),
            client.get("/claims"),
            client.get("/"),
        ]
        assert client.get("/v1/verdicts/0123456789ab/report").json()["error"]
    assert [one.status_code for one in answers] == [404, 400, 413, 422, 405, 500]
    assert all("That didn" in one.text and not re.search(r"--\w|`", one.text) for one in answers)


@pytest.mark.parametrize("referrer", ["https://other.example//other.example/x", "http://[", "/\\other.example", ""])
def test_a_refused_form_never_leads_off_the_desk(client, referrer):
    assert re.match(r"/[^/\\]", client.post("/batches", headers={"Referer": referrer}).headers["location"])
