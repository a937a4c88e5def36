"""What reviewing the head of the queue gains, and how the server bears twenty clients for a minute."""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import httpx
from public_sets import DEV_SETS, arguments, rows

from claimcourt import Workspace
from claimcourt.pipeline.run.claim_index import is_doubtful

CLIENTS, SECONDS = 20, 60
SHARE = 0.2


def queue(args: argparse.Namespace) -> None:
    """On the verdicts that benchmark_accuracy.py left. A reviewed one takes its label."""
    verdicts = [
        (
            row["confidence"],
            row["verdict"] == given["label"],
            is_doubtful(row["verdict"], row["confidence"], row["flags"]),
        )
        for name in DEV_SETS
        if (args.workspace / f"{name}.jsonl").exists()
        for row, given in zip(
            rows(args.workspace / f"{name}.jsonl"), rows(args.data / name / "dev.jsonl"), strict=False
        )
    ]
    waiting, total = sorted((one for one in verdicts if one[2]), key=lambda one: one[0]), len(verdicts)
    count, right = round(SHARE * len(waiting)), sum(one[1] for one in verdicts)
    print(f"{total} verdicts, accuracy {right / total:.3f}; {len(waiting)} in the queue; {count} reviewed")
    print(f"  the head of the queue: {(right + sum(not one[1] for one in waiting[:count])) / total:.3f}")
    for name, pool in (("the queue", waiting), ("all verdicts", verdicts)):
        gained = count * sum(not one[1] for one in pool) / len(pool)
        print(f"  at random from {name}, on average: {(right + gained) / total:.3f}")


def load(args: argparse.Namespace) -> None:
    claims = iter([row["claim"] for row in rows(args.data / "scifact" / "train.jsonl")[::-1]])
    command = [
        sys.executable,
        "-m",
        "claimcourt",
        "--workspace",
        args.workspace,
        "--corpus",
        "scifact",
        "serve",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[4].rstrip(".") if server.stderr else ""
            client = httpx.Client(base_url=url, timeout=600, trust_env=False)
            first = client.post("/v1/verify", json={"claim": next(claims), "effort": "thorough"}).json()["verdict_id"]
            ends, pages, memory = time.monotonic() + SECONDS, [], []

            def ask() -> list[httpx.Response]:
                return [
                    client.post("/v1/verify", json={"claim": next(claims)})
                    for _ in iter(lambda: time.monotonic() < ends, False)
                ]

            with ThreadPoolExecutor(CLIENTS) as pool:
                asking = [pool.submit(ask) for _ in range(CLIENTS)]
                while not all(one.done() for one in asking):
                    pages += [
                        client.get(path).raise_for_status().elapsed.total_seconds()
                        for path in ("/", "/queue", f"/verdicts/{first}")
                    ]
                    memory.append(
                        int(Path(f"/proc/{server.pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1000
                    )
                    time.sleep(2)
        finally:
            server.terminate()
    answers = [answer for one in asking for answer in one.result()]
    with Workspace(args.workspace) as workspace:
        sealed = sum(workspace.audit(one.json()["verdict_id"]).passed for one in answers if one.is_success)
    print(f"statuses {dict(Counter(one.status_code for one in answers))}, recorded and audited {sealed}")
    print(f"pages: median {median(pages):.2f} s, 95th percentile {quantiles(pages, n=20)[-1]:.2f} s")
    print("megabytes:", *memory[:: max(len(memory) // 8, 1)])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=["queue", "load"])
    args = parser.parse_args()
    for part in args.parts:
        {"queue": queue, "load": load}[part](args)


if __name__ == "__main__":
    main()
