"""Earlier moves as a seat is told of them: in full, or in a sparse debate just the core of the last few."""

from __future__ import annotations

from collections.abc import Sequence

from claimcourt.corpora.splitting import sentence_spans
from claimcourt.pipeline.llm.chat import estimated_tokens
from claimcourt.pipeline.llm.prompts import quoted
from claimcourt.provenance.entries import Move, MoveId

MOST_ARGUMENTS = 6
MOST_TOKENS = 500


def in_full(moves: Sequence[Move]) -> dict[MoveId, str]:
    return {move["id"]: _line(move, move["text"]) for move in _arguments(moves)}


def digest(moves: Sequence[Move]) -> dict[MoveId, str]:
    """The core of an argument is its answer, its citations and its first sentence."""
    lines = {}
    for move in _arguments(moves)[-MOST_ARGUMENTS:]:
        words = "".join(move["text"][start:end] for start, end in sentence_spans(move["text"])[:1]).split()
        while words and estimated_tokens(_line(move, " ".join(words))) >= MOST_TOKENS // MOST_ARGUMENTS:
            words.pop()
        lines[move["id"]] = _line(move, " ".join(words))
    return lines


def _arguments(moves: Sequence[Move]) -> list[Move]:
    """Where a seat sums up its turn, the summary speaks for the turn's other moves. A ruling is not an argument."""
    summed_up = {(move["seat"], move["round"]) for move in moves if move["move"] == "argue"}
    return [
        move
        for move in moves
        if move["move"] == "argue" or (move["move"] != "rule" and (move["seat"], move["round"]) not in summed_up)
    ]


def _line(move: Move, text: str) -> str:
    """Seats' words go in as quoted data too. How sure they sounded is left out."""
    cites = ", ".join(citation["exhibit"] for citation in move.get("cites", ()))
    answer = f" answered {move['verdict']}{f' on {cites}' if cites else ''}" if "verdict" in move else ""
    return f"Round {move['round']}, {move['seat']}{answer}: {quoted(text)}"
