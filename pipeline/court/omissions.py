"""The words of a claim that nothing read states.

A paraphrase has many words that its source lacks, and most of them do no harm. So each suspect phrase is cut out, or
reversed, and the one that matters is the one whose removal makes a reader believe the rest.
"""

from __future__ import annotations

import math

from claimcourt.corpora.lexical import terms
from claimcourt.pipeline.court.claim_phrases import Phrase, Read, Text

# How much likelier than a plain word each kind is to be the fault, in log-odds.
_SUSPICION = {"figure": 2.5, "negation": 1.5, "name": 1.5, "direction": 1.0, "": 0.0}
_BY_LENGTH = 0.3
_MOST_TESTS = 5
_FLOOR = 0.01


def unstated(claim: str, everything_read: str, read: Read | None) -> str | None:
    text = Text(claim)
    suspects = _suspects(text, Text(everything_read))
    ranked = sorted(suspects, key=_suspicion, reverse=True)[:_MOST_TESTS]
    if read and ranked[1:]:
        ranked.sort(key=lambda one: -_suspicion(one) - _log_odds(read(suspects[one])[0]))
    return claim[slice(*text.whole_words(ranked[0].span))] if ranked else None


def _suspects(claim: Text, source: Text) -> dict[Phrase, str]:
    """Each with the claim as it would be without that fault."""
    known = set(source.stems)
    kinds = dict.fromkeys(claim.runs(known), "") | claim.details(source, known)
    cuts = {span: (claim.phrase(span, kind), claim.replaced(span, "")) for span, kind in kinds.items()}
    denied = [terms(one.word) for one in source.reversals(known)]
    reversals = (one for one in claim.reversals(known) if terms(one.word) not in denied)
    return dict((cuts | {one.phrase.span: (one.phrase, one.reversed) for one in reversals}).values())


def _suspicion(phrase: Phrase) -> float:
    return _SUSPICION[phrase.kind] + _BY_LENGTH * math.log(len(phrase.text))


def _log_odds(chance: float) -> float:
    return math.log((chance + _FLOOR) / (1 - chance + _FLOOR))
