"""Time claimcourt and the plain pipeline in turn on the same claims, with caches off. Run nothing else meanwhile."""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmark_work import verdicts
from commands import claimcourt, python
from public_sets import CONTEXT_SETS, DEV_SETS, SEED, Row, arguments, opened, rows

from claimcourt.corpora.documents import Document
from claimcourt.corpora.languages import other_language
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court

PLAIN_DOCUMENTS = 120  # it reads three whatever the corpus holds, and would embed the whole corpus at every run
FILES = 5000
ADAPTERS = Calibration.shipped().adapters
SHORT_RUNS = 3


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def written(path: Path, items: Sequence[Row]) -> Path:
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def warmed(args: argparse.Namespace, precision: str) -> Resources:
    resources = Resources(args.workspace, args.set)
    resources.config = replace(resources.config, precision=precision)
    resources.index(), resources.models.embedder.embed(["a"]), resources.models.ranker.rank([("a", "b")])
    other_language("Ships sail daily")  # loads its model
    for reader, adapter in (("base", ADAPTERS["base"]), ("base", None), ("large", ADAPTERS["large"])):
        resources.models.readers[reader].read([("a", "b")], adapter)
    return resources


def uncached(resources: Resources, effort: str) -> Batch:
    return Batch(resources, set_up_court(resources, effort, cache=False), cache=False)


def seconds_a_claim(resources: Resources, claims: Sequence[Row], effort: str) -> float:
    batch = uncached(resources, effort)
    return timed(lambda: list(batch.run([Claim(row["claim"]) for row in claims]))) / len(claims)


def ratios(args: argparse.Namespace, claims: list[Row], scratch: Path) -> None:
    """Each round has other claims, so the spread is that of the claims as well as the machine's."""
    corpus, best = rows(args.data / args.set / "corpus.jsonl"), Hardware.choose(precision=args.precision)
    found: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for number in range(args.rounds):
        some = claims[number * args.limit : (number + 1) * args.limit]
        wanted = {name for row in some for name in (*row.get("relevant", ()), *(e["doc_id"] for e in row["evidence"]))}
        random.Random(number).shuffle(corpus)
        documents = sorted(corpus, key=lambda one: one["id"] not in wanted)[:PLAIN_DOCUMENTS]
        files = written(scratch / "d.jsonl", documents), written(scratch / "c.jsonl", some), scratch / "v.jsonl"
        plain_ingest, _, plain, _ = python(args.baseline, *files, "--dtype", best.floats).output.split()
        resources = warmed(args, best.precision)
        for effort in ("standard", "fast"):
            found[f"{effort}, {best.precision}"].append((1 / float(plain), seconds_a_claim(resources, some, effort)))
        taken = [Document(one["id"], one["text"], one["title"]) for one in documents]
        fresh = resources.beside(scratch / str(number))
        found["ingest"].append((1 / float(plain_ingest), timed(lambda: fresh.ingest(taken)) / len(taken)))  # noqa: B023
    for name, pairs in found.items():
        plain, ours = (sum(times) / len(pairs) for times in zip(*pairs, strict=True))
        spread = ", ".join(f"{theirs / mine:.2f}" for theirs, mine in pairs)
        print(f"{name}: {ours:.3f} s against {plain:.3f} s, {plain / ours:.2f} times (by round {spread})", flush=True)


def contexts(args: argparse.Namespace, _: list[Row], scratch: Path) -> None:
    """The plain reader reports no time, so what it takes over one tiny row is taken off as its start-up."""
    resources, tiny = warmed(args, "auto"), {"id": "tiny", "claim": "It rained.", "context": "It rained."}

    def plain(sample: Sequence[Row]) -> float:
        return python(args.context_baseline, written(scratch / "c.jsonl", [tiny, *sample]), scratch / "v.jsonl").seconds

    start_up, theirs, ours = min(plain([]) for _ in range(2)), 0.0, 0.0
    for name in CONTEXT_SETS:
        sample = rows(args.data / name / "dev.jsonl")[: args.limit]
        batch = uncached(resources, "standard")
        pair = plain(sample) - start_up, timed(partial(verdicts, batch, sample, scratch / "v.jsonl"))
        theirs, ours = theirs + pair[0], ours + pair[1]
        print(f"{name}: {pair[1] / len(sample):.2f} s a row against {pair[0] / len(sample):.2f} s", flush=True)
    print(f"pooled: {theirs / ours:.2f} times", flush=True)


def arithmetic(args: argparse.Namespace, claims: list[Row], _: Path) -> None:
    import torch

    passages = [one["text"][:550] for one in rows(args.data / args.set / "corpus.jsonl")[:16]]
    pairs = [(passage, row["claim"]) for passage, row in zip(passages, claims, strict=False)]
    for precision in dict.fromkeys((Hardware.choose().precision, "float32")):
        reader = warmed(args, precision).models.readers["base"]
        # Its linear layers alone: eleven whole ones, and the keys and values of the last.
        work = sum(len(reader.encode(*pair)) for pair in pairs) * 2 * 768**2 * (11 * 12 + 2)
        rate = work / median(timed(lambda: reader.read(pairs, ADAPTERS["base"])) for _ in range(SHORT_RUNS))  # noqa: B023
        states, weight = torch.randn(1024, 768), torch.randn(3072, 768)
        if precision == "int8":
            packed = (
                torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None),
                torch.ones(3072),
                torch.zeros(3072).long(),
            )
            product, given = (
                torch.ops.onednn.qlinear_pointwise,
                (states.to(torch.uint8), 1.0, 128, *packed, None, 1.0, 0, torch.float32, "none", [], ""),
            )
        else:
            product, given = (
                torch.nn.functional.linear,
                (states.to(getattr(torch, precision)), weight.to(getattr(torch, precision))),
            )
        bare = 2 * 1024 * 768 * 3072 / median(timed(lambda: product(*given)) for _ in range(20))  # noqa: B023
        print(f"reader, {precision}: {rate / 1e9:.0f} of {bare / 1e9:.0f} GFLOP/s, {rate / bare:.0%}", flush=True)


def latency(args: argparse.Namespace, claims: list[Row], _: Path) -> None:
    resources = warmed(args, "auto")
    times = [seconds_a_claim(resources, [row], "standard") for row in claims[: 2 * args.limit]]
    print(
        f"one claim, warm: median {median(times):.2f} s, 95th percentile {quantiles(times, n=20)[-1]:.2f} s", flush=True
    )


def starts(args: argparse.Namespace, claims: list[Row], scratch: Path) -> None:
    place = "--workspace", args.workspace, "--corpus", args.set
    cold = [claimcourt(*place, "verify", "--claim", row["claim"], "--no-cache") for row in claims[:5]]
    print(
        "one claim, cold:",
        *(f"{run.seconds:.1f} s" for run in cold),
        f"peak {max(run.megabytes for run in cold):.0f} MB",
    )
    (scratch / "notes").mkdir()
    for number in range(FILES):
        (scratch / "notes" / f"{number}.{'md' if number % 2 else 'txt'}").write_text(f"Berth {number} is free.")
    for name, command in (
        (
            f"{len(claims)} unchanged claims",
            (*place, "verify", written(scratch / "c.jsonl", claims), "-o", scratch / "v.jsonl"),
        ),
        (f"{FILES} unchanged files", ("--workspace", scratch / "workspace", "ingest", scratch / "notes")),
        ("--help", ("--help",)),
    ):
        claimcourt(*command)
        print(f"{name}: {median(claimcourt(*command).seconds for _ in range(SHORT_RUNS)):.2f} s", flush=True)
    claimcourt(*place, "export", rows(scratch / "v.jsonl")[0]["verdict_id"], "-o", scratch / "v.json")
    audits = [claimcourt(*place, "audit", scratch / "v.json").seconds for _ in range(SHORT_RUNS)]
    print(f"audit BUNDLE: {median(audits):.2f} s")


def cold(args: argparse.Namespace, claims: list[Row], _: Path) -> None:
    """The same claims by a new process each, and by a warm one. Python must be keeping its bytecode."""
    command, some = ("--workspace", args.workspace, "--corpus", args.set, "verify", "--no-cache"), claims[: args.limit]
    fresh = median(claimcourt(*command, "--claim", row["claim"]).seconds for row in some)
    resources = warmed(args, "auto")
    warm = median(seconds_a_claim(resources, [row], "standard") for row in some)
    print(f"one claim, median: cold {fresh:.2f} s, warm {warm:.2f} s, {fresh / warm:.1f} times", flush=True)


def main() -> None:
    # `starts` is first, while this process is small.
    parts = {part.__name__: part for part in (starts, cold, ratios, contexts, arithmetic, latency)}
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--set", choices=DEV_SETS, default="scifact")
    parser.add_argument("--limit", type=int, default=12, help="claims a round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precision", default="auto", help="for `ratios`, in which the plain pipeline follows it")
    parser.add_argument("--baseline", type=Path, help="the plain pipeline's script, for `ratios`")
    parser.add_argument("--context-baseline", type=Path, help="the plain reader's script, for `contexts`")
    args = parser.parse_args()
    opened(args.data, args.workspace, args.set).close()
    claims = rows(args.data / args.set / "dev.jsonl")
    random.Random(SEED).shuffle(claims)
    for name in (name for name in parts if name in args.parts):
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](args, claims, Path(scratch))


if __name__ == "__main__":
    main()
