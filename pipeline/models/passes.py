"""Cut a model's inputs into forward passes, and run two at a time.

Threads that share a pass wait for one another at every operation, and for Python in between. Two passes on half of
the threads each don't.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import TypeVar

import torch
from torch import Tensor

T = TypeVar("T", bound=Sized)

_TOKENS_PER_PASS = 800  # enough to pay for streaming the weights, and few enough to stay in the processor's cache
_TOKENS_PER_GPU_PASS = 16384
_LANES = 2
_FEWEST_PER_LANE = 3  # with fewer inputs, one lane stands idle for too long


def in_passes(forward: Callable[[Sequence[T]], Tensor], inputs: Sequence[T], device: str) -> Tensor:
    """A row for each input."""
    threads, most = torch.get_num_threads(), _TOKENS_PER_PASS if device == "cpu" else _TOKENS_PER_GPU_PASS
    lanes = _LANES if device == "cpu" and threads % _LANES == 0 and len(inputs) >= _LANES * _FEWEST_PER_LANE else 1
    groups = _evenly(inputs, lanes * max(round(sum(map(len, inputs)) / most / lanes), 1))
    run = _lanes(threads, os.getpid()).map if lanes > 1 else map
    return torch.cat(list(run(torch.inference_mode()(forward), groups)))


def _evenly(inputs: Sequence[T], count: int) -> list[list[T]]:
    """In order, in up to `count` groups of about equal length."""
    groups: list[list[T]] = [[] for _ in range(count)]
    total, before = sum(map(len, inputs)), 0
    for one in inputs:
        groups[(before + len(one) // 2) * count // total].append(one)
        before += len(one)
    return [group for group in groups if group]


@cache
def _lanes(threads: int, _process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it gets its own."""
    pool, all_there = ThreadPoolExecutor(_LANES, "claimcourt-lane"), Barrier(_LANES)

    def take_share(_: int) -> None:
        torch.get_num_threads()  # torch sets a new thread's number at its first use, which would undo ours
        torch.set_num_threads(threads // _LANES)
        all_there.wait()

    list(pool.map(take_share, range(_LANES)))
    torch.set_num_threads(threads)  # the last number set is also the one that later threads start with
    return pool
