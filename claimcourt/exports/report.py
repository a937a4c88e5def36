"""A readable report in Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from claimcourt.corpora.places import described
from claimcourt.exports.remarks import queries_sent
from claimcourt.exports.transcript import speaker, turns
from claimcourt.pipeline.results.verdicts import quotations
from claimcourt.pipeline.results.why import why_of
from claimcourt.provenance import reviews
from claimcourt.provenance.entries import Cited, Finding, Premise, Quotation, Ruling
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.percentages import percent
from claimcourt.provenance.reasons import readable
from claimcourt.provenance.record import MILLION

# Markup anywhere in a line, a list marker or rule at its start, and what a renderer would turn into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&$]|^[-+=]|(?<=\d)[.)](?= )|:(?=//)|(?<=www)\.|@")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def report(verdict_id: str, graph: EvidenceGraph, names: bool = True, warning: str = "") -> str:
    return "\n\n".join(_blocks(verdict_id, graph, names, warning)) + "\n"


def _blocks(verdict_id: str, graph: EvidenceGraph, names: bool, warning: str) -> Iterator[str]:
    header, ruling = graph["header"], graph["ruling"]
    yield f"# {_text(header['claim'])}"
    yield from [f"**{_text(warning)}**"] if warning else []
    reason = ruling["reason"]
    for seat in () if names else header["settings"]["seats"]:
        reason = reason.replace(f". {seat['name']} argues: ", ". One seat argues: ")
    yield f"**{_finding(ruling, graph[ruling['deciding']])}.** {_text(reason)}"
    for passage in why_of(graph, header["claim"]).beyond(ruling["reason"]):
        yield f"> {_text(passage.shown)} ({_text(passage.where)})"
    for review in graph.all("review"):
        who = _text(review["reviewer"]) if names else "A reviewer"
        hearing = "" if review["of"] == verdict_id else f", on its other verdict {review['of']}"
        ruled = f"{who} {reviews.described(review)}, at {review['created']}"
        yield f"**Human ruling{hearing}.** {ruled}: {_text(review['reason'])}"
    for finding in ruling["premises"]:
        premise = graph[finding["premise"]]
        whole = len(ruling["premises"]) == 1
        yield (
            f"## Evidence on {premise['id']}" if whole else f"## Evidence on {premise['id']}: {_text(premise['text'])}"
        )
        if not whole:
            yield f"{_finding(finding, premise)}."
        if options := premise.get("options"):
            yield "\n".join(f"- Option {letter}: {_text(option)}" for letter, option in sorted(options.items()))
        for citation in finding["evidence"]:
            yield from _exhibit(citation, graph)
        if not finding["evidence"]:
            yield "The ruling rests on no exhibit."
    if asked := queries_sent(graph.all("lookup")):
        yield "## Sent outside"
        yield "\n".join(f"- {_text(one)}" for one in asked)
    if graph.all("move"):
        yield "## Debate"
        for move, text in turns(graph):
            yield f"**{_text(speaker(move))}:** {_text(text)}" if names else _text(text)
    yield "## Record"
    corpus = header.get("corpus")
    against = f" against corpus {_text(corpus['name'])} (version {corpus['version'][:12]})" if corpus else ""
    yield (
        f"Verdict {verdict_id}, heard at {header['created']} by {header['software']}{against}, under the "
        f"{header['protocol']} protocol. This report is not signed. To check the verdict, ask for its bundle and run "
        "`claimcourt audit` on that."
    )


def _exhibit(citation: Cited, graph: EvidenceGraph) -> Iterator[str]:
    source = graph[graph[citation["exhibit"]]["source"]]
    side = "against" if citation["stance"] == "REFUTED" else "for"
    where = ", ".join(dict.fromkeys(filter(None, (source["source"], source["doc_id"]))))
    where += f", {source.get('trust', 'normal')} trust"
    where += f", fetched at {source['fetched']['time']}" if "fetched" in source else ""
    title = _text(source["title"] or source["doc_id"])
    yield f"**{citation['exhibit']}, {side}:** {title} ({_text(where)}), scored {percent(citation['score'] / MILLION)}"
    in_order = sorted(quotations(citation, graph), key=lambda quote: quote["start"])
    yield "\n>\n".join(map(_quotation, in_order))


def _quotation(quote: Quotation) -> str:
    place = f" ({_text(described(quote['place']))})" if "place" in quote else ""
    return f"> {_text(readable(quote['text']))}{place}"


def _finding(finding: Finding | Ruling, premise: Premise) -> str:
    verdict = finding["verdict"]
    said = f"Option {verdict}" if verdict in premise.get("options", ()) else verdict.replace("_", " ")
    return f"{said} ({percent(finding['probabilities'][verdict] / MILLION)})"


def _text(text: str) -> str:
    return _MARKUP.sub(lambda match: f"\\{match[0]}", _CONTROL.sub("\ufffd", " ".join(text.split())))
