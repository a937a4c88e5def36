"""Which number format the models compute in."""

from __future__ import annotations

from functools import cache
from pathlib import Path

_NATIVE_BFLOAT16 = {"avx512_bf16", "amx_bf16"}


@cache
def best_precision() -> str:
    """Bfloat16 is three times faster where the processor has it, and several times slower where it doesn't.

    Asked of the kernel rather than of torch, so that a rerun from the cache need not import torch.
    """
    cpuinfo = Path("/proc/cpuinfo")
    return "bfloat16" if cpuinfo.exists() and _NATIVE_BFLOAT16 & set(cpuinfo.read_text().split()) else "float32"
