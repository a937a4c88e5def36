import json
import sqlite3
from contextlib import closing

import pytest
import rdflib
import rustworkx
from markdown_it import MarkdownIt
from prov.model import ProvAgent, ProvAttribution, ProvDerivation, ProvDocument

from claimcourt import Document
from claimcourt.provenance.graph import EvidenceGraph

SCHEMA = rdflib.Namespace("https://schema.org/")
TITLE = "</script> <b>*Survey*</b> [x](y) &amp; \x1b[31m é"


@pytest.fixture
def dispute(town):
    town.ingest(Document("survey", "The beach is not safe. Bacteria were found.", TITLE))
    verdict = town.verify("The beach is safe.", effort="thorough")
    return verdict, EvidenceGraph(town.audit(verdict.verdict_id).entries)


def test_a_transcript_is_the_seats_words_with_or_without_names(dispute, cli):
    verdict, graph = dispute
    named, bare = (
        cli("export", verdict.verdict_id, "--format", "transcript", *flag).stdout for flag in ([], ["--no-names"])
    )
    assert bare.split() == [word for move in graph.all("move") for word in move["text"].split()]
    assert named.startswith("scout (claimant, round 1): ")
    assert not any(seat in bare for seat in ("scout", "scholar", "sceptic"))


def test_a_report_has_both_sides_and_users_text_stays_text(town, dispute):
    verdict, _ = dispute
    page = MarkdownIt().render(town.render(verdict.verdict_id, "markdown"))
    assert "<h1>The beach is safe.</h1>" in page
    assert all(f"<p>{quote.text} (line 1)</p>" in page for item in verdict.evidence for quote in item.quotes)
    assert "&lt;/script&gt; &lt;b&gt;*Survey*&lt;/b&gt; [x](y) &amp;amp;" in page
    assert not any(tag in page for tag in ("<b>", "<em>", "<a ", "</script>", "\x1b"))


def test_rustworkx_reads_the_graph(town, dispute):
    verdict, graph = dispute
    town.export(verdict.verdict_id, "graph.graphml", format="graphml")
    [read] = rustworkx.read_graphml("graph.graphml")
    nodes = {node["id"]: node for node in read.nodes()}
    assert {(read[start]["id"], read[end]["id"]) for start, end in read.edge_list()} == set(graph.network.edges)
    assert (nodes["ruling"]["verdict"], json.loads(nodes["R1"]["scores"])) == ("DISPUTED", graph["R1"]["scores"])
    assert TITLE.replace("\x1b", "\ufffd") in {node.get("title") for node in nodes.values()}


def test_the_prov_library_reads_the_provenance(town, dispute):
    verdict, graph = dispute
    document = ProvDocument.deserialize(content=town.render(verdict.verdict_id, "prov"), format="json")
    agents = {agent.identifier: agent.label for agent in document.get_records(ProvAgent)}
    authors = {one.args[0].localpart: agents[one.args[1]] for one in document.get_records(ProvAttribution)}
    assert all(authors[move["id"]] == move["seat"] for move in graph.all("move"))
    derivations = [(one.args[0].localpart, one.args[1].localpart) for one in document.get_records(ProvDerivation)]
    assert len(derivations) == len(graph.network.edges)
    assert ("ruling", "P1") in derivations
    assert document.get_record("verdict:ruling")[0].get_attribute("court:verdict") == {"DISPUTED"}


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph")
def test_rdflib_reads_the_claim_review(town, dispute):
    verdict, _ = dispute
    text = town.render(verdict.verdict_id, "claimreview")
    assert json.loads(text)["@context"] == "https://schema.org"
    assert "</script>" not in text
    offline = json.loads(text) | {"@context": {"@vocab": str(SCHEMA)}}  # the published context would be fetched
    read = rdflib.Graph().parse(data=json.dumps(offline), format="json-ld")
    review = read.value(None, rdflib.RDF.type, SCHEMA.ClaimReview)
    assert str(read.value(review, SCHEMA.claimReviewed)) == "The beach is safe."
    assert str(read.value(review, SCHEMA.reviewRating / SCHEMA.alternateName)) == "Disputed"
    assert set(map(str, read.objects(review, SCHEMA.citation / SCHEMA.name))) == {"Council", TITLE}


def test_a_decision_has_every_form_but_a_claim_review(town, cli):
    name = town.decide("What is the tower?", ["granite", "brick"]).verdict_id
    assert "**Option A" in cli("export", name, "--format", "markdown").stdout
    assert all("Tower" in cli("export", name, "--format", form).stdout for form in ("transcript", "graphml", "prov"))
    assert "a ClaimReview is of a claim" in cli("export", name, "--format", "claimreview", status=2).stderr


def test_a_report_without_names_names_no_seat_in_its_reason(empty, llm_seats):
    name = empty.decide("Which is larger?", ["a whale", "a wren"], seats=llm_seats("carol")).verdict_id
    assert ["carol" in empty.render(name, "markdown", names=names) for names in (True, False)] == [True, False]


@pytest.mark.parametrize("flags", [["--no-names"], ["--format", "prov", "--reveal-marks"]])
def test_a_flag_that_the_format_cannot_honour_is_refused(dispute, cli, flags):
    assert "--format" in cli("export", dispute[0].verdict_id, *flags, status=2).stderr


def test_a_changed_record_is_not_reported_on(dispute, cli):
    with closing(sqlite3.connect(".claimcourt/claimcourt.sqlite3")) as db, db:
        db.execute("UPDATE entries SET body = replace(body, 'DISPUTED', 'SUPPORTED')")
    for command in (["export", "--format", "markdown"], ["blame"]):
        assert "has changed since it was sealed" in cli(*command, dispute[0].verdict_id, status=2).stderr
