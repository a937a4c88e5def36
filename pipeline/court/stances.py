"""What a premise asks of a reader: whether a claim holds, or which of a question's options does."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase

from claimcourt.corpora.splitting import sentence_spans
from claimcourt.provenance.entries import Premise, Scores
from claimcourt.provenance.record import millionths
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, SIDES, STANCES

_ASKING = re.compile(r"\b(?:how (?:many|much|long|old|far)|wh(?:at|ich|o|om|ose|en|ere))\b", re.I)
_AUXILIARY = re.compile(r"^(?:do|does|did|is|are|was|were|has|have|can|will|should)\s+", re.I)
_SHORTEST_SENTENCE = 4
_LEAST_DOUBT = 1e-3


def lettered(options: Sequence[str]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, options, strict=False))


def answers(premise: Premise) -> tuple[str, ...]:
    """The stances that decide it."""
    return tuple(sorted(premise["options"])) if "options" in premise else SIDES


def stance(scores: Scores) -> str:
    order = [*(name for name in STANCES if name in scores), *sorted(scores)]
    return max(order, key=scores.__getitem__)


def by_stance(chances: Sequence[float]) -> Scores:
    return dict(zip(STANCES, map(millionths, chances), strict=True))


def scored(premise: Premise, read: Callable[[str], Sequence[float]]) -> Scores:
    """`read` gives the chances that a passage supports a statement, refutes it, or does neither."""
    if "options" not in premise:
        return by_stance(read(premise["text"]))
    odds = {NOT_ENOUGH_INFO: 1.0}
    for letter, option in premise["options"].items():
        chance = read(statement(premise["text"], option))[1 if _bare(option) == "no" else 0]
        odds[letter] = chance / max(1 - chance, _LEAST_DOUBT)
    return {answer: millionths(value / sum(odds.values())) for answer, value in odds.items()}


def statement(question: str, option: str) -> str:
    """The question answered by the option, roughly as a claim. "No" is read as the refutation of "yes"."""
    sentences = [question[start:end] for start, end in sentence_spans(question)]
    asked = next((one for one in reversed(sentences) if one.endswith("?")), question).rstrip("? ")
    if _bare(option) in ("yes", "no"):
        return f"{_AUXILIARY.sub('', asked)}."
    if option.endswith(".") and len(option.split()) >= _SHORTEST_SENTENCE:
        return option
    # "The man who wrote it was born when": a "who" or "which" in the middle is seldom the one that asks.
    found = list(_ASKING.finditer(asked))
    if not found:
        return f"{asked}: {option.rstrip('.')}."
    gap = found[0] if len(asked[: found[0].start()].split()) <= 1 else found[-1]
    return f"{asked[: gap.start()]}{option.rstrip('.,')}{asked[gap.end() :]}."


def _bare(option: str) -> str:
    return option.casefold().strip(".! ")
