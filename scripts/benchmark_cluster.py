"""Verify on local workers, compare with one process, and see how little of the coordinator's time a verdict takes."""

from __future__ import annotations

import time

from public_sets import arguments, opened, rows

from claimcourt import Workspace


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--limit", type=int, default=30)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    opened(args.data, args.workspace, "scifact").close()
    claims = [row["claim"] for row in rows(args.data / "scifact" / "dev.jsonl")[: args.limit]]
    with Workspace(args.workspace, corpus="scifact") as workspace:
        verdicts, spent = [], []
        for verdict in workspace.verify_many(claims, cache=False, workers=args.workers):
            verdicts.append(verdict)
            spent.append(time.thread_time())  # the scheduler and the client's messages have threads of their own
        each = (spent[-1] - spent[0]) / (len(spent) - 1)
        print(f"coordinator: {1000 * each:.0f} ms a verdict, or {1 / each:.0f} a second")
        print(f"audits passed: {sum(workspace.audit(str(one.verdict_id)).passed for one in verdicts)} of {len(claims)}")
    alone = {row["claim"]: row["verdict"] for row in rows(args.workspace / "scifact.jsonl")}  # by benchmark_accuracy.py
    print(
        f"the same verdict as one process: {sum(alone[one.claim] == one.verdict for one in verdicts)} of {len(claims)}"
    )


if __name__ == "__main__":
    main()
