"""Text longer than a model's window is read in overlapping pieces, never cut."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypeVar

from claimcourt.errors import InputError

T = TypeVar("T")

PAIR_WINDOW = 512
MAX_CLAIM_TOKENS = 300
_SLACK = 8  # special tokens, and a piece that tokenises a little longer alone than in place


def load_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def windows(tokenizer: Any, text: str, room: int) -> list[str]:
    return overlapping(text, tokenizer.encode(text, add_special_tokens=False).offsets, room)


def overlapping(text: str, offsets: Sequence[tuple[int, int]], room: int) -> list[str]:
    size = room - _SLACK
    if len(offsets) <= size:
        return [text]
    overlap = size // 4
    pieces = [offsets[first : first + size] for first in range(0, len(offsets) - overlap, size - overlap)]
    return [text[piece[0][0] : piece[-1][1]] for piece in pieces]


def room_beside(tokenizer: Any, claim: str) -> int:
    """How many tokens of evidence fit in one window with the claim."""
    length = len(tokenizer.encode(claim, add_special_tokens=False))
    if length > MAX_CLAIM_TOKENS:
        raise InputError(
            f"The claim starting {claim[:40]!r} is {length} tokens long, and the models read at most "
            f"{MAX_CLAIM_TOKENS} at once. Split it into shorter sentences."
        )
    return PAIR_WINDOW - length


def most_decisive(scores: Sequence[list[float]], groups: Sequence[Sequence[str]]) -> list[list[float]]:
    """A long text scores as the window that is least likely to say nothing."""
    return [min(group, key=lambda row: row[-1]) for group in regroup(scores, groups)]


def regroup(flat: Sequence[T], groups: Sequence[Sequence[str]]) -> list[Sequence[T]]:
    """Undo the flattening of each text's windows into one batch."""
    return [flat[start:end] for start, end in pairwise(accumulate(map(len, groups), initial=0))]
