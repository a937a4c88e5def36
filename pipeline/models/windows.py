"""Text longer than a model's window is read in overlapping pieces, never cut."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from claimcourt.errors import InputError

T = TypeVar("T")

PAIR_WINDOW = 512
MAX_CLAIM_TOKENS = 300
_SLACK = 8  # special tokens, and a piece that tokenises a little longer alone than in place


def windows(tokenizer: Any, text: str, room: int) -> list[str]:
    offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    size = room - _SLACK
    if len(offsets) <= size:
        return [text]
    overlap = size // 4
    pieces = [offsets[first : first + size] for first in range(0, len(offsets) - overlap, size - overlap)]
    return [text[piece[0][0] : piece[-1][1]] for piece in pieces]


def room_beside(tokenizer: Any, claim: str) -> int:
    """How many tokens of evidence fit in one window with the claim."""
    length = len(tokenizer(claim, add_special_tokens=False)["input_ids"])
    if length > MAX_CLAIM_TOKENS:
        raise InputError(
            f"The claim starting {claim[:40]!r} is {length} tokens long, and the models read at most "
            f"{MAX_CLAIM_TOKENS} at once. Split it into shorter sentences."
        )
    return PAIR_WINDOW - length


def regroup(flat: Sequence[T], groups: Sequence[Sequence[str]]) -> list[Sequence[T]]:
    """Undo the flattening of each text's windows into one batch."""
    return [flat[start:end] for start, end in pairwise(accumulate(map(len, groups), initial=0))]
