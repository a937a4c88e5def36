import socket
from pathlib import Path

import local_wiki
import pytest
from web_double import article, running

from claimcourt.corpora.web import client
from claimcourt.corpora.web.client import Client, Web
from claimcourt.corpora.web.settings import WebSettings

FERRY = """{| class="infobox"\n! Operator\n| Saltmere Harbour Trust\n|}
The '''Saltmere ferry''' crosses the [[River Ouse|estuary]] in %s minutes.<ref>The ferry is haunted. Daily Tale.</ref>
== Fares ==
The ferry is not free. Bicycles travel on the lower deck.
== References ==
<references />"""


@pytest.fixture(autouse=True)
def only_this_machine(monkeypatch):
    """No name is looked up but those that a test has put in this table, and nothing else is connected to."""
    names, look_up, connect = {"127.0.0.1": ["127.0.0.1"]}, socket.getaddrinfo, socket.socket.connect

    def faked(host, port, *arguments, **settings):
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        numeric = {"type": socket.SOCK_STREAM, "flags": socket.AI_NUMERICHOST}
        return [found for address in names[host] for found in look_up(address, port, **numeric)]

    def guarded(own, address):
        assert address[0] == "127.0.0.1", f"A test tried to connect to {address}."
        return connect(own, address)

    monkeypatch.setattr(socket, "getaddrinfo", faked)
    monkeypatch.setattr(socket.socket, "connect", guarded)
    monkeypatch.setattr("claimcourt.corpora.web.transport.getproxies", dict)
    monkeypatch.setattr(client, "_PAUSES", (0.01, 0.01))
    monkeypatch.setattr("claimcourt.corpora.web.hosts._KNOWN", {})  # a port may have been an earlier test's
    return names


@pytest.fixture
def names(only_this_machine):
    return only_this_machine


@pytest.fixture
def site():
    with running() as one:
        yield one


@pytest.fixture
def other_site():
    with running() as one:
        yield one


@pytest.fixture
def web():
    def made(home=None, allow_private=True, reuse=True, **settings):
        shared = Client(Path(".claimcourt"), WebSettings(**{"rate": 1000} | settings), allow_private, reuse)
        return Web(shared, home, is_service=bool(home))

    return made


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    if not local_wiki.is_installed():
        pytest.skip("MediaWiki is not installed: run scripts/install_mediawiki.sh")
    revisions = [
        ("Saltmere ferry", FERRY % "ninety", "2015-03-01T09:00:00Z"),
        ("Saltmere ferry", FERRY % "forty", "2022-06-01T09:00:00Z"),
        ("Old Grey Lady", "#REDIRECT [[Skerry Light]]", "2021-01-01T09:00:00Z"),
        ("Skerry Light", "Skerry Light is a granite lighthouse. It was automated in 1987.", "2021-01-01T09:00:00Z"),
    ]
    local_wiki.create(folder := tmp_path_factory.mktemp("wiki") / "wiki", revisions)
    with local_wiki.serving(folder) as url:
        yield url


@pytest.fixture
def configure(write):
    """Writes config.toml, with no pause between requests."""
    return lambda text="", web="": write(".claimcourt/config.toml", f"{text}\n[web]\nrate = 1000\n{web}")


@pytest.fixture
def searching(site, other_site, configure):
    """Sets up a SearXNG that finds these pages, by their paths."""

    def set_up(more="", **pages):
        configure(f'[source.searxng]\nurl = "{site.url}"\n{more}')
        other_site.pages |= {
            f"/{path}": article(page) if isinstance(page, str) else page for path, page in pages.items()
        }
        site.be_searxng([f"{other_site.url}/{path}" for path in pages])
        return {"outside": "searxng", "allow_private": True}

    return set_up
