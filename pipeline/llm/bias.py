"""Put the watermark's Fourier bias on a local model's logits."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from claimcourt.pipeline.llm.chat import Marking
from claimcourt.provenance.watermark.fourier import KAPPA, KAPPA_STEP, biases

# The argument is the reply's last field, so the answer and its citations are settled before the bias begins.
_OPEN_ARGUMENT = re.compile(r'(?<!\\)"argument": "((?:[^"\\]|\\.)*+)\Z', re.S)
_MOST_CANDIDATES = 100
_TEMPERATURE = 0.5


class FourierBias:
    """It follows the schema's mask and only reorders what that allows, so the JSON stays valid."""

    def __init__(self, tokenizer: Any, prompt_length: int, marking: Marking) -> None:
        import torch

        self._tokenizer = tokenizer
        self._prompt_length = prompt_length
        self._key = bytes.fromhex(marking.key)
        self._noise = torch.Generator().manual_seed(marking.attempt) if marking.attempt else None
        self._attempt = marking.attempt
        self._reach = 2 * (max(KAPPA.values()) + marking.attempt * KAPPA_STEP)  # no token is lifted from further behind
        self._spelling = cache(self._spelt)

    def __call__(self, tokens: Any, scores: Any) -> Any:
        import torch

        argument = _OPEN_ARGUMENT.search(self._tokenizer.decode(tokens[0, self._prompt_length :]))
        if not argument:
            return scores
        logits, ids = scores[0].topk(_MOST_CANDIDATES)
        ids = ids[logits >= logits[0] - self._reach]
        candidates = list(map(self._spelling, ids.tolist()))
        added = torch.tensor(biases(self._key, _unescaped(argument[1]), candidates, self._attempt))
        if self._noise and added.any():  # a later attempt samples, or it would write the first again
            added -= _TEMPERATURE * torch.empty(len(ids)).exponential_(generator=self._noise).log()
        biased = torch.full_like(scores, -torch.inf)
        biased[0, ids] = scores[0, ids] + added.to(scores)
        return biased

    def _spelt(self, token: int) -> str:
        """Some tokenizers drop the space from a token that is decoded alone."""
        lead = self._tokenizer.encode("a", add_special_tokens=False)
        return _unescaped(self._tokenizer.decode([*lead, token])[len(self._tokenizer.decode(lead)) :])


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], text)
