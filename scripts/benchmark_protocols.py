"""Protocols, topologies and sparse debate on Check-COVID dev. Every verdict is sealed and audited."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from benchmark_accuracy import paired_gain
from courts import add_model_arguments, audited, batch_for, seats_for
from public_sets import arguments, labelled, opened, rows

from claimcourt.corpora.documents import Document
from claimcourt.pipeline.court.options import TOPOLOGIES
from claimcourt.pipeline.court.protocols import PROTOCOLS
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.inputs.claims import Claim, LabelledClaim
from claimcourt.pipeline.results.measures import Outcome, figures
from claimcourt.pipeline.run.resources import Resources
from claimcourt.provenance.graph import EvidenceGraph

SET = "check-covid"
SEATS = 6
FAILING = 2  # mid-chain, an edge of the star, and a branch of the tree
PLANTED = {
    "The Varnholt clinic closed its east ward in March 2021.": "In March 2021 the Varnholt clinic shut its east ward.",
    "Batch QX-77 of the test kits was recalled.": "The maker recalled test kit batch QX-77 after a labelling fault.",
    "The Oskeby trial enrolled 412 nurses.": "A total of 412 nurses were enrolled in the Oskeby trial.",
}

Trial = tuple[str, dict[str, Any]]


class Unreachable:
    metadata = SimpleNamespace(model_name="unreachable")

    def chat(self, messages: Any) -> None:
        raise ConnectionError


def with_failure(seats: Sequence[Seat], place: int) -> list[Seat]:
    return [Seat("failing", llm=Unreachable()) if number == place else seat for number, seat in enumerate(seats)]


def trials(part: str, args: argparse.Namespace) -> Iterator[Trial]:
    six = seats_for(args, SEATS)
    if part == "protocols":
        own = {"seats": seats_for(args, 3)} if args.model else {}
        yield from ((name, {"protocol": name, **own}) for name in PROTOCOLS.all)
    elif part == "topologies":
        for title, seats in (("", six), (", one seat failing", with_failure(six, FAILING))):
            for name in TOPOLOGIES:
                yield name + title, {"protocol": "panel", "seats": seats, "topology": name}
    else:
        for name, sparse, gate in (
            ("everything", False, False),
            ("sparse", True, False),
            ("sparse, gated", True, True),
        ):
            yield name, {"protocol": "panel", "seats": six, "sparse": sparse, "gate": gate}


def reader_tokens(resources: Resources, graph: EvidenceGraph) -> int:
    """What the local readers took in, by their own tokenizer."""
    reader = resources.models.readers["base"]
    readings = graph.all("reading")
    return sum(len(reader.encode(one["text"], graph[graph[one["exhibit"]]["premise"]]["text"])) for one in readings)


def measure(
    resources: Resources, args: argparse.Namespace, claims: Sequence[LabelledClaim], trial: Trial
) -> list[Outcome]:
    verdicts = list(batch_for(resources, args, **trial[1]).run(one.claim for one in claims))
    graphs = [audited(resources, verdict.verdict_id) for verdict in verdicts if verdict.verdict_id]
    outcomes = list(map(Outcome, claims, verdicts))
    tokens = [v.cost.tokens for v in verdicts] if args.model else [reader_tokens(resources, graph) for graph in graphs]
    found = figures(outcomes) | {
        "reads": fmean(verdict.cost.reads for verdict in verdicts),
        "tokens": fmean(tokens),
        "rounds": fmean(verdict.rounds for verdict in verdicts),
        "seats": fmean(len({reading["seat"] for reading in graph.all("reading")}) for graph in graphs) if graphs else 0,
    }
    flags = Counter(flag for verdict in verdicts for flag in verdict.flags)
    shown = "  ".join(f"{name} {value:.3f}" for name, value in found.items())
    print(f"{trial[0]} ({len(claims)}, {len(graphs)} audited):  {shown}  {dict(flags)}", flush=True)
    return outcomes


def spread(resources: Resources, args: argparse.Namespace) -> None:
    """Each seat in turn is the only one whose corpus holds an invented detail."""
    Resources(resources.folder, "planted").ingest(
        [Document(f"note-{n}", text) for n, text in enumerate(PLANTED.values())]
    )
    six = seats_for(args, SEATS)
    for topology in TOPOLOGIES:
        for title, seats in (("", six), (", one seat failing", with_failure(six, FAILING))):
            graphs = []
            for holder in (seat for seat in seats if seat.name != "failing"):
                planted = [replace(seat, corpus="planted") if seat == holder else seat for seat in seats]
                batch = batch_for(resources, args, protocol="panel", seats=planted, topology=topology)
                graphs += [audited(resources, str(one.verdict_id)) for one in batch.run(map(Claim, PLANTED))]
            reach = [fmean(len(reached(graph, number)) for graph in graphs) for number in range(5)]
            supported = sum(graph["ruling"]["verdict"] == "SUPPORTED" for graph in graphs)
            print(f"{topology}{title}: seats by round", *(f"{one:.1f}" for one in reach), end="")
            print(f", supported {supported}/{len(graphs)}", flush=True)


def reached(graph: EvidenceGraph, number: int) -> set[str]:
    wanted = PLANTED[graph["header"]["claim"]]
    return {one["seat"] for one in graph.all("reading") if one["round"] <= number and wanted in one["text"]}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=("protocols", "topologies", "sparse", "spread"))
    add_model_arguments(parser)
    args = parser.parse_args()
    resources = opened(args.data, args.workspace, SET)
    claims = [labelled(row) for row in rows(args.data / SET / "dev.jsonl")[: args.limit]]
    for part in args.parts:
        if part == "spread":
            spread(resources, args)
            continue
        first = None
        for trial in trials(part, args):
            outcomes = measure(resources, args, claims, trial)
            if first:
                print("  accuracy against the first:", paired_gain(outcomes, first))
            first = first or outcomes


if __name__ == "__main__":
    main()
