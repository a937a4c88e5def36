import threading
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import lxml.html
import pytest
from web_double import article

from claimcourt import Document
from claimcourt.errors import InputError
from claimcourt.web.desk import Desk
from claimcourt.web.guard import Access
from claimcourt.web.outside import Outside
from claimcourt.web.server import Server

OPEN = "The museum opens on Mondays."


@pytest.fixture
def desk(models):
    def start(*sources, **allowed):
        server = Server(Desk(Path(".claimcourt"), outside=Outside(sources, **allowed)), Access(), 0)
        (thread := threading.Thread(target=server.run)).start()
        stack.callback(thread.join)
        stack.callback(server.stop)
        return stack.enter_context(
            httpx.Client(base_url=server.url, timeout=60, trust_env=False, follow_redirects=True)
        )

    with ExitStack() as stack:
        yield start


def shown(response):
    return " ".join(lxml.html.fromstring(response.text).text_content().split())


def until(ask, is_done):
    for _ in range(1200):
        if is_done(answer := ask()):
            return answer
        time.sleep(0.05)
    raise AssertionError("It was never finished.")


def marked(client, path):
    return shown(until(lambda: client.get(path), lambda page: "data-running" not in page.text))


def test_it_contacts_nobody_unless_it_was_started_so(empty, searching, desk, site, other_site):
    searching(museum=OPEN)
    empty.ingest(Document("ferry", "The ferry is free."))
    client, address = desk(allow_private=True), f"{other_site.url}/museum"
    draft = f"The museum [opens on Mondays]({address})."
    assert "--fetch" in client.post("/v1/pages", json={"addresses": [address]}).json()["error"]
    assert "does not fetch" in shown(client.post("/documents/pages", data={"addresses": address}))
    assert client.post("/v1/verify", json={"claim": OPEN, "outside": "searxng"}).status_code == 422
    assert client.post("/v1/verify", json={"claim": OPEN}).json()["verdict"] == "NOT_ENOUGH_INFO"
    assert client.post("/v1/check", json={"text": draft}).json()["findings"][0]["citation"] == "source_not_in_corpus"
    assert "not in the corpus" in marked(client, client.post("/drafts", data={"text": draft}).url)
    assert not site.seen + other_site.seen


def test_a_submitted_address_is_neither_private_nor_a_path(configure, desk, site, write):
    configure()
    client, site.pages["/a"] = desk(fetch=True), article(OPEN)
    [refused] = client.post("/v1/pages", json={"addresses": [f"{site.url}/a"]}).json()["failures"]
    assert "is a private address" in refused
    assert "is a private address" in marked(
        client, client.post("/drafts", data={"text": f"It [is open]({site.url}/a) today."}).url
    )
    for addresses in ([str(write("own.txt", "Secret.").resolve())], [""], [], [site.url] * 21):
        assert client.post("/v1/pages", json={"addresses": addresses}).status_code == 422
    assert (
        ">example.org/typed</textarea>" in client.post("/documents/pages", data={"addresses": "example.org/typed"}).text
    )
    assert (site.seen, client.get("/v1/documents").json()) == ([], [])


def test_a_page_is_added_by_address_and_a_change_is_noticed(configure, desk, site):
    configure()
    client, site.pages["/a"] = desk(fetch=True, allow_private=True), article(OPEN)
    assert "1 added" in shown(client.post("/documents/pages", data={"addresses": f" {site.url}/a\r\n\r\n"}))
    assert client.post("/v1/verify", json={"claim": OPEN}).json()["verdict"] == "SUPPORTED"
    site.pages["/a"] = article("The museum opens not on Mondays.")
    assert client.post("/v1/pages", json={"addresses": [f"{site.url}/a"]}).json()["changed"] == 1
    assert [one["new"]["verdict"] for one in client.post("/v1/recheck").json()["changes"]] == ["REFUTED"]


def test_a_drafts_slow_link_holds_up_nobody(configure, desk, site):
    configure()
    client, asked, let_go = desk(fetch=True, allow_private=True), threading.Event(), threading.Event()
    site.pages["/a"] = lambda _: asked.set() or (let_go.wait(60) and article(OPEN))
    draft = f"The museum [opens on Mondays]({site.url}/a). The ferry [is free]({site.url}/gone)."
    path = client.post("/drafts", data={"text": draft}).url
    assert asked.wait(60)
    assert client.post("/v1/verify", json={"claim": OPEN, "context": OPEN}).json()["verdict"] == "SUPPORTED"
    let_go.set()
    page = marked(client, path)
    assert "Supported 1" in page
    assert f"The cited link is dead. {site.url}/gone: 127.0.0.1:{site.server_port} answered 404" in page
    assert client.post("/v1/check", json={"text": draft}).json()["findings"][1]["citation"] == "dead_link"


def test_with_a_source_it_needs_no_corpus_and_shows_what_it_sent(searching, desk, site, other_site):
    searching(museum=(200, {"Content-Type": "text/html"}, article(OPEN, "&lt;script&gt;Hours")))
    client = desk("searxng", allow_private=True)
    assert "are sent to searxng" in shown(client.get("/"))
    page = client.post("/claims", data={"claim": OPEN})
    assert f"To searxng ({site.url}): “{OPEN}” Found {other_site.url}/museum." in shown(page)
    assert "<script>Hours" not in page.text
    source = shown(client.get(lxml.html.fromstring(page.text).xpath("//figcaption//a/@href")[0]))
    assert f"{other_site.url}/museum, as it was when it was fetched" in source
    batch = client.post("/v1/batches", json={"claims": [{"claim": "The museum opens not on Mondays."}]}).json()["id"]
    [row] = until(lambda: client.get(f"/v1/batches/{batch}/verdicts").json(), bool)
    assert row["verdict"] == "REFUTED"
    assert "Supported 1" in marked(client, client.post("/drafts", data={"text": OPEN}).url)


def test_a_source_that_is_not_set_up_stops_it_at_the_start(desk):
    with pytest.raises(InputError, match="set `url`"):
        desk("searxng")
