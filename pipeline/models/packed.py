"""What BERT and DeBERTa share: sequences laid end to end rather than padded, and a stack of encoder layers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from claimcourt.pipeline.models.layers import Layers

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]


def end_to_end(sequences: Iterable[Iterable[int]]) -> Tensor:
    return torch.tensor([number for sequence in sequences for number in sequence])


def encoder_layer(
    layers: Layers,
    name: str,
    projections: Sequence[str],
    hidden: Tensor,
    lengths: Sequence[int],
    attend: Attend,
    first_only: bool,
) -> Tensor:
    """`attend` takes one sequence's queries, keys and values by head. A classifier's last layer is `first_only`."""
    heads = layers.config["num_attention_heads"]
    query, key, value = (f"{name}.attention.self.{projection}" for projection in projections)
    if first_only:
        keys, values = layers.linear(key, value)(hidden).chunk(2, dim=1)
        hidden = hidden[list(accumulate(lengths[:-1], initial=0))]
        queries = layers.linear(query)(hidden)
    else:
        queries, keys, values = layers.linear(query, key, value)(hidden).chunk(3, dim=1)
    split = (
        by_head(states, heads).split(sizes, dim=1)
        for states, sizes in ((queries, 1 if first_only else lengths), (keys, lengths), (values, lengths))
    )
    context = torch.cat([attend(*one).transpose(0, 1) for one in zip(*split, strict=True)]).flatten(1)
    hidden = layers.norm(f"{name}.attention.output.LayerNorm")(
        layers.linear(f"{name}.attention.output.dense")(context).add_(hidden)
    )
    inner = torch.nn.functional.gelu(layers.linear(f"{name}.intermediate.dense")(hidden))
    return layers.norm(f"{name}.output.LayerNorm")(layers.linear(f"{name}.output.dense")(inner).add_(hidden))


def by_head(states: Tensor, heads: int) -> Tensor:
    return torch.unflatten(states, 1, (heads, -1)).transpose(0, 1)
