"""What BERT and DeBERTa share: sequences laid end to end rather than padded, and a stack of encoder layers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from claimcourt.pipeline.models.layers import Layers
from claimcourt.pipeline.models.prepacked import PrepackedLinear

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]

_SCORES_AT_ONCE, _FEWEST_HEADS = 250_000, 2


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
        [by_head(one, heads, layers.floats) for one in states.split(sizes)]
        for states, sizes in ((queries, 1 if first_only else lengths), (keys, lengths), (values, lengths))
    )
    context = torch.cat([attend(*one).transpose(0, 1) for one in zip(*split, strict=True)]).flatten(1)
    context = context.to(hidden.dtype)
    hidden = layers.norm(f"{name}.attention.output.LayerNorm")(
        layers.linear(f"{name}.attention.output.dense")(context).add_(hidden)
    )
    widen = layers.linear(f"{name}.intermediate.dense")
    inner = widen(hidden, "gelu") if isinstance(widen, PrepackedLinear) else torch.nn.functional.gelu(widen(hidden))
    return layers.norm(f"{name}.output.LayerNorm")(layers.linear(f"{name}.output.dense")(inner).add_(hidden))


def by_head(states: Tensor, heads: int, dtype: torch.dtype) -> Tensor:
    """A copy, or every product that takes it would make its own."""
    view = torch.unflatten(states, 1, (heads, -1)).transpose(0, 1)
    return torch.empty(view.shape, dtype=dtype, device=states.device).copy_(view)


def in_cache(attend: Callable[..., Tensor], length: int, *by_heads: Tensor) -> Tensor:
    """A few heads at a time, so that a long sequence's scores stay in the processor's cache."""
    heads = max(_SCORES_AT_ONCE // length**2, _FEWEST_HEADS)
    if heads >= len(by_heads[0]) or not by_heads[0].is_cpu:
        return attend(*by_heads)
    return torch.cat([attend(*some) for some in zip(*(one.split(heads) for one in by_heads), strict=True)])
