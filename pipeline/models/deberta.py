"""DeBERTa-v3's forward pass, without the work that a classifier doesn't need.

It gives the same logits as transformers. The relative-position projections are computed once rather than for every
batch, and the last layer attends from [CLS] alone.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from claimcourt.pipeline.models.layers import Layers
from claimcourt.pipeline.models.packed import by_head, encoder_layer, end_to_end, in_cache

_PROJECTIONS = ("query_proj", "key_proj", "value_proj")


class PackedDeberta:
    def __init__(self, layers: Layers) -> None:
        self.layers = layers
        self._config = layers.config
        self._heads: int = self._config["num_attention_heads"]
        self._scale = 1 / math.sqrt(3 * self._config["hidden_size"] / self._heads)
        self._projections: dict[str, list[Tensor]] = {}

    def logits(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        layers, lengths, depth = self.layers, list(map(len, sequences)), self._config["num_hidden_layers"]
        words = layers.table("deberta.embeddings.word_embeddings")(end_to_end(sequences))
        hidden, buckets = layers.norm("deberta.embeddings.LayerNorm")(words), self._buckets(max(lengths))
        for number in range(depth):
            name = f"deberta.encoder.layer.{number}"
            attend = partial(self._attend, buckets, *self._positions(name))
            hidden = encoder_layer(layers, name, _PROJECTIONS, hidden, lengths, attend, number == depth - 1)
        pooled = torch.nn.functional.gelu(layers.linear("pooler.dense")(hidden))
        return layers.linear("classifier")(pooled).float().cpu()

    def _buckets(self, longest: int) -> Tensor:
        """For each distance from 1 - `longest` up: itself while it is short, and then on a logarithmic scale."""
        count, farthest = self._config["position_buckets"], self._config["max_position_embeddings"] - 1
        distances, near = torch.arange(1 - longest, longest), count // 2
        far = torch.ceil(torch.log(distances.abs() / near) / math.log(farthest / near) * (near - 1)) + near
        buckets = torch.where(distances.abs() <= near, distances, far * distances.sign()).long()
        return torch.clamp(buckets + count, 0, 2 * count - 1).to(self.layers.device)

    def _positions(self, name: str) -> list[Tensor]:
        """As queries, and as keys."""
        if name in self._projections:
            return self._projections[name]
        rows = self.layers.table("deberta.encoder.rel_embeddings")(torch.arange(2 * self._config["position_buckets"]))
        project = self.layers.exact(*(f"{name}.attention.self.{one}" for one in _PROJECTIONS[:2]))
        both = project(self.layers.norm("deberta.encoder.LayerNorm")(rows)).chunk(2, dim=1)
        return self._projections.setdefault(name, [by_head(one, self._heads, self.layers.floats) for one in both])

    def _attend(
        self, buckets: Tensor, as_query: Tensor, as_key: Tensor, query: Tensor, key: Tensor, value: Tensor
    ) -> Tensor:
        length, middle = key.shape[1], len(buckets) // 2
        own = buckets[middle - length + 1 : middle + length]
        places = as_query.index_select(1, own), as_key.index_select(1, own.flip(0))
        return in_cache(self._attend_by_heads, length, *places, query, key, value)

    def _attend_by_heads(
        self, place_query: Tensor, place_key: Tensor, query: Tensor, key: Tensor, value: Tensor
    ) -> Tensor:
        """Content to content, content to position and position to content (He et al. 2021, equation 4)."""
        asking, length = query.shape[1], key.shape[1]
        placed = _by_distance(key, place_query, asking).mT.contiguous().add_(_by_distance(query, place_key, length))
        return placed.baddbmm_(query, key.mT, beta=self._scale, alpha=self._scale).softmax(-1) @ value


def _by_distance(tokens: Tensor, places: Tensor, columns: int) -> Tensor:
    """At (i, j), token i times the place for j - i. Those lie along diagonals, so a view picks them out."""
    (heads, rows, _), middle = tokens.shape, places.shape[1] // 2
    products = tokens @ places[:, middle - rows + 1 : middle + columns].mT
    width = rows + columns - 1
    return products.as_strided((heads, rows, columns), (rows * width, width - 1, 1), rows - 1)
