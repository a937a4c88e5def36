"""Where the models compute, and in which number format.

Asked of the system rather than of torch, so that a rerun from the cache need not import torch.
"""

from __future__ import annotations

import ctypes
import os
import platform
import re
import shutil
from collections.abc import Set
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from claimcourt.errors import InputError, ModelError

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
_NATIVE_BFLOAT16 = {"avx512_bf16", "amx_bf16"}
_NATIVE_INT8 = {"avx512_vnni", "avx_vnni"}
_DEVICE = re.compile(r"auto|cpu|mps|cuda(?::\d{1,2})?")
_MALLOC_TRIM_THRESHOLD, _MALLOC_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class Hardware:
    precision: str
    device: str = "cpu"

    @classmethod
    def choose(cls, precision: str = "auto", device: str = "auto") -> Hardware:
        device = checked_device(device)
        if device == "auto" and (precision == "int8" or not _may_have_gpu()):
            device = "cpu"
        if precision == "int8" and (device != "cpu" or not is_x86()):
            raise InputError('int8 runs only on an Intel or AMD processor. Set precision = "auto" in config.toml.')
        automatic = best_precision() if device == "cpu" else "float32"
        return cls(automatic if precision == "auto" else precision, device)

    @property
    def floats(self) -> str:
        """For attention, and for a model that has no path in integers."""
        return floats_for(processor_flags()) if self.precision == "int8" else self.precision

    def torch_device(self) -> str:
        import torch

        _keep_freed_memory()
        present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
        if self.device == "auto":
            return next(kind for kind, count in present.items() if count)
        kind, _, number = self.device.partition(":")
        if int(number or 0) >= present[kind]:
            raise ModelError(f"torch finds no {self.device} device. Use --device cpu, or install a torch build for it.")
        return self.device


def checked_device(name: object) -> str:
    if not _DEVICE.fullmatch(device := str(name).strip().lower()):
        raise InputError(f"There is no device {name!r}. Choose one of: auto, cpu, cuda, cuda:N, mps.")
    return device


@cache
def processor_flags() -> frozenset[str]:
    cpuinfo = Path("/proc/cpuinfo")
    return frozenset(cpuinfo.read_text().split() if cpuinfo.exists() else ())


def best_precision() -> str:
    return precision_for(processor_flags())


def precision_for(flags: Set[str]) -> str:
    """int8 must gain a fifth to be worth its error. It does only with VNNI, and only over float32."""
    return "int8" if has_vnni(flags) and floats_for(flags) == "float32" else floats_for(flags)


def floats_for(flags: Set[str]) -> str:
    """Where it is only emulated, bfloat16 is several times slower."""
    return "bfloat16" if _NATIVE_BFLOAT16 & flags else "float32"


def has_vnni(flags: Set[str]) -> bool:
    return bool(_NATIVE_INT8 & flags)


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def _may_have_gpu() -> bool:
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return True
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return bool(shutil.which("nvidia-smi")) and not hidden and not version("torch").endswith("+cpu")


@cache
def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the next one pays for its pages again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MALLOC_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_MALLOC_TRIM_THRESHOLD, 128 << 20)
