"""Courts for the benchmarks of protocols and decisions."""

from __future__ import annotations

import argparse
from typing import Any

from claimcourt.pipeline.court.seats import LOCAL_SEATS, Seat
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.pipeline.storage.records import bundle_of
from claimcourt.provenance.audit import audit
from claimcourt.provenance.graph import EvidenceGraph


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="seat this language model in place of the local readers")
    parser.add_argument("--url", help="of the server that has the model")
    parser.add_argument("--max-new-tokens", type=int, default=512)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--limit", type=int, help="the first N rows")


def seats_for(args: argparse.Namespace, count: int) -> list[Seat]:
    if not args.model:
        return list(LOCAL_SEATS[:count])
    settings = {"model": args.model, "url": args.url, "max_new_tokens": args.max_new_tokens, "timeout": 600}
    return [Seat(f"counsel-{number}", **settings) for number in range(1, count + 1)]


def batch_for(resources: Resources, args: argparse.Namespace, **options: Any) -> Batch:
    """It reuses scores and replies, but hears every row afresh."""
    return Batch(resources, set_up_court(resources, args.effort, options={"concurrency": 1, **options}), cache=False)


def audited(resources: Resources, verdict_id: str) -> EvidenceGraph:
    result = audit(bundle_of(resources, verdict_id, with_sources=True), resources.keyring.trusted())
    if not result.passed:
        raise SystemExit(f"Verdict {verdict_id} fails its audit: {result.checks}")
    return EvidenceGraph(result.entries)
