"""DeBERTa-v3's forward pass over transformers' own layers, without the work that a classifier doesn't need.

It gives the same logits as the library. Sequences are packed rather than padded, the relative-position
projections are computed once rather than for every batch, and the last layer attends from [CLS] alone.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu

from claimcourt.pipeline.models.windows import PAIR_WINDOW


class PackedDeberta:
    def __init__(self, classifier: Any) -> None:
        config = classifier.config
        self._classifier = classifier
        self._encoder = classifier.deberta.encoder
        self._heads: int = config.num_attention_heads
        self._scale = 1 / math.sqrt(3 * config.hidden_size / self._heads)
        places = torch.zeros(1, PAIR_WINDOW, 1)
        distances = self._encoder.get_rel_pos(places)[0]
        self._buckets: Tensor = (distances + config.position_buckets).clamp(0, 2 * config.position_buckets - 1)
        self._projections: dict[tuple[str | None, int], tuple[Tensor, Tensor]] = {}

    def logits(self, sequences: Sequence[Sequence[int]], adapter: str | None = None) -> Tensor:
        """`adapter` names the weights now in force, because the position projections depend on them."""
        lengths = [len(sequence) for sequence in sequences]
        embeddings = self._classifier.deberta.embeddings
        words = embeddings.word_embeddings(torch.tensor([token for sequence in sequences for token in sequence]))
        hidden = embeddings.LayerNorm(words.to(embeddings.LayerNorm.weight.dtype))
        for number, layer in enumerate(self._encoder.layer):
            attention = layer.attention.self
            keys, values = attention.key_proj(hidden).split(lengths), attention.value_proj(hidden).split(lengths)
            last = number == len(self._encoder.layer) - 1
            if last:
                hidden = hidden[list(accumulate(lengths[:-1], initial=0))]
            queries = attention.query_proj(hidden).split(1 if last else lengths)
            positions = self._positions(attention, (adapter, number))
            context = torch.cat([self._attend(*one, *positions) for one in zip(queries, keys, values, strict=True)])
            hidden = layer.attention.output.LayerNorm(layer.attention.output.dense(context) + hidden)
            hidden = layer.output.LayerNorm(layer.output.dense(gelu(layer.intermediate.dense(hidden))) + hidden)
        logits: Tensor = self._classifier.classifier(gelu(self._classifier.pooler.dense(hidden)))
        return logits.float()

    def _positions(self, attention: Any, key: tuple[str | None, int]) -> tuple[Tensor, Tensor]:
        if key in self._projections:
            return self._projections[key]
        relative = self._encoder.get_rel_embedding()
        projections = self._by_head(attention.query_proj(relative)), self._by_head(attention.key_proj(relative))
        if not projections[0].requires_grad:  # a layer in training changes at every step
            self._projections[key] = projections
        return projections

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, place_query: Tensor, place_key: Tensor) -> Tensor:
        """Content to content, content to position and position to content (He et al. 2021, equation 4)."""
        buckets = self._buckets[: len(query), : len(key)]
        low, high = int(buckets[0, -1]), int(buckets[-1, 0]) + 1
        index = (buckets - low).expand(self._heads, -1, -1)
        query, key, value = self._by_head(query), self._by_head(key), self._by_head(value)
        to_position = (query @ place_key[:, low:high].mT).gather(2, index)
        from_position = (place_query[:, low:high] @ key.mT).gather(1, index)
        weights = (torch.baddbmm(to_position + from_position, query, key.mT) * self._scale).softmax(-1)
        return (weights @ value).transpose(0, 1).flatten(1)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.view(len(states), self._heads, -1).transpose(0, 1)
