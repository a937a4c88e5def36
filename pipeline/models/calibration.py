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
FORMAT = 1
_FILE = "calibration.json"


@dataclass(frozen=True)
class Calibration:
    ruling: Mapping[str, Any]  # {"version", "parameters"}, copied into every verdict's header
    gate: Mapping[str, int]
    adapters: Mapping[str, Path]

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Calibration:
        """A folder holds `calibration.json` and a subfolder for each reader whose shipped adapter it replaces."""
        path = folder / _FILE
        try:
            stored = json.loads(path.read_text("utf-8"))
            if stored["format"] > FORMAT:
                raise NewerFormatError(f"{path} was written by a later release and needs a newer claimcourt.")
            adapters = {name: (folder if (folder / name).is_dir() else SHIPPED) / name for name in READERS}
            return cls(stored["ruling"], stored["gate"], adapters)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise WorkspaceError(f"Can't read {path} ({error}). `claimcourt tune --undo` sets it aside.") from error

    @classmethod
    def published(cls) -> Calibration:
        """The readers as their authors released them, under the shipped judge."""
        return replace(cls.load(), adapters={})

    def favouring(self, odds: float) -> Calibration:
        """For claims that are that many times likelier to be true than those it was fitted on."""
        ruling = deepcopy(dict(self.ruling))
        for table in ruling["parameters"].values():
            bias = table["premise"].setdefault("bias", {})
            bias["SUPPORTED"] = bias.get("SUPPORTED", 0) + millionths(math.log(odds))
        return replace(self, ruling=ruling)

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, "ruling": self.ruling, "gate": self.gate}
        (folder / _FILE).write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n", "utf-8")
