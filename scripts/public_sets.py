"""The public data sets, as the training and benchmark scripts share them."""

from __future__ import annotations

import argparse
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.drafts.manuscripts import from_text
from claimcourt.pipeline.drafts.statements import statements
from claimcourt.pipeline.inputs.claims import Claim, Gold, LabelledClaim
from claimcourt.pipeline.run.resources import Resources

TRAIN_SETS = ("scifact", "check-covid", "fool-me-twice")
DEV_SETS = (*TRAIN_SETS, "feverous", "climate-fever")
CONTEXT_SETS = ("wice", "ragtruth", "factcheck-bench", "contract-nli")  # users' kinds of work, in English
SEED = 7

Row = dict[str, Any]
T = TypeVar("T")


def arguments(description: str | None) -> argparse.ArgumentParser:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("claimcourt").setLevel(logging.INFO)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds one folder a set")
    parser.add_argument("--workspace", type=Path, default=Path(".bench"), help="keeps corpora and scores between runs")
    return parser


def opened(data: Path, workspace: Path, name: str) -> Resources:
    resources = Resources(workspace, name)
    resources.ingest([data / name / "corpus.jsonl"])
    return resources


def without_corpus(workspace: Path, profile: str = "english") -> Resources:
    """For claims that bring their own context."""
    resources = Resources(workspace, "none")
    resources.config = replace(resources.config, profile=profile)
    return resources


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def labelled(row: Row) -> LabelledClaim:
    evidence = tuple(Gold(one["doc_id"], one["label"], tuple(one["quotes"])) for one in row.get("evidence", ()))
    return LabelledClaim(Claim(row["claim"], row["id"], context=row.get("context")), row["label"], evidence)


def is_held_out(row: Row) -> bool:
    """A quarter of each train split is kept from the adapters, by document, so the judge is fitted on unseen ones."""
    if "context" in row:
        document = "".join(row["context"])
    else:
        document = row["evidence"][0]["doc_id"] if row["evidence"] else row["relevant"][0]
    return int(sha256(document), 16) % 4 == 0


def balanced(claims: Sequence[T], is_supported: Callable[[T], bool], most: int) -> list[T]:
    """The first that are supported and the first that are not, up to half of `most` each."""
    return [one for wanted in (True, False) for one in [c for c in claims if is_supported(c) == wanted][: most // 2]]


def answer_sentences(row: Row) -> Iterator[tuple[str, list[str]]]:
    """Each claim of a model's answer, with the kinds of the labelled spans that touch it."""
    for said in statements(from_text(row["answer"], plain=True)):
        if said.claim:
            yield (
                said.claim,
                [one["kind"] for one in row["spans"] if one["start"] < said.end - 2 and said.start + 2 < one["end"]],
            )


def held_out_rows(data: Path, name: str) -> list[Row]:
    return [row for row in rows(data / name / "train.jsonl") if is_held_out(row)]


def train_fold(data: Path, name: str, held_out: bool) -> list[LabelledClaim]:
    return [labelled(row) for row in rows(data / name / "train.jsonl") if is_held_out(row) == held_out]


def support_figures(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """From each label and verdict, asking only "supported or not?". A failed row is wrong either way."""
    true, false = ([got for label, got in pairs if (label == "SUPPORTED") == wanted] for wanted in (True, False))
    passed = true.count("SUPPORTED") / max(len(true), 1)
    false_pass = (false.count("SUPPORTED") + false.count("ERROR")) / max(len(false), 1)
    found = {"balanced": (passed + 1 - false_pass) / 2, "passed": passed, "false_pass": false_pass}
    return found | {"false_alarm": true.count("REFUTED") / max(len(true), 1)}
