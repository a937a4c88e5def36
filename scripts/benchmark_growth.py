"""What each operation costs as a workspace grows to 100,000 verdicts. It loads no model, and counts CPU time.

Stand-in readers hear 1,000 claims on 2,000 documents. Those records are then sealed over and over, each time as another
claim, and one in fifty gets a human ruling. An interrupted fill goes on from where it was.
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
from starlette.testclient import TestClient

from claimcourt import Document, Workspace
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.lexical import terms
from claimcourt.pipeline.models.runtime import Models
from claimcourt.pipeline.results.verdicts import from_record
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.history import LogAudit
from claimcourt.provenance.log import Log
from claimcourt.provenance.record import canonical
from claimcourt.web.desk import Desk
from claimcourt.web.guard import Access
from claimcourt.web.server import application

DOCUMENTS, HEARD, RERUN = 2000, 1000, 200
RULED_ONE_IN, PER_COMMIT, REPEATS = 50, 1000, 3
SIZED = 1000


class StandIn:
    """An embedder, a ranker and a reader that go by words alone."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.full((len(texts), 384), 1e-3, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            row[[zlib.crc32(term.encode()) % 384 for term in terms(text)]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [9.0 if set(terms(query)) <= set(terms(text)) else -9.0 for query, text in pairs]

    def read(self, pairs: Sequence[tuple[str, str]], adapter: object) -> list[list[float]]:
        return [[0.98, 0.01, 0.01] if claim in text else [0.005, 0.005, 0.99] for text, claim in pairs]


def sentence(number: int) -> str:
    """No two have a word in common, so that a claim reads one document."""
    word = "".join("bcdfgklmnp"[int(digit)] for digit in str(number))
    return f"The q{word}o is z{word}u."


def fill(workspace: Workspace, storage: Storage, size: int) -> None:
    if not storage.exists:
        workspace.ingest(Document(f"d{number}", sentence(number)) for number in range(DOCUMENTS))
    heard = [str(one.verdict_id) for one in workspace.verify_many(list(map(sentence, range(HEARD))), effort="fast")]
    records: list[Any] = list(map(storage.log.entries, heard))
    storage.db.execute("PRAGMA synchronous = OFF")
    bodies = {id(entry): plainly(entry) for record in records for entry in record}
    rows = {id(record[-1]): from_record("", record[0]["claim"], "", record) for record in records}
    while (start := storage.db.execute("SELECT COUNT(*) FROM claims").fetchone()[0]) < size:
        made = {}
        # The same bytes and rows as a real sealing, less the checks. The audit in `measure` makes up for those.
        with (
            patch("claimcourt.provenance.log.canonical", lambda one: bodies.get(id(one)) or plainly(one)),
            patch("claimcourt.provenance.record.canonical", plainly),
            patch.object(Log, "require_own", lambda *_: None),
            patch.object(Log, "intact_leaf", lambda _, name: made.get(name)),  # noqa: B023
            patch("claimcourt.pipeline.results.verdicts.from_record", lambda *given: rows[id(given[-1][-1])]),
            storage.appending() as append,
        ):
            for number in range(start, min(start + PER_COMMIT, size)):
                header, *rest = records[number % HEARD]
                entries = [header | {"sources": ['"*"', f'"{number}"']}, *rest]
                made[append(entries)] = entries
            CurrentVerdicts(storage)
        for name in list(made)[::RULED_ONE_IN]:
            workspace.review(name, reviewer="Desk", reason="Seen.")


def plainly(value: object) -> bytes:
    """Canonical JSON, many times as fast, for what has no float and no key outside ASCII."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def cpu(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return median(times)


def measure(folder: Path, audits: bool) -> dict[str, float]:
    """Of a copy, which it changes."""
    fresh, gone, found = count(HEARD), count(RERUN), {}
    with Workspace(folder) as workspace:
        workspace.search(sentence(0))
        stored, names = list(map(sentence, range(RERUN))), list[str]()
        found["200 stored claims again"] = cpu(lambda: list(workspace.verify_many(stored, effort="fast")))

        def hear() -> None:
            names.append(str(workspace.verify(sentence(next(fresh)), effort="fast").verdict_id))

        found["a new verdict"] = cpu(hear)
        found["a ruling"] = cpu(lambda: workspace.review(names.pop(), reviewer="Desk", reason="Seen."))
        name = workspace.verify(sentence(0), effort="fast").verdict_id
        with TestClient(application(Desk(folder), Access()), "http://127.0.0.1") as client:
            for path in ("/", "/verdicts", "/verdicts?text=qbcdo", "/queue", f"/verdicts/{name}", "/documents"):
                found[f"page {path.replace(str(name), 'ID')}"] = cpu(lambda: client.get(path).raise_for_status())  # noqa: B023
        if audits:
            audited: list[LogAudit] = []
            found["audit --all"] = cpu(lambda: audited.append(workspace.audit_all()), 1)
            if not audited[0].passed:
                raise SystemExit(f"The audit failed: {audited[0].checks}")
        found["a removal, and a search"] = cpu(lambda: (workspace.remove(f"d{next(gone)}"), workspace.search("qbo")))
        reports = []
        found["a recheck after three removals"] = cpu(lambda: reports.append(workspace.recheck()), 1)
        found["  claims heard again"] = reports[0].heard
        found["backup"] = cpu(lambda: workspace.backup(folder.with_suffix(".zip")), 1)
        found["erase"] = cpu(lambda: workspace.erase("d0"), 1)
    return found


def kilobytes_a_verdict(folder: Path) -> tuple[float, float]:
    """A real workspace's records: as text, and on disk once 1,000 more have been sealed after a first 1,000."""
    with closing(Storage(folder)) as real, tempfile.TemporaryDirectory() as scratch:
        records: list[Any] = [real.log.entries(one.verdict_id) for one in CurrentVerdicts(real).latest()]
        with closing(Storage(Path(scratch))) as copy:
            sizes = []
            for start in (0, SIZED):
                with copy.appending() as append:
                    for number in range(start, start + SIZED):
                        header, *rest = records[number % len(records)]
                        append([header | {"sources": [f'"{number}"']}, *rest])
                    CurrentVerdicts(copy)
                copy.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                sizes.append(copy.database.stat().st_size)
    return sum(len(canonical(one)) for one in records) / len(records) / 1e3, (sizes[1] - sizes[0]) / SIZED / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, default=Path(".bench/growth"))
    parser.add_argument("--sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--audit-up-to", type=int, default=10_000)
    parser.add_argument("--fill-only", action="store_true")
    parser.add_argument("--size-of", type=Path, metavar="WORKSPACE", help="weigh that workspace's own verdicts")
    args = parser.parse_args()
    if args.size_of:
        print("{:.1f} KB a verdict as text, and {:.1f} KB on disk".format(*kilobytes_a_verdict(args.size_of)))
    stand_in: Any = StandIn()
    models = Models("words", stand_in, stand_in, {"base": stand_in, "large": stand_in})
    with patch("claimcourt.pipeline.run.resources.local_models", lambda *_: models):
        for size in args.sizes:
            with Workspace(args.workspace) as workspace, closing(Storage(args.workspace)) as storage:
                fill(workspace, storage, size)
            if not args.fill_only:
                with tempfile.TemporaryDirectory() as scratch:
                    copy = Path(shutil.copytree(args.workspace, Path(scratch, "workspace")))
                    print(f"{size:,} verdicts, {Storage(copy).database.stat().st_size / 1e6:.0f} MB")
                    for name, value in measure(copy, size <= args.audit_up_to).items():
                        print(f"  {name}: {value:.3f}", flush=True)


if __name__ == "__main__":
    main()
