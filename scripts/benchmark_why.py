"""Whether `why` points at what was labelled: the quotation, the changed words, and the errors in an answer."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

from benchmark_work import batch_of
from public_sets import SEED, TRAIN_SETS, Row, arguments, labelled, rows, without_corpus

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
_OVERLAP = 20  # characters in a row, or all of the shorter text


def labelled_quotes(row: Row) -> list[str]:
    return [*row.get("quotes", ()), *(quote for one in row.get("evidence", ()) for quote in one["quotes"])]


def quoted_rows(data: Path, name: str, split: str) -> list[Row]:
    return [row for row in rows(data / name / f"{split}.jsonl") if row["label"] in SIDES and labelled_quotes(row)]


def documents_of(data: Path, name: str) -> dict[str, Document]:
    return {one["id"]: Document(one["id"], one["text"], one["title"]) for one in rows(data / name / "corpus.jsonl")}


def overlaps(text: str, quote: str, document: str) -> bool:
    """By their places in the document."""
    text, quote, document = (" ".join(one.split()) for one in (text, quote, document))
    if text in quote or quote in text:
        return min(len(text), len(quote)) >= _OVERLAP or text == quote
    start, other = document.find(text), document.find(quote)
    return min(start, other) >= 0 and min(start + len(text), other + len(quote)) - max(start, other) >= _OVERLAP


def quotations(data: Path, workspace: Path, name: str, split: str, limit: int) -> Iterator[tuple[bool, int]]:
    """For each right verdict, whether it quotes a labelled sentence, and at what length."""
    sample, texts = quoted_rows(data, name, split), dict[str, str]()
    resources = without_corpus(workspace)
    if name in TRAIN_SETS:
        documents, resources = documents_of(data, name), Resources(workspace, f"{name}-{split}-cited")
        cited = dict.fromkeys(one["doc_id"] for row in sample[: 4 * limit] for one in row["evidence"])
        resources.ingest([documents[one] for one in cited])
        texts = {one: documents[one].text for one in cited}
    sample = sample[:limit]
    for row, got in zip(sample, batch_of(resources, "standard").run(labelled(r).claim for r in sample), strict=True):
        if got.verdict == row["label"] and (quote := got.why.quote):
            whole = row.get("context") or texts[quote.doc_id]
            yield any(overlaps(quote.text, one, whole) for one in labelled_quotes(row)), len(quote.text)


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


def report_near_misses(data: Path, workspace: Path, split: str, limit: int, show: bool) -> None:
    cases = list(near_misses(data, split, limit))
    caught, covered, narrow = Counter[str](), Counter[str](), 0
    verdicts = batch_of(without_corpus(workspace), "standard").run(claim for *_, claim in cases)
    for (kind, true, claim), got in zip(cases, verdicts, strict=True):
        if got.verdict != SUPPORTED:
            caught[kind] += 1
            covered[kind] += (hit := covers(got, span := changed(true, claim.text)))
            narrow += hit and 2 * len(got.why.claim_words or "") <= len(claim.text)
            if show:
                print(f"{'ok' if hit else 'MISS'} {kind} [{claim.text[slice(*span)]}] {claim.text}\n    {got.reason}")
    print(f"near misses: {caught.total()} of {len(cases)} not passed; changed words covered in {covered.total()}")
    print(f"  by half of the claim or less in {narrow};", *(f"{one} {covered[one]}/{caught[one]}" for one in caught))


def report_spans(data: Path, workspace: Path, split: str, limit: int) -> None:
    """By characters, pooled over the answers."""
    batch, sample = batch_of(without_corpus(workspace), "standard"), rows(data / "ragtruth" / f"{split}.jsonl")[:limit]
    wanted, sentences, words = (set[tuple[str, int]]() for _ in range(3))
    for row in sample:
        wanted |= {(row["id"], at) for one in row["spans"] for at in range(one["start"], one["end"])}
        for one in check_answer(batch, row["answer"], row["context"], row.get("question", "")).unsupported:
            sentences |= {(row["id"], at) for at in range(one.start, one.end)}
            words |= {(row["id"], at) for at in range(*one.words or (one.start, one.end))}
    for name, found in (("sentences", sentences), ("claim_words", words)):
        right = len(found & wanted)
        figures = right / max(len(found), 1), right / max(len(wanted), 1), 2 * right / (len(found) + len(wanted))
        print("ragtruth ({}), {}: precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(len(sample), name, *figures))


def report_quotations(name: str, found: Sequence[tuple[bool, int]]) -> None:
    hits, length = sum(hit for hit, _ in found), median(length for _, length in found)
    print(
        f"{name}: {hits} of {len(found)} overlap ({hits / len(found):.0%}), median {length:.0f} characters", flush=True
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("dev", "train"), default="dev")
    parser.add_argument("--sets", nargs="*", choices=QUOTED_SETS, default=QUOTED_SETS)
    parser.add_argument("--limit", type=int, default=25, help="the first N claims of each set that have quotations")
    parser.add_argument("--near-misses", type=int, default=0, metavar="N")
    parser.add_argument("--answers", type=int, default=0, metavar="N", help="the first N rows of ragtruth")
    parser.add_argument("--show", action="store_true", help="print each near miss with its reason")
    args, pooled = parser.parse_args(), list[tuple[bool, int]]()
    for name in args.sets:
        report_quotations(name, found := list(quotations(args.data, args.workspace, name, args.split, args.limit)))
        pooled += found
    if args.sets[1:]:
        report_quotations("pooled", pooled)
    if args.near_misses:
        report_near_misses(args.data, args.workspace, args.split, args.near_misses, args.show)
    if args.answers:
        report_spans(args.data, args.workspace, args.split, args.answers)


if __name__ == "__main__":
    main()
