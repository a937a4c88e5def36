"""Word each move so that it carries its seat's watermark, and measure the mark as it is made."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claimcourt.provenance.watermark import choice, turns
from claimcourt.provenance.watermark.choice import Wording
from claimcourt.provenance.watermark.detector import FEWEST_PAIRS, Signal
from claimcourt.provenance.watermark.keys import Keys
from claimcourt.provenance.watermark.words import Pair, distinct_pairs

# At first a seat shuns pairs of words that have been said, which add nothing to a whole transcript's signal.
_STALENESS_BY_ATTEMPT = (0.5, 0.25, 0.0)


@dataclass(frozen=True)
class Prose:
    """A language model's own words."""

    text: str
    attempts: int = 0  # at marking it


class Marker:
    """With no keys, it gives the plain wording."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._said: set[Pair] = set()

    def worded(self, seat: str, sentences: Sequence[Wording], prose: Prose | None = None) -> dict[str, Any]:
        """A move's `text` and `mark`. Any `prose` goes after the first sentence."""
        if seat not in self.keys:
            return {"text": plain(sentences, prose)}
        key, scope = self.keys[seat], _scope(prose)
        tried: list[tuple[Signal, str]] = []
        for staleness in _STALENESS_BY_ATTEMPT:
            text = _joined(choice.favoured(sentences, key, self._said, staleness), prose)
            tried.append((turns.signal(text, prose.text if prose else "", scope, key), text))
            if tried[-1][0].status == "marked" or scope == "argument":
                break
        signal, text = max(tried, key=lambda attempt: attempt[0].z)
        self._said |= distinct_pairs(text)
        attempts = prose.attempts if prose and scope == "argument" else len(tried)
        return {"text": text, "mark": turns.recorded(signal, scope, attempts)}


def plain(sentences: Sequence[Wording], prose: Prose | None = None) -> str:
    return _joined(list(map(choice.first, sentences)), prose)


def _scope(prose: Prose | None) -> turns.Scope:
    """Prose that was marked answers for itself, so that a strong frame can't hide its weakness."""
    if prose is None:
        return "text"
    return "argument" if prose.attempts and len(distinct_pairs(prose.text)) >= FEWEST_PAIRS else "frame"


def _joined(sentences: Sequence[str], prose: Prose | None) -> str:
    opening, *rest = (sentence[:1].upper() + sentence[1:] for sentence in sentences)
    own = [prose.text if prose.text.rstrip('"”)').endswith((".", "!", "?", "…")) else f"{prose.text}…"] if prose else []
    return " ".join([opening, *own, *rest])
