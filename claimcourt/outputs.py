"""Verdicts as JSONL or CSV."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from claimcourt.errors import InputError
from claimcourt.locations import replacing
from claimcourt.pipeline.verdicts import Verdict

_COLUMNS = (
    "id",
    "claim",
    "verdict",
    "confidence",
    "reason",
    "quotation",
    "doc_id",
    "title",
    "source",
    "verdict_id",
    "error",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_line(verdict: Verdict) -> str:
    # ASCII, because tools that split on every Unicode line end would otherwise break a row in two.
    return json.dumps(verdict.to_dict()) + "\n"


@contextmanager
def verdict_writer(path: Path) -> Iterator[Callable[[Verdict], object]]:
    """The file's extension chooses the format."""
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        with replacing(path) as file:
            yield lambda verdict: file.write(json_line(verdict))
    elif suffix == ".csv":
        with replacing(path, "utf-8-sig") as file:  # the mark is how Excel knows that it is UTF-8
            writer = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
            writer.writeheader()
            yield lambda verdict: writer.writerow(_cells(verdict))
    else:
        raise InputError(f"Can't tell what to write in {path.name}. End the name in .jsonl or .csv.")


def _cells(verdict: Verdict) -> dict[str, object]:
    row = verdict.to_dict()
    if verdict.evidence:
        row |= row["evidence"][0] | {"quotation": " … ".join(quote.text for quote in verdict.evidence[0].quotes)}
    return {name: f"'{v}" if isinstance(v, str) and v.startswith(_FORMULA_STARTS) else v for name, v in row.items()}
