"""Everything that was learned from labels: the readers' adapters, the judge's parameters and the gate's."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from claimcourt.errors import NewerFormatError, WorkspaceError
from claimcourt.pipeline.models.hub import READERS
from claimcourt.provenance.record import millionths

SHIPPED = Path(__file__).parents[1] / "weights"
# An edition's adapters ship for good, so that its verdicts replay and its tunings hold.
EDITIONS = ("english-1", "english-2", "multilingual-1")
# english-2 wants all of a statement in one passage, so it backs no option of a question that joins two.
_FOR_QUESTIONS = {"english-2": "english-1"}
FORMAT = 2
_FILE = "calibration.json"


@dataclass(frozen=True)
class Calibration:
    ruling: Mapping[str, Any]  # {"version", "parameters"}, copied into every verdict's header
    gate: Mapping[str, int]
    adapters: Mapping[str, Path]
    bar: Mapping[str, Any]  # how likely is `enough` for each side, and the weights of a `joint` reading
    edition: str  # of the shipped adapters that it was fitted on

    @classmethod
    def load(cls, folder: Path) -> Calibration:
        """A folder holds `calibration.json` and a subfolder for each reader whose shipped adapter it replaces."""
        path = folder / _FILE
        try:
            stored = json.loads(path.read_text("utf-8"))
            if stored["format"] > FORMAT:
                raise NewerFormatError(f"{path} was written by a later release and needs a newer claimcourt.")
            stored = _from_format_1(stored) if stored["format"] == 1 else stored
            if stored["edition"] not in EDITIONS:
                raise NewerFormatError(f"{path} was fitted on later readers and needs a newer claimcourt.")
            own = {name: folder / name for name in READERS if (folder / name).is_dir()}
            adapters = shipped_adapters(stored["edition"]) | own
            return cls(stored["ruling"], stored["gate"], adapters, stored["bar"], stored["edition"])
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise WorkspaceError(f"Can't read {path} ({error}). `claimcourt tune --undo` sets it aside.") from error

    @classmethod
    def shipped(cls, profile: str = "english") -> Calibration:
        return cls.load(SHIPPED / newest_edition(profile))

    @classmethod
    def published(cls, profile: str = "english") -> Calibration:
        """The readers as their authors released them, under the shipped judge."""
        return replace(cls.shipped(profile), adapters={})

    @property
    def profile(self) -> str:
        return self.edition.rpartition("-")[0]

    @property
    def adapters_for_questions(self) -> Mapping[str, Path]:
        return shipped_adapters(_FOR_QUESTIONS[self.edition]) if self.edition in _FOR_QUESTIONS else self.adapters

    def favouring(self, odds: float) -> Calibration:
        """For claims that are that many times likelier to be true than those it was fitted on."""
        ruling, bar, shift = deepcopy(dict(self.ruling)), deepcopy(dict(self.bar)), millionths(math.log(odds))
        for table in ruling["parameters"].values():
            bias = table["premise"].setdefault("bias", {})
            bias["SUPPORTED"] = bias.get("SUPPORTED", 0) + shift
        bar["joint"]["bias"] += shift
        return replace(self, ruling=ruling, bar=bar)

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, "edition": self.edition, "ruling": self.ruling, "gate": self.gate, "bar": self.bar}
        (folder / _FILE).write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n", "utf-8")


def newest_edition(profile: str) -> str:
    return next(edition for edition in reversed(EDITIONS) if edition.startswith(f"{profile}-"))


def shipped_adapters(edition: str) -> dict[str, Path]:
    """Where one model serves as both readers, so does its adapter."""
    return {name: SHIPPED / edition / (name if (SHIPPED / edition / name).is_dir() else "base") for name in READERS}


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It was fitted before the seats read windows, so the scholar's window takes the weights of its excerpt."""
    for table in stored["ruling"]["parameters"].values():
        table["exhibit"] = {
            name.replace("scholar/excerpt", "scholar/window"): row for name, row in table["exhibit"].items()
        }
    return stored | {"edition": "english-1", "bar": Calibration.shipped().bar}
