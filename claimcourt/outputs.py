"""Verdicts and decisions as JSONL or CSV."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from claimcourt.errors import InputError
from claimcourt.locations import replacing
from claimcourt.pipeline.decisions import Decision
from claimcourt.pipeline.verdicts import Verdict

_EVIDENCE_COLUMNS = ("quotation", "doc_id", "title", "source", "verdict_id", "error", "flags")
VERDICT_COLUMNS = ("id", "claim", "verdict", "confidence", "reason", *_EVIDENCE_COLUMNS)
DECISION_COLUMNS = (
    *("id", "question", "final_choice_index", "final_choice_text", "confidence", "reasoning"),
    *_EVIDENCE_COLUMNS,
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_line(result: Verdict | Decision) -> str:
    # ASCII, because tools that split on every Unicode line end would otherwise break a row in two.
    return json.dumps(result.to_dict()) + "\n"


@contextmanager
def result_writer(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Verdict | Decision], object]]:
    """The file's extension chooses the format."""
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        with replacing(path) as file:
            yield lambda result: file.write(json_line(result))
    elif suffix == ".csv":
        with replacing(path, "utf-8-sig") as file:  # the mark is how Excel knows that it is UTF-8
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            yield lambda result: writer.writerow(_cells(result))
    else:
        raise InputError(f"Can't tell what to write in {path.name}. End the name in .jsonl or .csv.")


def _cells(result: Verdict | Decision) -> dict[str, object]:
    row = result.to_dict()
    row["flags"] = " ".join(result.flags)
    if result.evidence:
        row |= row["evidence"][0] | {"quotation": " … ".join(quote.text for quote in result.evidence[0].quotes)}
    return {name: f"'{v}" if isinstance(v, str) and v.startswith(_FORMULA_STARTS) else v for name, v in row.items()}
