"""The two pictures of an evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from claimcourt.pipeline.results.measures import Outcome, by_confidence, judged_for_calibration
from claimcourt.provenance.verdicts import SIDES

_MARKED_CONFIDENCES = (0.9, 0.8, 0.6)


def write_plots(outcomes: Sequence[Outcome], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    plots = {folder / "reliability.png": _reliability, folder / "precision-coverage.png": _precision_against_coverage}
    for path, draw in plots.items():
        figure = Figure(figsize=(5.5, 5), layout="constrained")
        axes = figure.subplots()
        axes.set(xlim=(0, 1.03), ylim=(0, 1.06))
        axes.grid(alpha=0.3)
        draw(axes, outcomes)
        figure.savefig(path, dpi=130)
    return list(plots)


def _reliability(axes: Any, outcomes: Sequence[Outcome]) -> None:
    groups = by_confidence(judged_for_calibration(outcomes))
    stated = [fmean(one.confidence for one in group) for group in groups]
    right = [fmean(one.right for one in group) for group in groups]
    axes.plot((0, 1), (0, 1), "--", color="grey", label="perfect calibration")
    axes.plot(stated, right, "o-", label="verdicts, with their number")
    for group, *point in zip(groups, stated, right, strict=True):
        axes.annotate(len(group), point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(title="Reliability", xlabel="Stated confidence", ylabel="Share that were right")
    axes.legend(loc="lower right")


def _precision_against_coverage(axes: Any, outcomes: Sequence[Outcome]) -> None:
    called = sorted((one for one in outcomes if one.got.verdict in SIDES), key=lambda one: -one.confidence)
    coverage = [count / len(outcomes) for count in range(1, len(called) + 1)]
    precision = [right / count for count, right in enumerate(accumulate(one.right for one in called), 1)]
    axes.plot(coverage, precision)
    for threshold in _MARKED_CONFIDENCES:
        if kept := sum(one.confidence >= threshold for one in called):
            point = coverage[kept - 1], precision[kept - 1]
            axes.plot(*point, "o", label=f"confidence {threshold:.0%} or more")
            axes.legend(loc="lower left")
    axes.set(
        title="Precision against coverage",
        xlabel="Share of claims called SUPPORTED or REFUTED, surest first",
        ylabel="Share of those calls that were right",
    )
