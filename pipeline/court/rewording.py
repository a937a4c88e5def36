"""Get a seat's watermark into a language model's own argument. Its answer and citations are never touched."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from claimcourt.pipeline.court.counsel import Answer, Counsel
from claimcourt.pipeline.llm.replies import Opinion
from claimcourt.provenance.watermark import choice, words
from claimcourt.provenance.watermark.detector import MOST_ATTEMPTS, Signal
from claimcourt.retrievers.vocabulary import NEGATION

_FIXED = re.compile(
    r"\w*\d[\w.,]*\w|\w*\d|\b(?:may|might|could|likely|perhaps|possibly|probably|true|false|support|refut|contradict)"
)


def marked(answer: Answer[Opinion], counsel: Counsel, key: bytes | None) -> Answer[Opinion]:
    """An argument that is long enough to carry a mark, and doesn't, is asked for again. The strongest stands."""
    seat = answer.briefing.turn.seat
    if not key or not answer.value.argument or not (seat.runs_here or seat.wordings > 1):
        return answer
    drafts = [answer.value.argument]

    def attempt(number: int) -> Answer[Opinion]:
        if seat.runs_here:
            return (number and counsel.opinion_again(answer, number)) or answer
        return _best_wording(answer, counsel, key, drafts)

    def signal(one: Answer[Opinion]) -> Signal:
        return Signal.of(one.value.argument, key)

    tried = [attempt(0)]
    while len(tried) < MOST_ATTEMPTS and max(map(signal, tried), key=lambda one: one.z).status == "weak":
        tried.append(attempt(len(tried)))
    return replace(max(tried, key=lambda one: signal(one).z), marking_attempts=len(tried))


def _best_wording(answer: Answer[Opinion], counsel: Counsel, key: bytes, drafts: list[str]) -> Answer[Opinion]:
    """Adds to `drafts`, and takes each sentence from the draft that words it best."""
    turn = answer.briefing.turn
    for _ in range(turn.seat.wordings - 1):
        drafts.append(counsel.reworded(drafts, turn) or drafts[0])
    original, *others = ([draft[start:end] for start, end in words.sentences(draft)] for draft in drafts)
    choices = []
    for sentence, *rivals in zip(original, *(one for one in others if len(one) == len(original)), strict=True):
        faithful = [rival for rival in rivals if _substance(rival) == _substance(sentence)]
        choices.append((choice.Choice(tuple((one,) for one in (sentence, *faithful))),))
    if all(len(set(one.wordings)) == 1 for (one,) in choices):
        return answer
    return replace(answer, value=replace(answer.value, argument=" ".join(choice.favoured(choices, key))))


def _substance(sentence: str) -> tuple[Counter[str], int, list[str]]:
    """Its figures, ids, hedges and stance words, its negations, and its quotations."""
    quoted = [sentence[match.start() : match.end()] for match in re.finditer("_{3,}", words.mask(sentence))]
    return Counter(_FIXED.findall(sentence.casefold())), len(NEGATION.findall(sentence)), quoted
