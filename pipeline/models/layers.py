"""A checkpoint's layers as plain functions, read from its files without importing transformers, which takes seconds."""

from __future__ import annotations

import json
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from claimcourt.pipeline.models.int8 import Int8Linear
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.prepacked import PrepackedLinear

Layer = Callable[[Tensor], Tensor]

_ROWS_AT_ONCE = 128  # an adapter is merged in float32, in blocks that stay in the processor's cache


class Layers(Protocol):
    config: dict[str, Any]
    device: str
    floats: torch.dtype  # of attention

    def linear(self, *names: str) -> Layer:
        """Their outputs side by side."""

    def exact(self, *names: str) -> Layer:
        """The same, but never in integers, and a gradient can pass through it. It is not kept."""

    def norm(self, name: str) -> Layer: ...

    def table(self, name: str) -> Layer:
        """From row numbers to rows."""


class StoredLayers:
    """Each is loaded when first asked for, with any adapter merged into it."""

    def __init__(self, folder: Path, precision: str, device: str, centres: Path | None = None) -> None:
        """At int8, the layers that are in the `centres` file use integers, and float32 runs between them."""
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_text("utf-8"))
        self.device = device
        self._file = folder / "model.safetensors"
        self._centres = load_file(centres) if precision == "int8" and centres and centres.exists() else {}
        self.floats: torch.dtype = getattr(torch, Hardware(precision).floats)
        self._dtype = torch.float32 if self._centres else self.floats
        self._shared: dict[tuple[str, ...], Layer] = {}
        self._own: dict[tuple[str, ...], Layer] = {}  # those that the adapter changes
        self._changes: dict[str, Tensor] = {}
        self._strength = 0.0
        self._loading = Lock()  # two passes run at once

    def adapted(self, adapter: Path) -> StoredLayers:
        """It shares the layers that the adapter leaves alone."""
        other = copy(self)
        settings = json.loads((adapter / "adapter_config.json").read_text("utf-8"))
        stored = load_file(adapter / "adapter_model.safetensors")
        other._own, other._strength = {}, settings["lora_alpha"] / settings["r"]
        other._changes = {name.removeprefix("base_model.model."): one.float() for name, one in stored.items()}
        return other

    def linear(self, *names: str) -> Layer:
        made = self._own if any(f"{name}.lora_A.weight" in self._changes for name in names) else self._shared
        with self._loading:
            if names not in made:
                if (centre := self._centres.get(names[0])) is not None:
                    made[names] = Int8Linear(*self._joined(names, torch.float32), centre)
                elif self.device == "cpu" and PrepackedLinear.runs_in(self._dtype):
                    made[names] = PrepackedLinear(*self._joined(names, self._dtype))
                else:
                    made[names] = self.exact(*names)
        return made[names]

    def exact(self, *names: str) -> Layer:
        weight, bias = map(self._placed, self._joined(names, self._dtype))
        return partial(functional.linear, weight=weight, bias=bias)

    def norm(self, name: str) -> Layer:
        if (name,) not in self._shared:
            weight, bias = map(self._placed, self._joined((name,), self._dtype))
            settings = {"weight": weight, "bias": bias, "eps": self.config["layer_norm_eps"]}
            self._shared[name,] = partial(functional.layer_norm, normalized_shape=weight.shape, **settings)
        return self._shared[name,]

    def table(self, name: str) -> Layer:
        """The word table is a third of the weights, so it stays in its file."""
        rows = _mapped(self._file, f"{name}.weight")
        return lambda numbers: self._placed(rows[numbers])

    def _joined(self, names: tuple[str, ...], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """Copies, since a view would keep every page of the file that was touched in memory.

        Each weight goes straight to its place in its final format: fresh memory is most of the cost of loading.
        """
        with safe_open(self._file, "pt") as stored:
            weights, biases = ([stored.get_tensor(f"{name}.{part}") for name in names] for part in ("weight", "bias"))
        rows = list(map(len, weights))
        joined = torch.empty(sum(rows), *weights[0].shape[1:], dtype=dtype)
        for name, weight, place in zip(names, weights, joined.split(rows), strict=True):
            if f"{name}.lora_A.weight" in self._changes:
                up, down = (self._changes[f"{name}.lora_{half}.weight"] for half in "BA")
                for old, change, new in zip(*(one.split(_ROWS_AT_ONCE) for one in (weight, up, place)), strict=True):
                    new.copy_(torch.addmm(old.float(), change, down, alpha=self._strength))
            else:
                place.copy_(weight)
        return joined, torch.cat(biases).to(dtype)

    def _placed(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self._dtype)


@cache
def _mapped(file: Path, name: str) -> Tensor:
    with safe_open(file, "pt") as stored:
        tensor: Tensor = stored.get_tensor(name)
        return tensor
