"""Search a corpus of up to a million passages. The filler's text and vectors are mixed from SciFact's real ones."""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from statistics import fmean, median, quantiles

import numpy as np
from commands import python
from public_sets import SEED, arguments, opened, rows

from claimcourt.corpora.documents import Document, sha256
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.store import Corpus
from claimcourt.pipeline.run.resources import Resources
from claimcourt.retrievers.hybrid import hybrid_search

STEP = 20_000
QUERIES = 100
TIE = 1e-6
SECOND_SHARE, NOISE = 0.6, 0.35


def grow(resources: Resources, real: Resources, size: int) -> None:
    """Straight into the tables, since embedding and splitting that much would take hours."""
    snapshot = real.corpus().snapshot()
    ids = snapshot.added_since(0)
    texts, vectors = [snapshot.passage(one).text for one in ids], snapshot.vectors(ids)
    corpus, db = Corpus.create(resources.db, resources.corpus_name, real.corpus().embedder_name), resources.db
    db.execute("PRAGMA cache_size = -1000000")
    for start in range(db.execute("SELECT COUNT(*) FROM passages").fetchone()[0], size, STEP):
        rng, count = np.random.default_rng([SEED, start]), min(STEP, size - start)
        first, second = rng.integers(len(ids), size=(2, count))
        noise = rng.standard_normal((count, vectors.shape[1]), np.float32) / vectors.shape[1] ** 0.5
        mixed = vectors[first] + SECOND_SHARE * vectors[second] + NOISE * noise
        mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
        with db:
            generation = db.execute("UPDATE corpora SET generation = generation + 1 RETURNING generation").fetchall()[
                0
            ][0]
            for number, (one, other, vector) in enumerate(zip(first, second, mixed, strict=True), start + 1):
                digest = sha256(text := f"{texts[one][:400]} {texts[other][-240:]} Filler {number}.")
                db.execute("INSERT INTO texts VALUES (?, ?)", (digest, text))
                db.execute("INSERT INTO vectors VALUES (?, ?)", (digest, vector.astype("<f4").tobytes()))
                query = (
                    "INSERT INTO documents VALUES (NULL, 1, ?, '', '', '{}', ?, ?, ?, NULL, NULL, '[]', '[]', 'normal')"
                )
                row = db.execute(query, (f"filler-{number:07}", digest, digest, generation)).lastrowid
                db.execute("INSERT INTO passages VALUES (NULL, ?, 0, ?, ?)", (row, len(text), digest))
    resources.index()
    corpus.note_version()


class Known:
    """Stands in for the embedder, so that a process without the models can be timed and weighed."""

    def __init__(self, folder: Path) -> None:
        self.vectors = dict(
            zip(json.loads((folder / "queries.json").read_text()), np.load(folder / "queries.npy"), strict=True)
        )

    def embed(self, texts: list[str]) -> Vectors:
        return np.stack([self.vectors.get(text, next(iter(self.vectors.values()))) for text in texts])


def measure(folder: Path) -> dict[str, float]:
    known, started = Known(folder.parent), time.perf_counter()
    index = (resources := Resources(folder, "filler")).index()
    _ = index.snapshot.version, index.trusted(["normal"])
    found = {"open_s": time.perf_counter() - started}
    times = []
    for query in known.vectors:
        started = time.perf_counter()
        hybrid_search(index, known, query, 10)
        times.append(1000 * (time.perf_counter() - started))
    found |= {"median_ms": median(times), "p95_ms": quantiles(times, n=20)[-1]}
    found["megabytes"] = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3
    queries, ids = np.stack(list(known.vectors.values())), index.snapshot.added_since(0)
    exact = np.hstack([queries @ index.snapshot.vectors(ids[at : at + STEP]).T for at in range(0, len(ids), STEP)])
    best = [{ids[place] for place in np.flatnonzero(row >= np.partition(row, -10)[-10] - TIE)} for row in exact]
    found["recall"] = fmean(
        len(wanted & set(list(index.by_meaning(q, 100))[:10])) / 10 for wanted, q in zip(best, queries, strict=True)
    )
    started = time.perf_counter()
    resources.ingest(
        [Document(f"new-{started}-{n}", f"Berth {n} was dredged at {started}.") for n in range(100)], embedder=known
    )
    return found | {"add_s": time.perf_counter() - started}


def plot(results: dict[int, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 2.8), layout="constrained")
    panels = {"p95_ms": ("Search, 95th percentile (ms)", 50), "recall": ("Recall@10", 0.95)}
    panels |= {"megabytes": ("Peak memory (MB)", 2000), "open_s": ("Opening (s)", 2)}
    for axes, (name, (title, goal)) in zip(figure.subplots(1, 4), panels.items(), strict=True):
        axes.plot(list(results), [one[name] for one in results.values()], "o-", label="measured")
        axes.axhline(goal, color="grey", linestyle="--", label="goal")
        axes.set(title=title, xscale="log", xlabel="Passages", ylim=(0.8, 1.01) if name == "recall" else (0, None))
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    if sys.argv[1] == "--measure":
        return print(json.dumps(measure(Path(sys.argv[2]))))
    parser = arguments(__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    real, home, results = opened(args.data, args.workspace, "scifact"), args.workspace / "scale", {}
    home.mkdir(exist_ok=True)
    queries = list(dict.fromkeys(row["claim"] for row in rows(args.data / "scifact" / "dev.jsonl")))[:QUERIES]
    (home / "queries.json").write_text(json.dumps(queries))
    np.save(home / "queries.npy", real.runtime().embed(queries))
    for size in args.sizes:
        grow(resources := Resources(home / str(size), "filler"), real, size)
        resources.close()
        if not args.build_only:
            results[size] = json.loads(python(__file__, "--measure", resources.folder).output)
            print(f"{size:,}:", *(f"{name} {value:.3f}" for name, value in results[size].items()), sep="  ", flush=True)
    return plot(results, args.plot) if args.plot else None


if __name__ == "__main__":
    main()
