from ipaddress import IPv6Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.corpora.web.addresses import is_public, look_up, parsed, require_public, site_of
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.settings import WebSettings, domain_levels

PRIVATE = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16"
PRIVATE += " 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4"


@given(st.sampled_from(PRIVATE.split()).flatmap(lambda one: st.ip_addresses(network=ip_network(one))))
def test_a_private_address_is_private_however_it_is_wrapped(address):
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    for spelt in (address, f"::ffff:{address}", f"64:ff9b::{address}", f"::{address}", six_to_four):
        assert not is_public(str(spelt))


@pytest.mark.parametrize("address", ["::1", "::", "fe80::1%eth0", "fd00::7", "fec0::1", "ff0e::1", "64:ff9b:1::1"])
def test_ipv6_has_private_addresses_too(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_a_public_address_is_public(address):
    assert is_public(address)


def test_one_private_address_among_a_names_refuses_it(names):
    names |= {"open.example": ["93.184.216.34"], "mixed.example": ["93.184.216.34", "10.0.0.7"]}
    require_public("open.example", look_up("open.example"))
    with pytest.raises(FetchError, match=r"mixed\.example is a private address.*--allow-private"):
        require_public("mixed.example", look_up("mixed.example"))


@pytest.mark.parametrize("number", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1"])
def test_a_number_in_disguise_goes_by_what_the_system_reads_it_as(names, number):
    names[number] = [number]
    assert look_up(str(parsed(f"http://{number}/").host)) == ["127.0.0.1"]


@pytest.mark.parametrize(
    "address", ["file:///etc/hosts", "ftp://a.example/", "http://", "http://me:secret@a.example/", "http://a:99999/"]
)
def test_only_plain_web_addresses_are_taken(address):
    with pytest.raises(FetchError) as raised:
        parsed(address)
    assert raised.value.problem == "refused"
    assert "secret" not in str(raised.value)


def test_an_address_has_one_spelling():
    assert parsed(" HTTPS://Bücher.Example:443/a/../b c#top ").url == "https://xn--bcher-kva.example/b%20c"
    assert parsed("http://a.example/x\r\nHost: b").url == "http://a.example/x%0D%0AHost:%20b"


def test_a_site_is_the_domain_that_its_owner_registered():
    hosts = "www.bbc.co.uk", "news.bbc.co.uk.", "ann.github.io", "127.0.0.1:81", "intranet"
    assert [site_of(f"http://{one}/") for one in hosts] == [
        *["bbc.co.uk"] * 2,
        "ann.github.io",
        "127.0.0.1",
        "intranet",
    ]


def test_the_longest_domain_that_is_set_decides_trust():
    table = {"gov.uk": "High", "blog.gov.uk": "never", "who": {"int": "normal"}, "https://www.A.example/": "normal"}
    settings = WebSettings(trust=domain_levels(table))
    hosts = "ons.gov.uk", "x.blog.gov.uk", "www.who.int", "a.example", "notgov.uk", "gov.uk.evil.example"
    assert [settings.trust_in(f"https://{one}/") for one in hosts] == [
        "high",
        "never",
        "normal",
        "normal",
        "low",
        "low",
    ]
