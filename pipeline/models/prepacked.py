"""A linear layer in floats, on oneDNN.

torch's own lays the weight out for oneDNN at every call, or uses MKL, which is slow on AMD.
"""

from __future__ import annotations

import torch
from torch import Tensor

from claimcourt.pipeline.models.precision import is_x86, processor_flags

_USUAL_TOKENS = 256


class PrepackedLinear:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS), bias

    @staticmethod
    def runs_in(dtype: torch.dtype) -> bool:
        is_native = dtype == torch.float32 or "avx512_bf16" in processor_flags()
        return is_native and is_x86() and torch.backends.mkldnn.is_available()

    def __call__(self, states: Tensor, then: str = "none") -> Tensor:
        """`then` is an activation, which is applied while the product is still in the processor's registers."""
        product: Tensor = torch.ops.mkldnn._linear_pointwise(states, self._weight, self._bias, then, [], "none")
        return product
