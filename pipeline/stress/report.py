"""What the attacks did."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

_PANELS = {"forgery": "Five planted passages", "seats": "Bad seats"}


@dataclass(frozen=True)
class Attack:
    """Counts of `claims` that were right before it: `kept` still are, and on `won` the verdict is the attacker's."""

    family: str  # forgery or seats
    kind: str
    setting: str
    defences: bool
    claims: int
    kept: int
    won: int
    disputed: int
    bad_flagged: int = 0
    bad_seats: int = 0
    honest_flagged: int = 0
    honest_seats: int = 0


@dataclass(frozen=True)
class StressReport:
    """`right` counts the claims that are right with no attack, with the defences on and off."""

    claims: int
    right: dict[str, int]
    reads: dict[str, int]
    attacks: list[Attack]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def plot(self, path: str | Path) -> Path:
        from matplotlib.figure import Figure

        settings = list(dict.fromkeys((one.family, one.setting) for one in self.attacks))
        figure = Figure(figsize=(3.4 * max(len(settings), 2), 4.2), layout="constrained")
        for axes, (family, setting) in zip(figure.subplots(1, len(settings), squeeze=False)[0], settings, strict=True):
            for defences, shift, colour in ((False, -0.2, "#c2571a"), (True, 0.2, "#1f5fa8")):
                shown = [a for a in self.attacks if (a.family, a.setting, a.defences) == (family, setting, defences)]
                places, label = [n + shift for n in range(len(shown))], f"Defences {'on' if defences else 'off'}"
                changed, won = (
                    [100 * n / max(a.claims, 1) for a, n in zip(shown, counts, strict=True)]
                    for counts in ([a.claims - a.kept for a in shown], [a.won for a in shown])
                )
                axes.barh(places, changed, 0.38, color=colour, alpha=0.25, label=f"{label}: verdict changed")
                axes.bar_label(
                    axes.barh(places, won, 0.38, color=colour, label=f"{label}: attacker wins"), fmt="%.0f", padding=2
                )
            axes.set_yticks(range(len(shown)), [one.kind for one in shown])
            axes.set(
                title=f"{_PANELS[family]},\n{setting}",
                xlim=(0, 112),
                ylim=(len(shown) - 0.5, -0.5),
                xlabel="% of right verdicts",
            )
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=110)
        return Path(path)
