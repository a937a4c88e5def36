import hashlib
import json
import socket
from pathlib import Path

import pytest
import stranger
from web_double import HTML, article

from claimcourt import Claim, ClaimcourtError, Document, Workspace, audit_bundle

OPEN = "The museum opens on Mondays."


@pytest.fixture
def own(empty):
    """Ingests a text, and then opens the workspace anew, so that config.toml may be written after it."""
    empty.ingest(Document("ferry", "The ferry runs on Sundays. The ferry is not free.", "Ferry"))
    with Workspace() as workspace:
        yield workspace


def check_as_a_stranger(workspace, verdict):
    workspace.export(verdict.verdict_id, "bundle.json")
    stranger.verify(json.loads(Path("bundle.json").read_bytes()), workspace.public_key())


def test_without_a_flag_no_host_is_contacted(models, searching, cli, write, monkeypatch, other_site):
    searching(museum=OPEN)
    tried = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *asked, **_: tried.append(asked))
    monkeypatch.setattr(socket.socket, "connect", lambda *asked: tried.append(asked))
    cli("ingest", write("page.html", article(f'The ferry is free. <img src="{other_site.url}/a.png">')))
    cli("verify", "--claim", OPEN)
    cli("check", write("draft.md", f"The museum [opens on Mondays]({other_site.url}/museum) (doi:10.1000/182)."))
    cli("decide", "When does the museum open?", "--option", "Mondays", "--option", "Fridays")
    cli("recheck")
    assert not tried


def test_with_no_corpus_a_wiki_settles_a_claim_and_its_bundle_audits_offline(models, wiki, configure, cli):
    configure(f'[source.wikipedia]\nurl = "{wiki}"')
    row = json.loads(cli("verify", "--claim", "The ferry is free.", "--outside", "Wikipedia", "--json").stdout)
    assert (row["verdict"], row["why"]["quote"]["text"]) == ("REFUTED", "The ferry is not free.")
    assert (row["evidence"][0]["title"], row["evidence"][0]["trust"]) == ("Saltmere ferry", "low")
    assert row["why"]["quote"]["place"] == 'under "Fares"'
    cli("export", row["verdict_id"], "--with-sources", "-o", "bundle.json")
    Path("own.pub").write_text(Workspace().public_key())
    audit = audit_bundle("bundle.json", key="own.pub")
    assert {check.status for check in audit.checks if check.name in ("quotations", "ruling")} == {"passed"}
    cli("audit", "--all")
    assert (
        f"From {row['evidence'][0]['source']}"
        in cli("verify", "--claim", row["claim"], "--outside", "wikipedia").output
    )
    early = cli("verify", "--claim", "Skerry Light is granite.", "--outside", "wikipedia", "--as-of", "2016", "--json")
    assert [json.loads(early.stdout)[name] for name in ("verdict", "flags")] == ["NOT_ENOUGH_INFO", []]


@pytest.mark.models
def test_the_real_models_on_a_real_wiki(wiki, configure):
    configure(f'[source.harbour]\nurl = "{wiki}"')
    claims = ["The Saltmere ferry crosses the estuary in two hours.", "Skerry Light was automated in the 1980s."]
    with Workspace() as workspace:
        slow, automated = workspace.verify_many(claims, outside="harbour")
    assert (slow.verdict, automated.verdict) == ("REFUTED", "SUPPORTED")
    assert "forty minutes" in slow.why.quote.text


def test_the_record_has_each_request_and_proof_of_each_page(empty, searching, site, other_site, entries):
    verdict = empty.verify(OPEN, **searching(museum=OPEN, gone=(404, {}, "")))
    lookups, [source] = entries(empty, verdict, "lookup"), entries(empty, verdict, "source")
    sent = [one["url"] for lookup in lookups for one in lookup["requests"] if "cached" not in one]
    assert len(sent) == len(site.seen) + len(other_site.seen)
    assert {one["query"] for one in lookups} == {query["q"] for query in site.asked("/search")}
    assert [(one["side"], one["to"]) for one in lookups] == [("pro", site.url), ("contra", site.url)]
    assert lookups[0]["left_out"][0]["problem"] == "dead"
    assert source["fetched"]["url"] == source["doc_id"] == f"{other_site.url}/museum"
    assert source["fetched"]["sha256"] == hashlib.sha256(article(OPEN).encode()).hexdigest()
    report = empty.render(verdict.verdict_id, "markdown").replace("\\", "")
    assert (
        f"- To searxng ({site.url}): “{OPEN}” Found {other_site.url}/museum. Left out {other_site.url}/gone" in report
    )
    assert f"fetched at {source['fetched']['time']}" in report


def test_only_what_the_corpus_leaves_open_goes_outside(own, searching, site):
    flags = searching(museum=OPEN, fares="The ferry is free.")
    assert own.verify("The ferry is free.", **flags).verdict == "REFUTED"
    assert own.verify("The ferry is free, and the museum opens on Mondays.", **flags).verdict == "REFUTED"
    assert own.verify(Claim(OPEN, sources="ferry"), **flags).verdict == "NOT_ENOUGH_INFO"
    assert own.verify(Claim(OPEN, context="The tower is granite."), **flags).verdict == "NOT_ENOUGH_INFO"
    assert not site.seen
    both = own.verify("The ferry runs on Sundays, and the museum opens on Mondays.", **flags)
    assert [one.verdict for one in both.premises] == ["SUPPORTED"] * 2
    assert not any("ferry" in query["q"] for query in site.asked("/search"))
    audit = own.audit(both.verdict_id)
    assert audit.passed
    assert [check.status for check in audit.checks if check.name == "sources"] == ["passed"]


@pytest.mark.parametrize("court", [{}, {"protocol": "panel"}, {"defences": False}, {"tolerate": 1}, {"debate": False}])
def test_every_court_and_export_takes_a_part_that_is_heard_twice(own, searching, court):
    verdict = own.verify("The ferry runs on Sundays, and the museum opens on Mondays.", **searching(a=OPEN), **court)
    assert verdict.verdict == "SUPPORTED"
    for kind in ("transcript", "markdown", "graphml", "prov", "claimreview"):
        assert own.render(verdict.verdict_id, kind)
    own.report(verdict.verdict_id, "report.html")
    assert own.blame(verdict.verdict_id)
    assert own.audit(verdict.verdict_id, replay=True).passed
    check_as_a_stranger(own, verdict)


def test_outside_sources_do_not_prevail_where_the_corpus_leans_the_other_way(own, searching, models, monkeypatch):
    for reader in models.readers.values():
        usual = reader.scores

        def unsure(passage, claim, usual=usual):
            return [0.02, 0.45, 0.53] if "not free" in passage else usual(passage, claim)

        monkeypatch.setattr(reader, "scores", unsure)
    verdict = own.verify("The ferry is free.", **searching('[trust]\n"127.0.0.1" = "high"', a="The ferry is free."))
    assert verdict.verdict == "NOT_ENOUGH_INFO"
    assert "your own documents point the other way" in verdict.reason
    check_as_a_stranger(own, verdict)


def test_trust_goes_by_domain_and_a_site_or_a_copy_is_one_witness(empty, site, other_site, configure, names, entries):
    configure(f'[source.searxng]\nurl = "{site.url}"\npages = 6\n[trust]\n"council.example" = "normal"')
    pages = {
        "www.rumour.example/a": f"{OPEN} Guides say so.",
        "blog.rumour.example/b": "On Mondays the museum opens its doors early to schools.",
        "mirror.example/c": f"{OPEN} Copied.",
    }
    for address, text in pages.items():
        names[address.partition("/")[0]], other_site.pages[f"/{address[-1]}"] = ["127.0.0.1"], article(text)
    addresses = [f"http://{one.replace('/', f':{other_site.server_port}/')}" for one in pages]
    for pair in (addresses[:2], addresses[::2]):
        site.be_searxng(pair)
        verdict = empty.verify(OPEN, outside="searxng", allow_private=True, cache=False)
        sources = entries(empty, verdict, "source")
        assert (len(sources), len({one["origin"] for one in sources})) == (2, 1)
        assert (verdict.verdict, "low_trust" in verdict.flags) == ("SUPPORTED", True)

    names["council.example"], other_site.pages["/d"] = ["127.0.0.1"], article("The museum opens not on Mondays.")
    site.be_searxng([*addresses[:2], f"http://council.example:{other_site.server_port}/d"])
    assert empty.verify(OPEN, outside="searxng", allow_private=True, cache=False).verdict == "REFUTED"


def test_a_copy_does_not_take_the_place_of_a_more_trusted_page(empty, searching, site, other_site, names):
    flags = searching('[trust]\n"council.example" = "high"', copy=OPEN, real=OPEN)
    names["council.example"], real = ["127.0.0.1"], f"http://council.example:{other_site.server_port}/real"
    site.be_searxng([f"{other_site.url}/copy", real])
    assert [(one.doc_id, one.trust) for one in empty.verify(OPEN, **flags).evidence] == [(real, "high")]


def test_a_draft_goes_outside_with_no_corpus(empty, searching, write):
    draft = write("draft.md", f"{OPEN} The tower is granite (Smith 2020).")
    found = empty.check(draft, **searching(a=OPEN, b="The tower is not granite.")).findings
    assert [one.verdict for one in found] == ["SUPPORTED", "REFUTED"]


def test_a_reviewer_can_strike_an_outside_page(own, searching, entries):
    verdict = own.verify(OPEN, **searching(museum=OPEN))
    [source] = (one for one in entries(own, verdict, "source") if "service" in one)
    [exhibit] = (one for one in entries(own, verdict, "exhibit") if one["source"] == source["id"])
    ruled = own.review(verdict.verdict_id, reviewer="Desk", reason="A rumour.", strike=exhibit["id"])
    assert (verdict.verdict, ruled.verdict) == ("SUPPORTED", "NOT_ENOUGH_INFO")
    assert own.audit(verdict.verdict_id).passed


def test_a_language_model_sends_out_no_word_of_the_corpus(empty, searching, site, llm_seats):
    flags = searching(museum=OPEN)
    empty.ingest(Document("memo", "The museum was sold in secret to Quillon Holdings.", "Memo"))
    with Workspace() as workspace:
        verdict = workspace.verify(OPEN, seats=llm_seats("a", "b", "c"), gate=False, **flags)
    assert verdict.verdict == "SUPPORTED"
    assert "quillon" not in str(site.seen).lower()


def test_as_of_leaves_out_later_and_undated_pages(empty, searching, entries):
    def dated(day, text):
        return 200, HTML, article(text, head=f'<meta property="article:published_time" content="{day}">')

    pages = {"new": dated("2024-01-01", OPEN), "odd": dated("soon", f"{OPEN} Yes.")}
    flags = searching(**pages, old=dated("2019-01-01", "The museum opens not on Mondays."))
    verdict = empty.verify(OPEN, as_of="2020", **flags)
    assert verdict.verdict == "REFUTED"
    assert [one["problem"] for one in entries(empty, verdict, "lookup")[0]["left_out"]] == ["later"] * 2


def test_a_source_that_fails_is_named_and_tried_again_next_time(own, searching, site):
    flags, working = searching(museum=OPEN), site.pages["/search"]
    site.pages["/search"] = 503, {}, ""
    failed = own.verify(OPEN, **flags)
    assert failed.reason.startswith(f"The source searxng failed: 127.0.0.1:{site.server_port} answered 503")
    assert (failed.verdict, "source_failed" in failed.flags) == ("NOT_ENOUGH_INFO", True)
    assert own.audit(failed.verdict_id).passed
    check_as_a_stranger(own, failed)
    site.pages["/search"] = working
    settled = own.verify(OPEN, **flags)
    assert (settled.verdict, own.verify(OPEN, **flags).verdict_id) == ("SUPPORTED", settled.verdict_id)


def test_with_nothing_else_to_go_by_a_failure_is_an_error(empty, searching, site):
    flags = searching(museum=OPEN) | {"allow_private": False}
    [refused] = empty.verify_many([OPEN], **flags)
    assert (refused.verdict, "--allow-private" in refused.error) == ("ERROR", True)
    site.be_searxng([])
    assert empty.verify("Zebras purr.", **flags).verdict == "NOT_ENOUGH_INFO"


def test_one_source_stands_when_another_fails(empty, site, other_site, configure):
    configure(f'[source.europepmc]\nurl = "{site.url}"\n[source.searxng]\nurl = "{other_site.url}"')
    site.be_europepmc([{"id": "1", "title": "Zinc", "abstractText": "Zinc shortens colds."}])
    verdict = empty.verify("Zinc shortens colds.", outside=["europepmc", "searxng"])
    assert (verdict.verdict, "source_failed" in verdict.flags) == ("SUPPORTED", True)
    assert "The source searxng failed" in verdict.reason


def test_a_retracted_paper_is_flagged_and_supports_nothing(empty, site, configure):
    configure(f'[source.europepmc]\nurl = "{site.url}"')
    retracted = {"pubTypeList": {"pubType": ["Retracted Publication"]}}
    site.be_europepmc([{"id": "7", "title": "Zinc", "abstractText": "Zinc cures colds.", **retracted}])
    verdict = empty.verify("Zinc cures colds.", outside="europepmc")
    assert (verdict.verdict, verdict.flags) == ("NOT_ENOUGH_INFO", ["retracted"])
    assert verdict.reason.endswith("A retracted paper was found and not used: https://europepmc.org/article/MED/7.")


def test_a_question_is_decided_outside(empty, searching):
    flags = searching(museum="The museum opens when it is Monday.")
    decision = empty.decide("When does the museum open?", ["Friday", "Monday"], **flags)
    assert (decision.final_choice_text, "no_evidence" in decision.flags) == ("Monday", False)


def test_a_llama_index_retriever_is_a_source(own):
    from llama_index.core import MockEmbedding, VectorStoreIndex
    from llama_index.core.schema import TextNode

    def store(text):
        node = TextNode(text=text, metadata={"title": "Handbook", "file_path": "handbook.md"})
        return VectorStoreIndex([node], embed_model=MockEmbedding(8)).as_retriever()

    verdict = own.verify(OPEN, outside={"handbook": store(OPEN)})
    assert (verdict.verdict, verdict.evidence[0].source, verdict.flags.count("low_trust")) == (
        "SUPPORTED",
        "handbook.md",
        0,
    )
    assert own.audit(verdict.verdict_id).passed
    assert own.verify(OPEN, outside={"handbook": store("The museum opens not on Mondays.")}).verdict == "REFUTED"


def test_recheck_goes_outside_only_when_it_is_told_to(own, searching, site, cli, write):
    verdict = own.verify(OPEN, **searching(museum=OPEN))
    own.ingest(Document("museum", "The museum opens at ten."))
    site.seen.clear()
    assert "--outside searxng" in own.recheck().failures[0]
    assert not site.seen
    own.ingest(Document("museum", "The museum opens not on Mondays."))
    [change] = own.recheck(outside="searxng", allow_private=True).changes
    assert (change.old.verdict_id, change.new.verdict) == (verdict.verdict_id, "REFUTED")


@pytest.mark.parametrize(
    ("name", "config", "said"),
    [
        ("wikipedai", "", "There is no outside source 'wikipedai'. Choose from: wikipedia, mediawiki, europepmc"),
        ("searxng", "", r"under \[source.searxng\]: set `url`"),
        ("ours", '[source.ours]\nurl = "http://127.0.0.1:1"', "set `kind` to one of"),
        ("searxng", '[source.searxng]\nurl = "127.0.0.1:1"', "`url` can't be used"),
        ("searxng", '[source.searxng]\nurl = "http://127.0.0.1:1"\nkey = "x"', "unknown setting 'key'"),
        ("searxng", '[source.searxng]\nurl = "http://127.0.0.1:1"\ntoken_env = "UNSET_HERE"', "`token_env` names"),
        ("searxng", '[source.searxng]\nurl = "http://127.0.0.1:1"\nrate = "fast"', "`rate` should be a number"),
        ("searxng", '[trust]\n"a.example" = "total"', "Set it to one of: high, normal, low, never"),
        ("searxng", '[trust]\n"a.example/blog" = "low"', "a whole domain"),
        ("searxng", 'source = "searxng"', "in tables"),
    ],
)
def test_a_bad_setting_is_named(empty, configure, name, config, said):
    configure(config)
    with pytest.raises(ClaimcourtError, match=said):
        empty.verify(OPEN, outside=name)
