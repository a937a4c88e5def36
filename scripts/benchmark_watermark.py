"""Attribution by the marks alone: on debates of Check-COVID dev, on unmarked text, and on restated Who&When logs."""

from __future__ import annotations

import argparse
import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

from courts import add_model_arguments, audited, batch_for, seats_for
from marked_texts import Found, Marked, accuracy
from public_sets import SEED, arguments, labelled, opened, rows

from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.storage.records import mark_keys
from claimcourt.provenance.watermark import keys, words

SET = "check-covid"
METHODS = ("sentences", "window", "index")
CHANGED = 0.1
LENGTHS = (1, 15, 30, 45, 60, 90, 130, 10_000)  # the edges of the plot's bins, in words


def courts(args: argparse.Namespace) -> dict[str, dict[str, Any]]:
    six = {"protocol": "panel", "seats": seats_for(args, 6)}
    shapes = {name: six | {"topology": name} for name in ("chain", "star", "tree")}
    return {"usual": {}, **{name: {"protocol": name} for name in ("three-round", "free")}, **shapes}


def debates(resources: Resources, args: argparse.Namespace, options: Mapping[str, Any]) -> list[Marked]:
    claims = (labelled(row).claim for row in rows(args.data / SET / "dev.jsonl")[: args.limit])
    graphs = (audited(resources, str(one.verdict_id)) for one in batch_for(resources, args, **options).run(claims))
    return [Marked(graph.all("move"), mark_keys(resources, [graph["header"]]), graph.all("move")) for graph in graphs]


def report(title: str, texts: Sequence[Marked], vocabulary: Sequence[str], star: Sequence[str] = ()) -> list[Found]:
    """Returns what the first method found. `star` names a star's seats, hub first."""
    chance = random.Random(SEED)
    edited = [text.changed(CHANGED, vocabulary, chance) for text in texts]
    halves = [replace(text, moves=text.moves[len(text.moves) // 2 :]) for text in texts]
    found = {method: [text.attributed(method) for text in texts] for method in METHODS}
    print(f"{title}: {len(texts)} texts, {fmean(len(text.text.split()) for text in texts):.0f} words each")
    for method, whole in found.items():
        changed, cut = ([text.attributed(method) for text in group] for group in (edited, halves))
        errors = [error for one in whole for error in one.boundary_errors()]
        print(
            f"  {method}: right {accuracy(whole):.3f}, changed {accuracy(changed):.3f}, "
            f"second half {accuracy(cut):.3f}, "
            f"boundary error mean {fmean(errors):.1f} median {median(errors):.0f}, "
            f"whole order right {fmean(one.has_the_order() for one in whole):.3f}"
        )
        if star:
            hub, *edges = star
            print(
                *(f"    hub {accuracy(one, [hub]):.3f}, edges {accuracy(one, edges):.3f}" for one in (whole, changed))
            )
    return found[METHODS[0]]


def on_debates(resources: Resources, args: argparse.Namespace, vocabulary: Sequence[str]) -> list[Found]:
    everything: list[Found] = []
    others: list[Marked] = []
    for name, options in courts(args).items():
        texts = debates(resources, args, options)
        found = report(name, texts, vocabulary, [seat.name for seat in options["seats"]] if name == "star" else ())
        long = [one for text, one in zip(texts, found, strict=True) if len({m["round"] for m in text.moves}) > 1]
        print(f"  two seats found in {sum(len(one.significant) > 1 for one in long)} of {len(long)} with two rounds")
        marks = [move["mark"] for text in texts for move in text.moves]
        print(f"  median z {median(mark['z'] for mark in marks) / 1e6:.1f}", end=" ")
        print(dict(Counter((mark["status"], mark["attempts"]) for mark in marks)), flush=True)
        everything += found
        others += texts
    false_alarms("debates under other keys", (text.text for text in others), others[-1])
    return everything


def false_alarms(title: str, texts: Iterable[str], like: Marked) -> None:
    """Each text meets fresh keys for the seats of `like`."""
    unmarked = [
        Marked([{"seat": "", "text": text}], keys.derive(b"other", f"{title} {number}", like.keys), like.recorded)
        for number, text in enumerate(texts)
    ]
    for method in METHODS[:2]:
        found = [text.attributed(method) for text in unmarked]
        flagged, given = sum(bool(one.significant) for one in found), sum(bool(one.result.ranges) for one in found)
        print(f"{title}, {method}: a seat at p < 0.01 in {flagged} of {len(found)}, any seat in {given}", flush=True)


def on_unmarked(args: argparse.Namespace) -> None:
    like = Marked([], {seat.name: b"" for seat in seats_for(args, 6)}, [])
    false_alarms("abstracts", (row["text"] for row in rows(args.data / "scifact" / "corpus.jsonl")), like)
    logs = rows(args.data / "who-and-when" / "logs.jsonl")
    false_alarms(
        "logs", ("\n\n".join(turn["content"] for turn in log["history"]) for log in logs for _ in range(4)), like
    )


def on_logs(args: argparse.Namespace, vocabulary: Sequence[str]) -> list[Found]:
    from restating import Restater, keys_of, signal

    logs = rows(args.data / "who-and-when" / "logs.jsonl")[: args.logs]
    restater = Restater(args.restater, args.workspace / "restated.json")
    restated = restater.restate(logs)
    moves = [[{"seat": turn.seat, "text": turn.text} for turn in turns] for turns in restated]
    texts = [Marked(made, keys_of(log), made) for log, made in zip(logs, moves, strict=True)]
    found = report("restated logs", texts, vocabulary)
    signals = [(signal(turn), turn.attempts) for turns in restated for turn in turns]
    print(f"  median z {median(one.z for one, _ in signals):.1f}", dict(Counter((s.status, n) for s, n in signals)))
    print(f"  two seats found in {sum(len(one.significant) > 1 for one in found)} of {len(found)}")
    faults = [
        (one.seat_of(int(log["mistake_step"])), one.seats[int(log["mistake_step"])])
        for log, one in zip(logs, found, strict=True)
    ]
    print(f"  the faulty step went to its agent in {sum(given == true for given, true in faults)} of {len(logs)}")
    for title, group in (("marked", restated[:8]), ("unmarked", restater.restate(logs[:8], marked=False))):
        losses, counts = zip(*(restater.surprise(turn) for turns in group for turn in turns), strict=True)
        print(f"  {title}: perplexity {math.exp(sum(losses) / sum(counts)):.2f} over {len(counts)} turns", flush=True)
    return found


def plot(found: Mapping[str, Sequence[Found]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for title, group in found.items():
        turns = [turn for one in group for turn in one.turns()]
        bins = [[turn for turn in turns if low <= turn[1] < high] for low, high in pairwise(LENGTHS)]
        points = [
            (fmean(t[1] for t in some), sum(t[2] for t in some) / sum(t[1] for t in some))
            for some in bins
            if len(some) >= 5
        ]
        axes.plot(*zip(*points, strict=True), marker="o", label=title)
    axes.set(xlabel="Words in the turn, quotations aside", ylabel="Words given to the right seat", ylim=(0, 1.02))
    axes.legend(loc="lower right")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=("debates", "unmarked", "logs"))
    parser.add_argument("--restater", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--logs", type=int, default=20, help="how many to restate")
    parser.add_argument("--plot", type=Path, help="where to draw accuracy against turn length")
    add_model_arguments(parser)
    args = parser.parse_args()
    vocabulary = [word for row in rows(args.data / SET / "corpus.jsonl") for word in words.WORD.findall(row["text"])]
    found = {}
    if "debates" in args.parts:
        found["Local readers, in debates"] = on_debates(opened(args.data, args.workspace, SET), args, vocabulary)
    if "unmarked" in args.parts:
        on_unmarked(args)
    if "logs" in args.parts:
        found["SmolLM2, restating logs"] = on_logs(args, vocabulary)
    if args.plot:
        plot(found, args.plot)


if __name__ == "__main__":
    main()
