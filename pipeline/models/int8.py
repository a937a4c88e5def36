"""A linear layer in 8-bit integers, on oneDNN.

One scale for a whole batch, as in plain dynamic quantisation, changes half of DeBERTa's labels: a few channels and a
few tokens dwarf the rest. So each channel is first centred on its usual value, and each token has a scale of its own,
which also keeps a score from depending on what shares its batch. Rescaling the channels too, as SmoothQuant does, only
adds error here.
"""

from __future__ import annotations

import torch
from torch import Tensor

from claimcourt.pipeline.models.precision import has_vnni, processor_flags

# Without VNNI, the processor adds two products in 16 bits, where weights of eight bits would overflow.
_WEIGHT_STEPS = 127 if has_vnni(processor_flags()) else 63
_INPUT_STEPS = 127
_ZERO = 128
_TINY = 1e-6


class Int8Linear:
    def __init__(self, weight: Tensor, bias: Tensor, centre: Tensor) -> None:
        """`centre` is the mean input over ordinary text. `weight` is overwritten."""
        self._centre = centre.float()
        self._bias = torch.addmv(bias, weight, self._centre)
        self._scales = _reach(weight)[:, 0] / _WEIGHT_STEPS
        steps = weight.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(steps, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, states: Tensor) -> Tensor:
        centred = states - self._centre
        step = _reach(centred).div_(_INPUT_STEPS)
        # The cast rounds down, and is twice as fast by way of int16.
        steps = centred.mul_(1 / step).add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, _ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product)


def _reach(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=_TINY)
