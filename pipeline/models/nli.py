"""An entailment model that reads a passage against a claim, with or without an adapter."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimcourt.errors import ModelError
from claimcourt.pipeline.models.hub import Checkpoint
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.windows import PAIR_WINDOW, load_tokenizer, most_decisive, room_beside, windows

if TYPE_CHECKING:
    from claimcourt.pipeline.models.deberta import PackedDeberta
    from claimcourt.pipeline.models.layers import StoredLayers

NLI_LABELS = ("entailment", "contradiction", "neutral")  # the order of every score that leaves this module
_CONTROL_TOKEN = re.compile(r"\[(CLS|SEP|PAD|UNK|MASK)\]")
_ADAPTERS_KEPT = 3


@dataclass(frozen=True)
class Adapter:
    """A folder can come to hold other weights, as after `tune --undo` and `tune`, so the digest says which."""

    folder: Path
    digest: str

    @classmethod
    def at(cls, folder: Path) -> Adapter:
        return cls(folder, hashlib.sha256((folder / "adapter_model.safetensors").read_bytes()).hexdigest())


class NliModel:
    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        self.identity, self.max_tokens = str(checkpoint), PAIR_WINDOW
        self._checkpoint = checkpoint
        self._hardware = hardware
        self._network = lru_cache(_ADAPTERS_KEPT)(self._loaded)

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self._checkpoint.fetch())

    @cached_property
    def label_columns(self) -> list[int]:
        columns = {label.lower(): int(column) for column, label in self._layers.config["id2label"].items()}
        return [columns[label] for label in NLI_LABELS]

    def encode(self, passage: str, claim: str) -> list[int]:
        # Text that spells a control token must not act as one.
        return list(self.tokenizer.encode(*(_CONTROL_TOKEN.sub(r"(\1)", text) for text in (passage, claim))).ids)

    def read(self, pairs: Sequence[Sequence[str]], adapter: Adapter | Path | None = None) -> list[list[float]]:
        """Probabilities for each (passage, claim). A long passage scores as its most decisive window."""
        groups = [windows(self.tokenizer, passage, room_beside(self.tokenizer, claim)) for passage, claim in pairs]
        inputs = [
            self.encode(window, claim) for group, (_, claim) in zip(groups, pairs, strict=True) for window in group
        ]
        from claimcourt.pipeline.models.passes import in_passes

        logits = in_passes(self.network(adapter).logits, inputs, self._layers.device)
        return most_decisive(logits[:, self.label_columns].softmax(-1).tolist(), groups)

    def network(self, adapter: Adapter | Path | None) -> PackedDeberta:
        return self._network(Adapter.at(adapter) if isinstance(adapter, Path) else adapter)

    @cached_property
    def _layers(self) -> StoredLayers:
        from claimcourt.pipeline.models.layers import StoredLayers

        centres = self._checkpoint.centres
        return StoredLayers(self._checkpoint.fetch(), self._hardware.precision, self._hardware.torch_device(), centres)

    def _loaded(self, adapter: Adapter | None) -> PackedDeberta:
        from claimcourt.pipeline.models.deberta import PackedDeberta

        layers = self._layers.adapted(adapter.folder) if adapter else self._layers
        if adapter and Adapter.at(adapter.folder) != adapter:
            raise ModelError("The workspace's tuning changed while this ran. Run it again.")
        return PackedDeberta(layers)
