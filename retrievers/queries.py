"""The questions that each side asks of the index."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from claimcourt.corpora.lexical import terms
from claimcourt.retrievers.vocabulary import FIGURE, names, with_direction_reversed, with_negation_toggled

Side = Literal["pro", "contra"]


def side_queries(claim: str, side: Side) -> list[str]:
    """What would be written if the claim were true (pro), or if it were false (contra)."""
    if side == "pro":
        return [claim]
    named = names(claim)
    variants = [
        with_direction_reversed(claim),
        with_negation_toggled(claim),
        FIGURE.sub("", claim),
        claim.replace(named[-1], "") if len(named) > 1 else None,  # the first name is usually the subject
    ]
    queries = [" ".join(variant.split()) for variant in variants if variant and variant != claim]
    return list(dict.fromkeys(queries)) or [f"not {claim}"]


def uncovered_words(claim: str, texts: Iterable[str]) -> list[str]:
    """The claim's content words that none of the texts uses, in any form."""
    covered = {term for text in texts for term in terms(text)}
    return [word for word in dict.fromkeys(re.findall(r"\w+", claim)) if not covered.issuperset(terms(word))]


def coverage(claim: str, text: str) -> float:
    """The share of the claim's content words that the text uses."""
    wanted = set(terms(claim))
    return len(wanted.intersection(terms(text))) / len(wanted) if wanted else 0.0
