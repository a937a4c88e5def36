"""Supported or not, on users' kinds of work: claims and model answers with their own context, and drafts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmark_accuracy import VARIANTS
from built_cases import AT_ONCE, held_out_answers
from public_sets import CONTEXT_SETS, Row, arguments, labelled, rows, support_figures, without_corpus

from claimcourt.corpora.documents import Document
from claimcourt.outputs import json_line
from claimcourt.pipeline.drafts.answers import check_answer
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, check_draft
from claimcourt.pipeline.drafts.manuscripts import from_text
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import court_of
from claimcourt.provenance.verdicts import SUPPORTED

DRAFTS = Path(__file__).with_name("draft_set") / "drafts.jsonl"
OTHER_SETS = ("citecheck", "infotabs", "tabfact", "findver")


def batch_of(resources: Resources, variant: str) -> Batch:
    """It reuses scores, but hears every claim afresh."""
    return Batch(resources, court_of(resources, VARIANTS[variant], resources.calibration()), cache=False)


def verdicts(batch: Batch, sample: Sequence[Row], out: Path) -> list[str]:
    if "answer" in sample[0]:
        work = (partial(check_answer, batch, r["answer"], r["context"], r.get("question", ""), r["id"]) for r in sample)
        results = list(in_order(work, AT_ONCE // 4))
    else:
        results = list(batch.run(labelled(row).claim for row in sample))
    out.write_text("".join(map(json_line, results)), "utf-8")
    return [result.verdict for result in results]


def report(title: str, pairs: Sequence[tuple[str, str]]) -> None:
    shown = (f"{name} {value:.3f}" for name, value in support_figures(pairs).items())
    print(f"{title} ({len(pairs)}):", *shown, sep="  ", flush=True)


def check_drafts(data: Path, workspace: Path, variant: str) -> None:
    """Each against a corpus of its one document. A sentence is flagged unless every part of it passes."""
    flagged, total = Counter[str](), Counter[str]()
    for number, draft in enumerate(rows(DRAFTS)):
        source = next(row for row in rows(data / draft["file"]) if row["id"] == draft["id"])
        resources = Resources(workspace, f"draft-{number}")
        resources.ingest([Document("source", source.get("context") or source["text"], source.get("title", ""))])
        text = " ".join(sentence["text"] for sentence in draft["sentences"])
        findings = list(check_draft(batch_of(resources, variant), from_text(text), lambda: None))
        for sentence in draft["sentences"]:
            start, kind = text.index(sentence["text"]), sentence["error"] or "true"
            own = (one for one in findings if one.start < start + len(sentence["text"]) and start < one.end)
            total[kind] += 1
            flagged[kind] += any(one.verdict not in (SUPPORTED, NOT_CHECKED) for one in own)
    print(
        f"{variant}, drafts, flagged:", *(f"{kind} {flagged[kind]}/{total[kind]}" for kind in sorted(total)), sep="  "
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="*", choices=(*CONTEXT_SETS, *OTHER_SETS), default=(*CONTEXT_SETS, "citecheck"))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["standard", "no-debate"])
    parser.add_argument("--limit", type=int, help="the first N rows of each set")
    parser.add_argument("--drafts", action="store_true", help="check the drafts with planted errors too")
    parser.add_argument("--train-answers", action="store_true", help="take ragtruth's rows from held-out train")
    args = parser.parse_args()
    for variant in args.variants:
        pooled: list[tuple[str, str]] = []
        for name in args.sets:
            is_train = args.train_answers and name == "ragtruth"
            sample = held_out_answers(args.data) if is_train else rows(args.data / name / "dev.jsonl")[: args.limit]
            resources = without_corpus(args.workspace, "multilingual" if name == "citecheck" else "english")
            got = verdicts(batch_of(resources, variant), sample, args.workspace / f"{name}-{variant}.jsonl")
            report(f"{variant}, {name}", pairs := [(row["label"], one) for row, one in zip(sample, got, strict=True)])
            pooled += pairs
        if pooled:
            report(f"{variant}, pooled", pooled)
        if args.drafts:
            check_drafts(args.data, args.workspace, variant)


if __name__ == "__main__":
    main()
