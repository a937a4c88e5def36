"""A reader's layers with a LoRA adapter beside them that is still learning. It is stored as peft stores one."""

from __future__ import annotations

import json
import math
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from claimcourt.pipeline.models.hub import Checkpoint
from claimcourt.pipeline.models.layers import Layer, StoredLayers

RANK, STRENGTH = 4, 2
_PREFIX = "base_model.model."
_ADAPTED = (
    "attention.self.query_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


class LearningLayers:
    device = "cpu"

    def __init__(self, checkpoint: Checkpoint, precision: str, top_layers: int, start_from: Path | None) -> None:
        self._checkpoint = checkpoint
        self._stored = StoredLayers(checkpoint.fetch(), precision, self.device)
        self.config, self.norm, self.table = self._stored.config, self._stored.norm, self._stored.table
        self.floats, self._frozen = self._stored.floats, cache(self._stored.exact)
        if start_from:
            stored = load_file(start_from / "adapter_model.safetensors")
            weights = {name.removeprefix(_PREFIX): weight.float() for name, weight in stored.items()}
        else:
            weights = self._untrained(top_layers)
        self.weights = {name: weight.requires_grad_() for name, weight in weights.items()}

    def linear(self, *names: str) -> Layer:
        frozen, adapted = self._frozen(*names), [f"{name}.lora_A.weight" in self.weights for name in names]
        if not any(adapted):
            return frozen
        halves = [self._halves(name) if has else None for name, has in zip(names, adapted, strict=True)]
        outputs = next(len(pair[1]) for pair in halves if pair)
        down = torch.cat([pair[0] for pair in halves if pair])
        up = torch.block_diag(*(pair[1] if pair else torch.zeros(outputs, 0) for pair in halves)) * STRENGTH
        return lambda states: frozen(states).addmm_(
            functional.linear(states, down.to(states.dtype)), up.to(states.dtype).T
        )

    def exact(self, *names: str) -> Layer:
        """For the relative positions. A gradient through them would cost a third of the time, so they only follow."""
        return torch.no_grad()(self.linear(*names))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = {
            "peft_type": "LORA",
            "base_model_name_or_path": self._checkpoint.name,
            "revision": self._checkpoint.revision,
            "r": RANK,
            "lora_alpha": RANK * STRENGTH,
            "target_modules": "|".join(sorted({name.partition(".lora_")[0] for name in self.weights})),
        }
        (folder / "adapter_config.json").write_text(json.dumps(settings, indent=1) + "\n", "utf-8")
        halved = {_PREFIX + name: weight.detach().half() for name, weight in self.weights.items()}
        save_file(halved, folder / "adapter_model.safetensors")

    def _halves(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.lora_A.weight"], self.weights[f"{name}.lora_B.weight"]

    def _untrained(self, top_layers: int) -> dict[str, Tensor]:
        """Its second halves are zero, so that it starts by changing nothing."""
        depth, hidden, inner = (self.config[one] for one in ("num_hidden_layers", "hidden_size", "intermediate_size"))
        shapes = {"intermediate.dense": (hidden, inner), "output.dense": (inner, hidden)}
        weights = {}
        for number in range(depth - top_layers, depth):
            for part in _ADAPTED:
                (inputs, outputs), name = shapes.get(part, (hidden, hidden)), f"deberta.encoder.layer.{number}.{part}"
                weights[f"{name}.lora_A.weight"] = (2 * torch.rand(RANK, inputs) - 1) / math.sqrt(inputs)
                weights[f"{name}.lora_B.weight"] = torch.zeros(outputs, RANK)
        return weights
