"""Time the commands as a user runs them, and the plain pipeline on the same claims. Run nothing else meanwhile."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from statistics import fmean, median

from commands import claimcourt, python
from public_sets import DEV_SETS, arguments, opened, rows

from claimcourt.pipeline.models.precision import best_precision

SHORT_RUNS = 5


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--set", choices=DEV_SETS, default="scifact")
    parser.add_argument("--limit", type=int, default=60)
    parser.add_argument("--baseline", type=Path, help="the plain pipeline's script")
    args = parser.parse_args()
    opened(args.data, args.workspace, args.set).close()
    place = ("--workspace", args.workspace, "--corpus", args.set)
    with tempfile.TemporaryDirectory() as scratch:
        claims, out, bundle, key = (Path(scratch, name) for name in ("c.jsonl", "v.jsonl", "v.json", "key.pub"))
        claims.write_text("".join(json.dumps(r) + "\n" for r in rows(args.data / args.set / "dev.jsonl")[: args.limit]))
        run = claimcourt(*place, "verify", claims, "--no-cache", "-o", out)
        verdicts = rows(out)
        print(f"verify: {run.seconds / len(verdicts):.2f} s a claim with start-up, peak {run.megabytes / 1e3:.2f} GB")
        print(f"verify: {median(v['cost']['seconds'] for v in verdicts):.2f} s median")
        print(f"verify: {fmean(v['cost']['reads'] for v in verdicts):.1f} reads a claim", flush=True)

        claimcourt(*place, "export", max(verdicts, key=lambda v: v["cost"]["reads"])["verdict_id"], "-o", bundle)
        key.write_text(claimcourt(*place, "key").output)
        for command in (["--help"], ["audit", bundle, "--key", key]):
            print(
                f"{command[0]}: {median(claimcourt(*place, *command).seconds for _ in range(SHORT_RUNS)):.2f} s",
                flush=True,
            )

        if args.baseline:
            corpus = args.data / args.set / "corpus.jsonl"
            rate = python(args.baseline, corpus, claims, out, "--dtype", best_precision()).output.split()[-2]
            print(f"plain pipeline: {1 / float(rate):.2f} s a claim without start-up")


if __name__ == "__main__":
    main()
