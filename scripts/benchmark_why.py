"""Whether `why` points at what was labelled: the quotation, the changed words, and the errors in an answer."""

from __future__ import annotations

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

from benchmark_work import batch_of
from public_sets import SEED, TRAIN_SETS, Row, arguments, held_out_rows, labelled, rows, without_corpus

from claimcourt.corpora.documents import Document
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.drafts.answers import check_answer
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.training.contrasts import Editor
from claimcourt.provenance.verdicts import SIDES, SUPPORTED

QUOTED_SETS = (*TRAIN_SETS, "wice", "contract-nli")
_CITING = 100  # a corpus has the documents that this many claims cite
_OVERLAP = 20  # characters in a row, or all of the shorter text


def labelled_quotes(row: Row) -> list[str]:
    return [*row.get("quotes", ()), *(quote for one in row.get("evidence", ()) for quote in one["quotes"])]


def unseen_rows(data: Path, name: str, split: str) -> list[Row]:
    """Those that the readers were not trained on."""
    return held_out_rows(data, name) if split == "train" else rows(data / name / "dev.jsonl")


def quoted_rows(data: Path, name: str, split: str) -> list[Row]:
    return [row for row in unseen_rows(data, name, split) if row["label"] in SIDES and labelled_quotes(row)]


def documents_of(data: Path, name: str) -> dict[str, Document]:
    return {one["id"]: Document(one["id"], one["text"], one["title"]) for one in rows(data / name / "corpus.jsonl")}


def overlaps(text: str, quote: str, document: str) -> bool:
    """By their places in the document."""
    text, quote, document = (" ".join(one.split()) for one in (text, quote, document))
    if text in quote or quote in text:
        return min(len(text), len(quote)) >= _OVERLAP or text == quote
    start, other = document.find(text), document.find(quote)
    return min(start, other) >= 0 and min(start + len(text), other + len(quote)) - max(start, other) >= _OVERLAP


def kept(path: Path, cases: Iterable[Row]) -> list[Row]:
    """Also on disk, a line each, so that the misses can be read."""
    found = list(cases)
    path.write_text("".join(json.dumps(one, ensure_ascii=False) + "\n" for one in found), "utf-8")
    return found


def quotations(data: Path, workspace: Path, effort: str, name: str, split: str, limit: int) -> Iterator[Row]:
    """For each right verdict, whether it quotes a labelled sentence."""
    sample, texts = quoted_rows(data, name, split), dict[str, str]()
    resources = without_corpus(workspace)
    if name in TRAIN_SETS:
        documents, resources = documents_of(data, name), Resources(workspace, f"{name}-{split}-cited")
        cited = dict.fromkeys(one["doc_id"] for row in sample[: max(limit, _CITING)] for one in row["evidence"])
        resources.ingest([documents[one] for one in cited])
        texts = {one: documents[one].text for one in cited}
    sample = sample[:limit]
    for row, got in zip(sample, batch_of(resources, effort).run(labelled(r).claim for r in sample), strict=True):
        if got.verdict == row["label"] and got.why.quote:
            hits = [
                any(
                    overlaps(one.text, quote, row.get("context") or texts[one.doc_id]) for quote in labelled_quotes(row)
                )
                for one in got.why.passages
            ]
            shown = {
                "verdict_id": got.verdict_id,
                "claim": got.claim,
                "reason": got.reason,
                "quote": got.why.quote.text,
            }
            yield {"hit": hits[0], "with_also": any(hits), **shown, "labelled": labelled_quotes(row)}


def near_misses(data: Path, split: str, limit: int) -> Iterator[tuple[str, str, Claim]]:
    """Of true claims, each beside its labelled sentences. The kinds of edit take turns."""
    rng, made = random.Random(SEED), Counter[str]()
    true = [[row for row in quoted_rows(data, name, split) if row["label"] == SUPPORTED] for name in QUOTED_SETS[:4]]
    titles = {one.id: one.title for name in TRAIN_SETS for one in documents_of(data, name).values()}
    claims = [row["claim"] for own in true for row in own]
    for row in (row for some in zip(*true, strict=False) for row in some):
        passage, title = (
            " ".join(labelled_quotes(row)),
            titles[row["evidence"][0]["doc_id"]] if "evidence" in row else "",
        )
        edits = Editor(f"{title} {passage}", rng.sample(claims, 20), rng).near_misses(row["claim"])
        if made.total() < limit and (edit := min(edits, key=lambda one: made[one[0]], default=None)):
            made[edit[0]] += 1
            yield edit[0], row["claim"], Claim(edit[1], context=[Document("source", passage, title)])


def changed(true: str, edited: str) -> Span:
    """In the edited claim, the first change's words that are no stop words. Of a cut, the word after it."""
    before, after = (list(re.finditer(r"\w+(?:[.,]\d+)*", one)) for one in (true, edited))
    opcodes = SequenceMatcher(None, [one[0] for one in before], [one[0] for one in after], autojunk=False).get_opcodes()
    *_, first, last = next(one for one in opcodes if one[0] != "equal")
    words = [one for one in after[first:last] if terms(one[0])] or after[first:last]
    words = words or [one for one in after[first:] if terms(one[0])][:1] or after[-1:]
    return words[0].start(), words[-1].end()


def covers(got: Verdict, span: Span) -> bool:
    words = got.why.claim_words or ""
    places = (one.span() for one in re.finditer(re.escape(words), got.claim))
    return any(start <= span[0] and span[1] <= end for start, end in places)


def changed_words(data: Path, workspace: Path, effort: str, split: str, limit: int) -> Iterator[Row]:
    cases = list(near_misses(data, split, limit))
    batch = batch_of(without_corpus(workspace), effort)
    twins = list(batch.run([Claim(true, context=claim.context) for _, true, claim in cases]))
    for (kind, true, claim), twin, got in zip(cases, twins, batch.run([one for *_, one in cases]), strict=True):
        span = changed(true, claim.text)
        yield {
            "hit": covers(got, span),
            "kind": kind,
            "true_passes": twin.verdict == SUPPORTED,
            "verdict_id": got.verdict_id,
            "changed": claim.text[slice(*span)],
            **{"verdict": got.verdict, "claim": got.claim, "words": got.why.claim_words, "reason": got.reason},
            "quote": got.why.quote and got.why.quote.text,
        }


def marked_spans(data: Path, workspace: Path, effort: str, split: str, limit: int) -> Iterator[Row]:
    batch = batch_of(without_corpus(workspace), effort)
    for row in unseen_rows(data, "ragtruth", split)[:limit]:
        found = check_answer(batch, row["answer"], row["context"], row.get("question", "")).unsupported
        yield {
            "answer": row["answer"],
            "labelled": [(one["start"], one["end"]) for one in row["spans"]],
            "sentences": [(one.start, one.end) for one in found],
            "words": [one.words or (one.start, one.end) for one in found],
        }


def report_quotations(name: str, found: Sequence[Row]) -> None:
    hits, length = sum(one["hit"] for one in found), median(len(one["quote"]) for one in found)
    print(
        f"{name}: {hits} of {len(found)} overlap ({hits / len(found):.0%}), median {length:.0f} characters;",
        f"{sum(one['with_also'] for one in found)} with `also`",
        flush=True,
    )


def report_near_misses(title: str, found: Sequence[Row]) -> None:
    caught = [one for one in found if one["verdict"] != SUPPORTED]
    hits = [one for one in caught if one["hit"]]
    narrow = sum(2 * len(one["words"]) <= len(one["claim"]) for one in hits)
    kinds, covered = (Counter(one["kind"] for one in some) for some in (caught, hits))
    print(f"{title}: {len(caught)} of {len(found)} not passed; changed words covered in {len(hits)}")
    print(f"  by half of the claim or less in {narrow};", *(f"{one} {covered[one]}/{kinds[one]}" for one in kinds))


def report_spans(found: Sequence[Row]) -> None:
    """By characters, pooled over the answers."""

    def characters(field: str) -> set[tuple[int, int]]:
        return {(number, at) for number, one in enumerate(found) for span in one[field] for at in range(*span)}

    wanted = characters("labelled")
    for field in ("sentences", "words"):
        right = len((got := characters(field)) & wanted)
        figures = right / max(len(got), 1), right / max(len(wanted), 1), 2 * right / max(len(got) + len(wanted), 1)
        print("ragtruth ({}), {}: precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(len(found), field, *figures))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("dev", "train"), default="dev", help="of train, the held-out quarter")
    parser.add_argument("--sets", nargs="*", choices=QUOTED_SETS, default=QUOTED_SETS)
    parser.add_argument("--limit", type=int, default=25, help="the first N claims of each set that have quotations")
    parser.add_argument("--effort", choices=("standard", "fast"), default="standard")
    parser.add_argument("--near-misses", type=int, default=0, metavar="N")
    parser.add_argument("--answers", type=int, default=0, metavar="N", help="the first N rows of ragtruth")
    args, pooled = parser.parse_args(), list[Row]()
    places, split = (args.data, args.workspace, args.effort), args.split

    def keep(name: str, cases: Iterable[Row]) -> list[Row]:
        return kept(args.workspace / f"why-{name}-{split}.jsonl", cases)

    for name in args.sets:
        report_quotations(name, found := keep(name, quotations(*places, name, split, args.limit)))
        pooled += found
    if args.sets[1:]:
        report_quotations("pooled", pooled)
    if args.near_misses:
        report_near_misses("near misses", found := keep("near-misses", changed_words(*places, split, args.near_misses)))
        # Otherwise the claim has other faults than the one that was made, and naming one of them is no error.
        report_near_misses("those whose true claim passes", [one for one in found if one["true_passes"]])
    if args.answers:
        report_spans(keep("ragtruth", marked_spans(*places, split, args.answers)))


if __name__ == "__main__":
    main()
