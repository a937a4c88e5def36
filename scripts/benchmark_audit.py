"""Time `audit --all` and `attribute` on records of Check-COVID dev. Run nothing else meanwhile."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

from commands import claimcourt
from courts import add_model_arguments, batch_for
from public_sets import arguments, labelled, opened, rows

from claimcourt.pipeline.run.resources import Resources
from claimcourt.provenance.entries import Entry

SET = "check-covid"
WORDS = 5000
SHORT_RUNS = 5


def records(resources: Resources, args: argparse.Namespace) -> list[list[Entry]]:
    claims = [labelled(row).claim for row in rows(args.data / SET / "dev.jsonl")[: args.limit]]
    marked, plain = (list(batch_for(resources, args, watermark=on).run(claims)) for on in (True, False))
    same = sum(a.probabilities == b.probabilities for a, b in zip(marked, plain, strict=True))
    print(f"with marks off, {same} of {len(claims)} verdicts have the same probabilities", flush=True)
    return [resources.log.entries(str(verdict.verdict_id)) for verdict in marked]


def filled(resources: Resources, real: list[list[Entry]], count: int, folder: Path) -> list[str]:
    """A workspace with the real records sealed over and over, each time as another verdict. Returns their ids."""
    shutil.copytree(resources.folder / "keys", folder / "keys")
    copy = Resources(folder, SET)
    key = copy.keyring.signing_key()
    with copy.db as db:
        db.execute("ATTACH ? AS real", (str(resources.database),))
        for table in ("texts", "corpora", "documents"):
            db.execute(f"INSERT INTO {table} SELECT * FROM real.{table}")
        repeated = enumerate(islice(cycle(real), count))
        names = [copy.log.append([header | {"nonce": str(n)}, *rest], key) for n, (header, *rest) in repeated]
    copy.close()
    return names


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--verdicts", type=int, default=10_000)
    add_model_arguments(parser)
    args = parser.parse_args()
    resources = opened(args.data, args.workspace, SET)
    real = sorted(records(resources, args), key=len, reverse=True)
    with tempfile.TemporaryDirectory() as scratch:
        longest = filled(resources, real, args.verdicts, Path(scratch))[0]
        run = claimcourt("--workspace", scratch, "audit", "--all")
        print(f"{run.output}{fmean(map(len, real)):.0f} entries each: {run.seconds:.1f} s")
        said = " ".join(entry["text"] for record in real for entry in record if entry["kind"] == "move")
        Path(scratch, "said.txt").write_text(" ".join(said.split()[:WORDS]), "utf-8")
        command = ("--workspace", scratch, "attribute", Path(scratch, "said.txt"), "--json", "--verdict", longest)
        print(f"attribute: {median(claimcourt(*command).seconds for _ in range(SHORT_RUNS)):.2f} s")


if __name__ == "__main__":
    main()
