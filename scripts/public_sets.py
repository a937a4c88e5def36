"""The public data sets, as the training and benchmark scripts share them."""

from __future__ import annotations

import argparse
import json
import logging
from pathlib import Path
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.inputs.claims import Claim, Gold, LabelledClaim
from claimcourt.pipeline.run.resources import Resources

TRAIN_SETS = ("scifact", "check-covid", "fool-me-twice")
DEV_SETS = (*TRAIN_SETS, "feverous", "climate-fever")
SEED = 7

Row = dict[str, Any]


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


def rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def labelled(row: Row) -> LabelledClaim:
    evidence = tuple(Gold(one["doc_id"], one["label"], tuple(one["quotes"])) for one in row["evidence"])
    return LabelledClaim(Claim(row["claim"], row["id"]), row["label"], evidence)


def train_fold(data: Path, name: str, held_out: bool) -> list[LabelledClaim]:
    """A quarter of each train split is kept from the adapters, by document, so the judge is fitted on unseen ones."""

    def is_held_out(row: Row) -> bool:
        document = row["evidence"][0]["doc_id"] if row["evidence"] else row["relevant"][0]
        return int(sha256(document), 16) % 4 == 0

    return [labelled(row) for row in rows(data / name / "train.jsonl") if is_held_out(row) == held_out]
