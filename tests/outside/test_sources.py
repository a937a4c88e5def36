import json
from datetime import date
from itertools import islice

import pytest
from web_double import JSON, article

from claimcourt.corpora.web.proof import FETCHED
from claimcourt.corpora.web.replies import FetchError
from claimcourt.retrievers.sources.contract import LeftOut, Query
from claimcourt.retrievers.sources.europepmc import EuropePmc
from claimcourt.retrievers.sources.keywords import loosening
from claimcourt.retrievers.sources.mediawiki import MediaWiki, Wikipedia
from claimcourt.retrievers.sources.searxng import SearxNg

JATS = """<?xml version="1.0"?><!DOCTYPE article [<!ENTITY own SYSTEM "file:///etc/hosts">]><article>
<front><article-meta><abstract><p>Zinc shortens colds.</p></abstract></article-meta></front>
<body><sec><title>Results</title><p>Colds were <italic>two days</italic> shorter<xref ref-type="bibr">12</xref>.
&own;</p>
<table-wrap><table><tr><th>Arm</th><th>Days</th></tr><tr><td>Zinc</td><td>5</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref>Zinc cures everything.</ref></ref-list></back></article>"""


def paper(number, text="Zinc shortens colds.", **more):
    return {"id": str(number), "title": "A trial.", "abstractText": text, "firstPublicationDate": "2020-05-01"} | more


def found(source, web, text, most=None, **query):
    return list(islice(source.search(Query(text, **query), web), most))


def test_queries_loosen_and_hold_no_operators():
    assert loosening('Milhaud did NOT reach New York: "insource:/x/" OR 1921*') == [
        "milhaud new york insource reach 1921",
        "milhaud new york",
        "milhaud",
        "new york",
    ]


def test_a_wiki_gives_the_page_that_a_claim_names_in_two_requests(wiki, web):
    [page] = found(MediaWiki(wiki), own := web(wiki), "The Saltmere ferry takes two hours.", 1)
    assert (page.id, page.title) == (wiki.replace("api.php", "index.php/Saltmere_ferry"), "Saltmere ferry")
    assert "crosses the estuary in forty minutes." in page.text
    assert "Saltmere Harbour Trust" in page.text
    assert "haunted" not in page.text
    assert "[1]" not in page.text
    assert "Fares" in [place.heading for place in page.places]
    assert (page.metadata["date"], page.metadata[FETCHED]["url"]) == ("2022-06-01", own.requests[1]["url"])
    assert len(own.requests) == 2


def test_a_wiki_follows_a_redirect_and_searches_its_text(wiki, web):
    for text in ("The Old Grey Lady is pink.", "which lighthouse was automated"):
        assert [one.title for one in found(MediaWiki(wiki), web(wiki), text, 1)] == ["Skerry Light"]


def test_a_wiki_is_read_as_it_was_on_a_day(wiki, web):
    [old] = found(MediaWiki(wiki), web(wiki), "The Saltmere ferry is slow.", 1, as_of=date(2016, 1, 1))
    assert ("ninety minutes" in old.text, old.metadata["date"]) == (True, "2015-03-01")
    [none] = found(MediaWiki(wiki), web(wiki), "The Saltmere ferry is slow.", 1, as_of=date(2014, 1, 1))
    assert (none.problem, none.cause) == ("later", "it did not exist on 2014-01-01")


ODD = ["Zebras purr.", 'A|B "{{x}}" [[y]] -z* %00 Special:Version', "Это не так", "It is.", "渡轮免费" * 900]
ODD.append(" ".join(f"Достопримечательность{letter}" for letter in "абвгдежзиклмн"))


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_a_wiki_that_has_nothing_gives_nothing(wiki, web, text):
    assert found(Wikipedia(wiki.removesuffix("api.php")), web(wiki), text) == []


def test_a_wikis_error_is_a_failure_though_its_status_is_200(site, web):
    lagged = json.dumps({"error": {"code": "maxlag", "info": "Waiting for a database server: 9 seconds lagged."}})
    site.pages["/api.php"] = 200, JSON | {"Retry-After": 0}, lagged
    with pytest.raises(FetchError, match="the wiki said: Waiting for a database server"):
        found(MediaWiki(site.url), web(site.url), "The ferry is free.")
    assert [query["maxlag"] for query in site.asked("/api.php")] == ["5"] * 3


def test_a_busy_search_is_asked_again(site, web):
    nothing = {"query": {"general": {"server": "//wiki.example", "articlepath": "/wiki/$1"}, "search": []}}
    busy = {"error": {"code": "cirrussearch-too-busy-error", "info": "Search is currently too busy."}}
    site.pages["/api.php"] = [(200, JSON, json.dumps(one)) for one in (busy, nothing)]
    assert found(MediaWiki(site.url), web(site.url), "Zebras purr.", follows_up=True) == []
    assert len(site.seen) == 2


def test_europepmcs_bare_answer_is_not_taken_for_no_hits(site, web):
    site.be_europepmc([paper(1)])
    bare = 200, JSON, '{"version":"6.9"}'
    site.pages["/search"] = [bare, site.pages["/search"], bare]
    assert len(found(EuropePmc(site.url), web(site.url), "Zinc shortens colds.", 1)) == 1
    with pytest.raises(FetchError, match="Europe PMC sent an empty answer"):
        found(EuropePmc(site.url), web(site.url), "Zebras purr.")


def test_europepmc_gives_open_full_text_or_else_the_abstract(site, web):
    opened = {"isOpenAccess": "Y"}
    abstract = "<h4>Results</h4>Zinc shortens colds (p<a tenth, n>40)."
    site.be_europepmc([paper(1, pmcid="PMC1", **opened), paper(2, abstract, pmcid="PMC2", doi="10.1/b", **opened)])
    site.pages["/PMC1/fullTextXML"] = 200, {"Content-Type": "application/xml"}, JATS
    whole, short = found(EuropePmc(site.url), web(site.url), "Zinc shortens colds.")
    assert "Colds were two days shorter." in whole.text
    assert whole.tables
    assert "cures" not in whole.text
    assert "localhost" not in whole.text
    assert (short.id, short.origin) == ("https://europepmc.org/article/MED/2", "10.1/b")
    assert short.text == "Results\n\nZinc shortens colds (p<a tenth, n>40)."


def test_europepmc_leaves_out_what_is_retracted(site, web):
    notice = {"commentCorrectionList": {"commentCorrection": [{"type": "Retraction in", "id": "9"}]}}
    site.be_europepmc([paper(1, pubTypeList={"pubType": ["Retracted Publication"]}), paper(2, **notice)])
    assert [one.problem for one in found(EuropePmc(site.url), web(site.url), "Zinc shortens colds.")] == [
        "retracted"
    ] * 2


def test_europepmc_pages_loosens_and_keeps_to_a_day(site, web):
    site.be_europepmc([*map(paper, range(12)), paper(12, firstPublicationDate="2024-01-01")])
    papers = found(EuropePmc(site.url), web(site.url), "Zinc lengthens colds.", as_of=date(2021, 1, 1))
    assert len(papers) == 12
    assert [(one["query"].partition(" AND")[0], one["cursorMark"]) for one in site.asked("/search")] == [
        ("(zinc lengthens colds)", "*"),
        ("(zinc)", "*"),
        ("(zinc)", "10"),
    ]


def test_europepmcs_error_is_a_failure_though_its_status_is_200(site, web):
    site.pages["/search"] = 200, JSON, json.dumps({"errCode": 404, "errMsg": "Invalid page size provided."})
    with pytest.raises(FetchError, match="Europe PMC said: Invalid page size"):
        found(EuropePmc(site.url), web(site.url), "Zinc shortens colds.")


def test_searxng_gives_the_pages_and_never_its_snippets(site, other_site, web):
    snippet = {"content": "The ferry is free.", "publishedDate": "2023-02-03T00:00:00"}
    site.be_searxng([{"url": f"{other_site.url}/{name}", **snippet} for name in ("fares", "gone")])
    other_site.pages["/fares"] = article("A crossing costs four pounds.")
    page, gone = found(SearxNg(site.url), web(site.url), "!!g :fr The ferry is free.")
    assert (page.text, page.metadata["date"]) == ("A crossing costs four pounds.", "2023-02-03")
    assert (type(gone), gone.problem) == (LeftOut, "dead")
    assert [(one["q"], one["pageno"]) for one in site.asked("/search")] == [
        ("g fr The ferry is free.", n) for n in "12"
    ]


def test_a_search_result_may_not_be_private_even_on_the_search_engines_own_host(site, web):
    site.be_searxng([f"{site.url}/config"])
    [result] = found(SearxNg(site.url), web(site.url, allow_private=False), "The ferry is free.")
    assert (result.problem, site.asked("/config")) == ("refused", [])


def test_searxng_tells_failure_from_an_empty_reply(site, web):
    site.be_searxng([])
    assert found(SearxNg(site.url), web(site.url), "Zebras purr.") == []
    site.be_searxng([], down=[["google", "Suspended: CAPTCHA"]])
    with pytest.raises(FetchError, match=r"google \(Suspended: CAPTCHA\)"):
        found(SearxNg(site.url), web(site.url), "The ferry is free.")
    for status, hint in ((403, "Add json to search.formats"), (429, "pass_ip")):
        site.pages["/search"] = status, {}, ""
        with pytest.raises(FetchError, match=hint):
            found(SearxNg(site.url), web(site.url), "The ferry is free.")
