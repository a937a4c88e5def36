import datetime
import gzip
import json
import ssl
import threading
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from web_double import HTML, JSON, Site, running

from claimcourt.corpora.web import addresses, hosts, transport
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.threads import side_by_side


def problem(fetch, address, match=""):
    with pytest.raises(FetchError, match=match or None) as raised:
        fetch(address)
    return raised.value.problem


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait, on a clock that only waiting moves."""
    asked = []
    monkeypatch.setattr(hosts, "time", type("Clock", (), {"sleep": asked.append, "monotonic": lambda: sum(asked)}))
    return asked


def test_a_link_does_not_reach_a_private_address(site, web, names):
    names["inside.example"], site.pages["/a"] = ["127.0.0.1"], "Secret"
    for host in ("127.0.0.1", "inside.example"):
        assert problem(web(allow_private=False).page, f"http://{host}:{site.server_port}/a", "private") == "refused"
    assert not site.seen


def test_the_users_own_address_may_be_private_but_not_where_it_redirects(site, other_site, web):
    site.pages |= {"/a": (302, {"Location": "/b"}, ""), "/b": "Ours", "/c": (302, {"Location": other_site.url}, "")}
    own = web(site.url, allow_private=False)
    assert own.own_page(f"{site.url}/a").body == b"Ours"
    assert problem(own.own_page, f"{site.url}/c", "--allow-private") == "refused"
    assert not other_site.seen


def test_the_cache_is_no_way_round_the_rule(site, web):
    site.pages["/a"] = "Secret"
    web().page(f"{site.url}/a")
    assert problem(web(allow_private=False).page, f"{site.url}/a") == "refused"


def test_it_connects_to_the_address_that_it_checked(site, web, monkeypatch):
    """Only the check knows this name, so a second lookup would fail."""
    monkeypatch.setattr(addresses, "look_up", lambda host: ["127.0.0.1"])
    site.pages["/a"] = "Here"
    assert web().page(f"http://once.example:{site.server_port}/a").body == b"Here"
    assert site.headers[-1]["Host"] == f"once.example:{site.server_port}"


def test_a_certificate_must_be_for_the_name_asked_for(web, names, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=safe.example")
    period = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, *period)
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName("safe.example")]), False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    Path("both.pem").write_bytes(secret + made.sign(key, hashes.SHA256()).public_bytes(pem))
    (serving := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("both.pem")
    site = Site()
    site.socket, site.pages["/a"] = serving.wrap_socket(site.socket, server_side=True), "Safe"
    names |= {"safe.example": ["127.0.0.1"], "other.example": ["127.0.0.1"]}
    with running(site):
        problem(web().page, f"https://safe.example:{site.server_port}/a", "secure connection")
        monkeypatch.setattr(transport, "_certificates", lambda: ssl.create_default_context(cafile="both.pem"))
        assert web().page(f"https://safe.example:{site.server_port}/a").body == b"Safe"
        problem(web().page, f"https://other.example:{site.server_port}/a", "secure connection")


def test_a_proxy_carries_public_requests_and_no_private_ones(site, other_site, web, names, monkeypatch):
    monkeypatch.setattr(transport, "getproxies", lambda: {"http": other_site.url})
    monkeypatch.setattr(transport, "proxy_bypass", lambda host: False)
    names["news.example"], site.pages["/a"], other_site.pages["/a"] = ["93.184.216.34"], "Direct", "By proxy"
    assert web(allow_private=False).page("http://news.example/a").body == b"By proxy"
    assert web().page(f"{site.url}/a").body == b"Direct"


@pytest.mark.parametrize(
    ("status", "expected"), [(404, "dead"), (410, "dead"), (402, "closed"), (403, "closed"), (500, "unreachable")]
)
def test_each_refusal_has_its_kind(site, web, status, expected):
    site.pages["/a"] = status, {}, "No"
    assert problem(web().page, f"{site.url}/a", f"answered {status}") == expected


def test_redirects_are_limited_and_keep_to_the_web(site, web):
    site.pages |= {"/a": (302, {"Location": "/a"}, ""), "/b": (302, {"Location": "file:///etc/hosts"}, "")}
    problem(web().page, f"{site.url}/a", "redirects more than 8 times")
    assert problem(web().page, f"{site.url}/b") == "refused"


def test_size_is_limited_once_unpacked(site, web):
    site.pages["/bomb"] = 200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bytes(5_000_000))
    site.pages["/endless"] = 200, HTML, iter(lambda: b"x" * 100_000, None)
    site.pages["/small"] = 200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"Fine")
    small = web(megabytes=1)
    assert [problem(small.page, f"{site.url}/{one}", "limit of 1 MB") for one in ("bomb", "endless")] == [
        "unreadable"
    ] * 2
    assert small.page(f"{site.url}/small").body == b"Fine"


def test_a_reply_that_drips_is_given_up(site, web):
    site.pages["/a"] = 200, HTML, iter(lambda: b"" if site.closing.wait(0.02) else b"x", b"")
    problem(web(site.url, timeout=0.3).own_page, f"{site.url}/a", "did not answer within 0.3 seconds")


def test_a_reply_that_is_cut_short_is_not_taken_for_the_page(site, web):
    site.pages["/a"] = 200, HTML | {"Content-Length": 100}, iter([b"The beach is safe"])
    problem(web().page, f"{site.url}/a", "broken reply")


def test_it_waits_as_long_as_it_is_asked_to_unless_that_is_too_long(site, web, waits, caplog):
    site.pages |= {"/a": [(429, {"Retry-After": 7}, ""), "Now"], "/b": (503, {"Retry-After": 3600}, "")}
    own = web(site.url)
    assert own.own_page(f"{site.url}/a").body == b"Now"
    assert waits == [0, 7]
    assert "Waiting 7 seconds" in caplog.text
    assert "`contact`" in caplog.text
    for path in ("b", "c"):
        problem(own.own_page, f"{site.url}/{path}", "no more requests in the next 3600 seconds")
    assert [one["status"] for one in own.requests] == [429, 200, 503]


def test_a_host_has_a_rate_which_its_robots_txt_may_lower(site, other_site, web, waits):
    other_site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 5"
    site.pages["/a"] = other_site.pages["/a"] = "Page"
    paced = web(rate=2)
    for one in (site, other_site):
        paced.page(f"{one.url}/a")
    assert waits == [0, 0.5, 0, 5]


def test_a_new_run_keeps_the_pace_of_the_last(site, web, waits):
    site.pages["/api"] = 200, JSON, "{}"
    for number in range(2):
        web(site.url, rate=2).ask_json(f"{site.url}/api", {"q": number}, dict)
    assert waits == [0, 0.5]


def test_a_refresh_is_a_redirect_and_keeps_to_the_same_rule(site, other_site, web):
    def stub(target, delay=2, within="{}"):
        return within.format(f'<meta HTTP-EQUIV="Refresh" content="{delay}; url=\'{target}\'">') + "<p>Stub</p>"

    site.pages |= {"/a": stub("/paper?x=1&amp;y=2"), "/paper": "Paper", "/away": stub(other_site.url), "/empty": ""}
    site.pages |= {
        "/slow": stub("/paper", 300),
        "/self": stub("/self"),
        "/js": stub("/paper", 0, "<noscript>{}</noscript>"),
    }
    own = web(site.url, allow_private=False)
    assert own.own_page(f"{site.url}/a").url == f"{site.url}/paper?x=1&y=2"
    for path in ("slow", "self", "js", "empty"):
        assert own.own_page(f"{site.url}/{path}").url == f"{site.url}/{path}"
    assert problem(own.own_page, f"{site.url}/away", "--allow-private") == "refused"
    assert not other_site.seen


def test_what_a_token_fetched_is_not_given_to_a_link(site, web):
    site.pages["/api"] = [(200, JSON, '{"pay": 1}'), (401, {}, "")]
    for _ in range(2):
        assert Web(web().client, site.url, True, token="s3cret").ask_json(f"{site.url}/api", {}, dict) == {"pay": 1}
    assert problem(web().page, f"{site.url}/api") == "closed"


def test_a_host_that_is_down_is_left_alone(site, web):
    own = web(site.url)
    site.pages["/a"] = lambda _: (200, {"Content-Length": 9}, iter([]))
    for _ in range(10):
        problem(own.own_page, f"{site.url}/a", "broken reply")
    assert len(site.seen) == 3


def test_a_host_that_only_errs_is_left_alone_too(site, web):
    site.pages["/a"] = 500, {}, ""
    own = web(site.url)
    for _ in range(10):
        problem(own.own_page, f"{site.url}/a", "500")
    assert len(site.seen) == 9


def test_robots_txt_is_obeyed_after_a_redirect_too(site, web):
    site.pages["/robots.txt"] = "User-agent: *\nAllow: /\n\nUser-agent: claimcourt\nDisallow: /*.pdf$\n"
    site.pages |= {"/a": "Open", "/b": (301, {"Location": "/x/b.pdf"}, ""), "/x/b.pdf": "Barred"}
    assert (one := web()).page(f"{site.url}/a").body == b"Open"
    assert problem(one.page, f"{site.url}/b", "robots.txt") == "refused"
    assert [path for path, _ in site.seen] == ["/robots.txt", "/a", "/b"]


def test_a_robots_txt_that_fails_allows_nothing(site, web):
    site.pages |= {"/robots.txt": (503, {}, ""), "/a": "Open"}
    assert problem(web().page, f"{site.url}/a") == "unreachable"
    assert not site.asked("/a")


def test_a_domain_that_is_never_trusted_is_not_contacted(site, web):
    assert problem(web(trust={"127.0.0.1": "never"}).page, site.url, "never") == "refused"
    assert not site.seen


def test_it_says_who_it_is_and_keeps_its_token_at_home(site, other_site, web):
    site.pages["/a"], other_site.pages["/"] = (302, {"Location": other_site.url}, ""), "Away"
    Web(web(contact="desk@example.org").client, site.url, True, token="s3cret").own_page(f"{site.url}/a")
    assert site.headers[0]["User-Agent"] == "claimcourt/0.1.0 (fact-checker; desk@example.org)"
    assert [one.headers[-1]["Authorization"] for one in (site, other_site)] == ["Bearer s3cret", None]


def test_a_reply_is_cached_between_runs_unless_it_is_an_error_or_damaged(site, web):
    site.pages["/api"] = [(200, JSON, json.dumps({"error": 1})), (200, JSON, json.dumps({"value": 2}))]

    def value(one):
        return one.ask_json(f"{site.url}/api", {"q": "a&b"}, lambda answer: answer["value"])

    problem(value, web(site.url), "did not answer as that service does")
    assert (value(web(site.url)), value(again := web(site.url)), len(site.seen)) == (2, 2, 2)
    assert again.requests == [{"url": f"{site.url}/api?q=a%26b", "status": 200, "cached": True}]
    [kept] = Path(".claimcourt/fetched").iterdir()
    kept.write_bytes(kept.read_bytes()[:-1])
    assert (value(web(site.url)), value(web(site.url, reuse=False)), len(site.seen)) == (2, 2, 4)
    web(cache_hours=0)
    assert not kept.exists()


def test_two_hosts_are_asked_at_once(site, other_site, web):
    both = threading.Barrier(2, timeout=20)
    site.pages["/a"] = other_site.pages["/a"] = lambda _: f"Number {both.wait()}"
    shared = web()
    replies = side_by_side(lambda one=one: shared.page(f"{one.url}/a") for one in (site, other_site))
    assert {reply.body for reply in replies} == {b"Number 0", b"Number 1"}
