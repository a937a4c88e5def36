"""The local court alone, and with a language model for its doubtful claims. Replies are kept, so a rerun goes on."""

from __future__ import annotations

from collections import Counter

from courts import audited
from public_sets import CONTEXT_SETS, arguments, labelled, rows, support_figures, without_corpus

from claimcourt.pipeline.court.options import LLM_SEAT
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.llm.providers import settings_for
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.verdicts import SUPPORTED

TIMEOUT = 1800  # seconds, for a server on a processor


def answer_in(graph: EvidenceGraph) -> str:
    """What became of the model's last answer."""
    said = [move for move in graph.all("move") if move["seat"] == LLM_SEAT and move["move"] == "argue"]
    return "unusable" if not said else "struck" if "struck" in said[-1] else said[-1]["verdict"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--llm", required=True, help="as for `claimcourt verify`")
    parser.add_argument("--set", choices=[one for one in CONTEXT_SETS if one != "ragtruth"], default="factcheck-bench")
    parser.add_argument("--limit", type=int, help="the first N rows")
    parser.add_argument("--concurrency", type=int, default=4)
    args = parser.parse_args()
    resources, sample = without_corpus(args.workspace), rows(args.data / args.set / "dev.jsonl")[: args.limit]
    referee = Seat(LLM_SEAT, **(settings_for(args.llm) or parser.error("--llm names no model")), timeout=TIMEOUT)
    found = {}
    for name, options in (("local", {}), ("referred", {"llm": referee, "concurrency": args.concurrency})):
        batch = Batch(resources, set_up_court(resources, options=options), cache=False)
        found[name] = list(batch.run([labelled(row).claim for row in sample]))
        figures = support_figures([(row["label"], one.verdict) for row, one in zip(sample, found[name], strict=True)])
        figures["tokens"] = sum(one.cost.tokens for one in found[name]) / len(sample)
        print(f"{name} ({len(sample)}):", *(f"{what} {value:.3f}" for what, value in figures.items()), sep="  ")
    outcomes = Counter(
        (row["label"] == SUPPORTED, before.verdict, answer_in(audited(resources, after.verdict_id)), after.verdict)
        for row, before, after in zip(sample, *found.values(), strict=True)
        if "referred" in after.flags
    )
    print(f"{outcomes.total()} referred, and {sum(bool(one.error) for one in found['referred'])} failed")
    for (is_true, before, answer, after), count in sorted(outcomes.items()):
        print(f"  {count} {'true' if is_true else 'unsupported'}: {before}, the model's answer {answer}, then {after}")


if __name__ == "__main__":
    main()
