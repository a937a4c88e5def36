"""The reader seam: what a reader is, which are installed, and how a plugin's is held to its contract."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from claimcourt.errors import InputError
from claimcourt.pipeline.models.hub import PROFILES, READERS
from claimcourt.pipeline.models.nli import NliModel
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.windows import most_decisive, overlapping
from claimcourt.registry import Registered, Registry

_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")  # finer than a model's own tokens, so that a window fits
_LEAST_ROOM = 32
_SUM_WITHIN = 0.02  # a softmax in half precision


class Reader(Protocol):
    identity: str  # changes whenever its scores would, as a model's name and revision do
    max_tokens: int  # of a text and a claim together

    def read(self, pairs: Sequence[tuple[str, str]], /) -> Sequence[Sequence[float]]:
        """For each (text, claim), the chances that the text supports the claim, refutes it, or does neither."""


MakeReader = Callable[[Hardware, str], Reader]  # given the hardware, and the name of the profile

_nli_model = lru_cache(len(READERS))(NliModel)  # a profile may have one checkpoint under both names


def _built_in(name: str) -> MakeReader:
    return lambda hardware, profile: _nli_model(PROFILES[profile].readers[name], hardware)


INSTALLED_READERS = Registry("reader", {name: _built_in(name) for name in READERS})


class PluginReader:
    """Gives a plugin's reader no more than it takes, and lets only probabilities out."""

    def __init__(self, plugin: Registered[MakeReader], hardware: Hardware, profile: str) -> None:
        self._plugin = plugin
        with plugin.blamed("to start"):
            self._reader = plugin.value(hardware, profile)
            self.identity, self.max_tokens = self._reader.identity, self._reader.max_tokens
            if not (isinstance(self.identity, str) and self.identity and type(self.max_tokens) is int):
                raise InputError("its `identity` should be a string that isn't empty, and its `max_tokens` an int")

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        with self._plugin.blamed("to read"):
            groups = [self._windows(text, claim) for text, claim in pairs]
            inputs = [(window, claim) for group, (_, claim) in zip(groups, pairs, strict=True) for window in group]
            rows = [[float(chance) for chance in row] for row in self._reader.read(list(inputs))]
            if len(rows) != len(inputs):
                raise InputError(f"it gave {len(rows)} answers for {len(inputs)} pairs")
            for row in rows:
                if not (len(row) == 3 and min(row) >= 0 and abs(sum(row) - 1) <= _SUM_WITHIN):
                    raise InputError(f"it gave {row!s:.80}, and not three probabilities that sum to one")
        return most_decisive((np.array(rows) / np.sum(rows, 1, keepdims=True)).tolist(), groups)

    def _windows(self, text: str, claim: str) -> list[str]:
        if (room := self.max_tokens - len(_TOKEN.findall(claim))) < _LEAST_ROOM:
            raise InputError(f"it takes {self.max_tokens} tokens, and the claim leaves no room for evidence")
        return overlapping(text, [token.span() for token in _TOKEN.finditer(text)], room)
