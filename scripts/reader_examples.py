"""What the adapters learn from: the train splits as a reader meets them, and near misses made from their texts."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from public_sets import TRAIN_SETS, Row, answer_sentences, is_held_out, rows

from claimcourt.corpora.documents import Document
from claimcourt.corpora.splitting import Span, sentence_spans
from claimcourt.pipeline.inputs.claims import Gold
from claimcourt.pipeline.training.contrasts import REFUTES, SILENT, SUPPORTS, Editor, Target
from claimcourt.pipeline.training.examples import deciding_spans
from claimcourt.pipeline.training.lora import UNSUPPORTED, Example
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import as_read, lexical_scores, reading_text
from claimcourt.retrievers.windows import WIDE, size, window

TARGETS = {"SUPPORTED": SUPPORTS, "REFUTED": REFUTES, "NOT_ENOUGH_INFO": SILENT, "UNSUPPORTED": UNSUPPORTED}
# How many examples of each kind, at most, in a pass of size 1.
SHARES = {
    **{"ragtruth sound": 480, "ragtruth unsound": 420, "wice": 240, "cg2c": 330, "contract-nli": 290},
    **{"factcheck-bench decided": 220, "factcheck-bench": 200, "infotabs": 90, "tabfact": 30},
    **{"scifact": 90, "check-covid": 90, "fool-me-twice": 90, "removed": 150},
    **{"twin": 170, "rounded": 40, "speaker": 90, "overstatement": 50, "condition": 20, "detail": 80},
    **{"figure": 45, "other figure": 25, "date": 20, "name": 40, "stranger": 25, "direction": 10, "negation": 15},
}
LONGEST = 470  # tokens, roughly, of a passage and its claim
SOURCES_OF_SENTENCES = ("wice", "ragtruth", "cg2c", "contract-nli", "factcheck-bench")


def english_examples(data: Path, rng: random.Random) -> list[Example]:
    """All that there are, shuffled."""
    with_context = ("wice", "cg2c", "contract-nli", "factcheck-bench", "infotabs", "tabfact")
    made = [
        *_answers(data, rng),
        *(one for name in with_context for one in own_context(data, name, rng)),
        *(one for name in TRAIN_SETS for one in _in_corpus(data, name, rng)),
        *_from_sentences(data, rng),
    ]
    made = [one for one in made if size(one.passage) + size(one.claim) <= LONGEST]
    rng.shuffle(made)
    return made


def one_pass(examples: Sequence[Example], scale: float, rng: random.Random) -> list[Example]:
    chosen = [
        one for kind, share in SHARES.items() for one in [e for e in examples if e.kind == kind][: round(share * scale)]
    ]
    rng.shuffle(chosen)
    return chosen


def own_context(data: Path, name: str, rng: random.Random) -> Iterator[Example]:
    for row in _train(data, name):
        document, claim = _document(row), row["claim"]
        gold = deciding_spans(document, Gold("", "", tuple(row.get("quotes", ()))))
        needed = sum(size(as_read(document, span)) for span in gold)
        room = min(needed + rng.randint(80, 220), WIDE) if name in ("wice", "contract-nli") else WIDE
        room = room if gold or room == WIDE else rng.randint(180, 340)
        passage = _window(claim, document, gold, room)
        if name == "tabfact" and size(passage) > WIDE - 60:  # counts and superlatives need every row
            continue
        is_decided = name == "factcheck-bench" and row["label"] != "NOT_ENOUGH_INFO"
        yield Example(passage, claim, TARGETS[row["label"]], f"{name} decided" if is_decided else name)
        if row["label"] == "SUPPORTED" and name in ("wice", "factcheck-bench"):
            yield from _edited(claim, passage, _elsewhere(data, name, rng), rng)


def _answers(data: Path, rng: random.Random) -> Iterator[Example]:
    """A sentence is unsound if a labelled span touches it."""
    for row in _train(data, "ragtruth"):
        document = _document(row)
        for claim, kinds in answer_sentences(row):
            if kinds or rng.random() <= 0.3:
                target: Target = SUPPORTS if not kinds else UNSUPPORTED if "Conflict" in "".join(kinds) else SILENT
                passage = _window(claim, document, [], rng.randint(220, WIDE))
                yield Example(passage, claim, target, "ragtruth unsound" if kinds else "ragtruth sound")


def _in_corpus(data: Path, name: str, rng: random.Random) -> Iterator[Example]:
    corpus = {row["id"]: Document(row["id"], row["text"], row["title"]) for row in rows(data / name / "corpus.jsonl")}
    for row in _train(data, name):
        claim, room = row["claim"], rng.choice((110, 140, 180, 300))
        if not row["evidence"]:
            yield Example(_window(claim, corpus[row["relevant"][0]], [], room), claim, SILENT, name)
            continue
        document = corpus[row["evidence"][0]["doc_id"]]
        gold = deciding_spans(document, Gold("", "", tuple(row["evidence"][0]["quotes"])))
        passage = _window(claim, document, gold, room)
        yield Example(passage, claim, TARGETS[row["label"]], name)
        if row["label"] == "SUPPORTED":
            yield from _edited(claim, passage, _elsewhere(data, name, rng), rng)
        rest = [span for span in lexical_scores(claim, document, sentence_spans(document.text)) if span not in gold]
        if coverage(claim, passage) - coverage(claim, without := reading_text(document, rest[:3])) >= 0.2:
            # Labellers mark some deciding text, not all of it.
            target = (0.1, 0.0, 0.9) if row["label"] == "SUPPORTED" else (0.0, 0.1, 0.9)
            yield Example(without, claim, target, "removed")


def _from_sentences(data: Path, rng: random.Random) -> Iterator[Example]:
    """A draft often repeats its source, so a sentence of any text is a true claim about the stretch around it."""
    for name in SOURCES_OF_SENTENCES:
        for document in list(dict.fromkeys(map(_document, _train(data, name))))[:400]:
            sentences = [as_read(document, span) for span in sentence_spans(document.text)]
            usable = [at for at, one in enumerate(sentences) if 10 <= len(one.split()) <= 45 and one.endswith(".")]
            for at in rng.sample(usable, min(len(usable), 12 if name == "contract-nli" else 2)):
                passage = " ".join(sentences[max(at - rng.randint(1, 2), 0) : at + 2])
                if sentences[at][0].isupper() and not document.text.startswith("{"):
                    yield Example(passage, sentences[at], SUPPORTS, "twin")
                    yield from _edited(sentences[at], passage, sentences, rng)
            reports = [at for at, one in enumerate(sentences) if " said" in one]
            for at in reports:
                kept = sorted({*range(max(at - 2, 0), min(at + 2, len(sentences))), rng.choice(reports)})
                passage = " ".join(sentences[number] for number in kept)
                if pair := Editor(passage, (), rng).misquoted():
                    yield Example(passage, pair[0], SUPPORTS, "speaker")
                    yield Example(passage, pair[1], UNSUPPORTED, "speaker")


def _edited(claim: str, passage: str, elsewhere: Sequence[str], rng: random.Random) -> Iterator[Example]:
    editor = Editor(passage, elsewhere, rng)
    yield from (Example(passage, edited, target, kind) for kind, edited, target in editor.near_misses(claim))
    for edited, target in zip(editor.rounded(claim) or (), (SUPPORTS, REFUTES), strict=False):
        yield Example(passage, edited, target, "rounded")


def _window(claim: str, document: Document, gold: Sequence[Span], room: int) -> str:
    """By BM25 alone: the ranker would take a fifth of the time that there is to train."""
    ranked = list(lexical_scores(claim, document, sentence_spans(document.text)))
    best = [span for span in ranked if span in gold] or ranked[:2]
    return reading_text(document, window(claim, document, best, room))


def _elsewhere(data: Path, name: str, rng: random.Random) -> list[str]:
    return [row["claim"] for row in rng.sample(_train(data, name), 12)]


def _document(row: Row) -> Document:
    return Document("context", row["context"] if isinstance(row["context"], str) else "\n\n".join(row["context"]))


@cache
def _train(data: Path, name: str) -> list[Row]:
    return [row for row in rows(data / name / "train.jsonl") if not is_held_out(row)]
