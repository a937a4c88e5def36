"""An audit on the terminal: the chain from verdict to source, then each check."""

from __future__ import annotations

from rich.text import Text
from rich.tree import Tree

from claimcourt.cli.display import label, plain, show, table
from claimcourt.corpora.places import described
from claimcourt.pipeline.court.defences.conduct import GROUNDS, explained
from claimcourt.pipeline.results.verdicts import quotations
from claimcourt.provenance import reviews
from claimcourt.provenance.audit import Audit
from claimcourt.provenance.entries import Cited, Exhibit, Finding, Move, Ruling
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.history import LogAudit
from claimcourt.provenance.percentages import percent
from claimcourt.provenance.record import MILLION

_STATUS_COLOURS = {"passed": "green", "failed": "bold red", "untrusted": "bold yellow", "skipped": "yellow"}
_STATUS_COLOURS["noted"] = "bold yellow"
_STRIKES = {
    "no_such_exhibit": "it was shown no exhibit {}",
    "not_in_source": "“{}” is not in the source",
    "uncited": "no citation backs its answer {}",
    "no_new_evidence": "it changed to {} on no new evidence",
    "changes_the_claim": "its premises change the claim: “{}”",
}


def show_audit(audit: Audit | LogAudit) -> None:
    if isinstance(audit, Audit) and audit.entries:
        show(_chain(audit.verdict_id, EvidenceGraph(audit.entries)), "")
        for one in audit.reviews:
            show(plain(f"{one['created']}: {one['reviewer']} {reviews.described(one)}: {one['reason']}", "bold"), "")
    rows = ((check.name, plain(check.status, _STATUS_COLOURS[check.status]), check.detail) for check in audit.checks)
    outcome = "Audit passed." if audit.passed else "Intact, but not trusted." if audit.intact else "Audit FAILED."
    show(table(("Check", "Result", "Detail"), rows, wrap=("Detail",)), "")
    if isinstance(audit, Audit) and audit.on_trust:
        show(plain(f"Signed and unchanged, but taken on the signer's word: {'; '.join(audit.on_trust)}.", "dim"), "")
    show(plain(outcome, "bold"))
    if isinstance(audit, LogAudit) and audit.faulty:
        show("If a verdict has been changed, `claimcourt restore` brings back a backup.")
        show("If it was sealed with its fault, `claimcourt withdraw VERDICT_ID` sets it aside.")


def _chain(verdict_id: str, graph: EvidenceGraph) -> Tree:
    ruling = graph["ruling"]
    heading = Text.assemble(
        plain(f"Verdict {verdict_id}:"), " ", _finding(ruling), "\n", plain(graph["header"]["claim"])
    )
    root = Tree(Text.assemble(heading, "\n", plain(ruling["reason"], "dim")))
    for finding in ruling["premises"]:
        premise = graph[finding["premise"]]
        branch = root.add(
            Text.assemble(plain(f"Premise {premise['id']}:"), " ", _finding(finding), " ", plain(premise["text"]))
        )
        for letter, option in sorted(premise.get("options", {}).items()):
            branch.add(plain(f"Option {letter}: {option}"))
        cited = {citation["exhibit"]: citation for citation in finding["evidence"]}
        for exhibit in sorted(graph.exhibits(premise), key=lambda one: one["id"] not in cited):
            _add_exhibit(branch, exhibit, cited.get(exhibit["id"]), graph)
        for move in graph.all("move"):
            if "exhibit" not in move and move["premise"] == premise["id"]:
                branch.add(_argument(move))
    for strike in graph.all("strike"):
        what = _STRIKES.get(strike["ground"], "{}").format(strike["detail"])
        root.add(plain(f"Struck in round {strike['round']}, from {strike['seat']}: {what}", "yellow"))
    for failure in graph.all("failure"):
        root.add(plain(f"Seat {failure['seat']} failed in round {failure['round']}: {failure['cause']}.", "red"))
    for fault in graph.all("fault"):
        root.add(plain(f"Against {fault['seat']} ({fault['entry']}): {GROUNDS.get(fault['ground'])}.", "yellow"))
    for seat, why in graph["header"].get("reputation", {}).items():
        root.add(plain(f"Seat {seat} had lost its say: {explained(why)}.", "red"))
    return root


def _add_exhibit(branch: Tree, exhibit: Exhibit, citation: Cited | None, graph: EvidenceGraph) -> None:
    source = graph[exhibit["source"]]
    if not citation:
        branch.add(plain(f"Exhibit {exhibit['id']}, read but not relied on: {source['doc_id']}", "dim"))
        return
    node = branch.add(plain(f"Exhibit {exhibit['id']}, found by the {exhibit['retriever']} retriever", "bold"))
    for move in graph.moves(exhibit):
        node.add(_argument(move))
    for quote in quotations(citation, graph):
        place = f" ({described(quote['place'])})" if "place" in quote else ""
        node.add(plain(f"Quotation {quote['start']}-{quote['end']}{place}: “{quote['text']}”"))
    node.add(plain(f"Source {source['doc_id']}: {source['title']} (sha256 {source['sha256'][:12]})"))
    node.add(plain(", ".join([f"Trust: {source.get('trust', 'normal')}", *exhibit.get("flags", ())])))


def _argument(move: Move) -> Text:
    return plain(f"Round {move['round']}, {move['seat']} as {move['role']}: {move['text']}")


def _finding(finding: Finding | Ruling) -> Text:
    verdict = finding["verdict"]
    return Text.assemble(label(verdict), f" {percent(finding['probabilities'][verdict] / MILLION)}")
