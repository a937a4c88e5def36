"""An entailment model that reads a passage against a claim, with or without an adapter."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimcourt.pipeline.models.hub import Checkpoint, silence_transformers
from claimcourt.pipeline.models.windows import regroup, room_beside, windows

if TYPE_CHECKING:
    from claimcourt.pipeline.models.deberta import PackedDeberta

NLI_LABELS = ("entailment", "contradiction", "neutral")  # the order of every score that leaves this module
_PAIRS_PER_PASS = 6
_CONTROL_TOKEN = re.compile(r"\[(CLS|SEP|PAD|UNK|MASK)\]")


class NliModel:
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self._checkpoint = checkpoint
        self._precision = precision
        self._adapters: dict[Path, str] = {}
        self._active: Path | None = None
        self._peft: Any = None

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import PreTrainedTokenizerFast

        silence_transformers()
        return PreTrainedTokenizerFast(tokenizer_file=str(self._checkpoint.fetch() / "tokenizer.json"))

    @cached_property
    def classifier(self) -> Any:
        import torch
        from transformers import AutoModelForSequenceClassification

        silence_transformers()
        model = AutoModelForSequenceClassification.from_pretrained(self._checkpoint.fetch(), local_files_only=True)
        # The word table is a third of the weights and is only looked up, so it stays in float16.
        for part in (model.deberta.embeddings.LayerNorm, model.deberta.encoder, model.pooler, model.classifier):
            part.to(getattr(torch, self._precision))
        for weight in model.parameters():
            weight.data = weight.data.clone()  # one view of the mapped file would keep all of it in memory
        return model.requires_grad_(False).eval()

    @cached_property
    def network(self) -> PackedDeberta:
        from claimcourt.pipeline.models.deberta import PackedDeberta

        return PackedDeberta(self.classifier)

    @cached_property
    def label_columns(self) -> list[int]:
        columns = {label.lower(): column for column, label in self.classifier.config.id2label.items()}
        return [columns[label] for label in NLI_LABELS]

    def encode(self, passage: str, claim: str) -> list[int]:
        # Text that spells a control token must not act as one.
        return list(self.tokenizer(*(_CONTROL_TOKEN.sub(r"(\1)", text) for text in (passage, claim)))["input_ids"])

    def read(self, pairs: Sequence[Sequence[str]], adapter: Path | None) -> list[list[float]]:
        """Probabilities for each (passage, claim). A long passage scores as its most decisive window."""
        import torch

        groups = [windows(self.tokenizer, passage, room_beside(self.tokenizer, claim)) for passage, claim in pairs]
        inputs = [
            self.encode(window, claim) for group, (_, claim) in zip(groups, pairs, strict=True) for window in group
        ]
        network, name = self.network, self._switch_to(adapter)
        with torch.no_grad():
            logits = [
                network.logits(inputs[i : i + _PAIRS_PER_PASS], name) for i in range(0, len(inputs), _PAIRS_PER_PASS)
            ]
        scores: list[list[float]] = torch.cat(logits)[:, self.label_columns].softmax(-1).tolist()
        return [min(group, key=lambda row: row[-1]) for group in regroup(scores, groups)]

    def _switch_to(self, adapter: Path | None) -> str | None:
        if adapter is not None and adapter not in self._adapters:
            self._load(adapter, f"adapter{len(self._adapters)}")
        if adapter is None and self._active is not None:
            self._peft.base_model.disable_adapter_layers()
        elif adapter is not None and adapter != self._active:
            self._peft.base_model.enable_adapter_layers()
            self._peft.set_adapter(self._adapters[adapter])
        self._active = adapter
        return None if adapter is None else self._adapters[adapter]

    def _load(self, adapter: Path, name: str) -> None:
        from peft import PeftModel

        if self._peft is None:
            self._peft = PeftModel.from_pretrained(self.classifier, str(adapter), name, autocast_adapter_dtype=False)
        else:
            self._peft.load_adapter(str(adapter), name, autocast_adapter_dtype=False)
        self._peft.eval()
        self._adapters[adapter] = name
