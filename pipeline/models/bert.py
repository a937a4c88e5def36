"""BERT's forward pass on packed sequences, for the embedder and the ranker."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from tokenizers import Encoding
from torch import Tensor
from torch.nn.functional import normalize, scaled_dot_product_attention

from claimcourt.pipeline.models.layers import Layers
from claimcourt.pipeline.models.packed import encoder_layer, end_to_end


def embeddings(layers: Layers, inputs: Sequence[Encoding]) -> Tensor:
    hidden = _encoded(layers, "", inputs, first_only=False).float()
    return normalize(torch.stack([one.mean(0) for one in hidden.split(list(map(len, inputs)))]))


def logits(layers: Layers, inputs: Sequence[Encoding]) -> Tensor:
    pooled = layers.linear("bert.pooler.dense")(_encoded(layers, "bert.", inputs, first_only=True)).tanh()
    return layers.linear("classifier")(pooled).float()


def _encoded(layers: Layers, prefix: str, inputs: Sequence[Encoding], first_only: bool) -> Tensor:
    lengths, depth = list(map(len, inputs)), layers.config["num_hidden_layers"]
    word, kind, place = (
        layers.table(f"{prefix}embeddings.{name}_embeddings")(end_to_end(numbers))
        for name, numbers in (
            ("word", [one.ids for one in inputs]),
            ("token_type", [one.type_ids for one in inputs]),
            ("position", list(map(range, lengths))),
        )
    )
    hidden = layers.norm(f"{prefix}embeddings.LayerNorm")(word + kind + place)
    for number in range(depth):
        name, last = f"{prefix}encoder.layer.{number}", first_only and number == depth - 1
        hidden = encoder_layer(layers, name, ("query", "key", "value"), hidden, lengths, _attend, last)
    return hidden


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """torch's fused attention goes through MKL, which in bfloat16 takes three times as long on AMD."""
    if query.dtype == torch.float32:
        return scaled_dot_product_attention(query[None], key[None], value[None])[0]
    scale: float = query.shape[2] ** -0.5
    return (query * scale @ key.mT).softmax(-1) @ value
