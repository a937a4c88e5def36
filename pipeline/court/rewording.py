"""Get a seat's watermark into a language model's own argument. Its answer and citations are never touched."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from claimcourt.errors import InputError
from claimcourt.pipeline.court.hearing import Hearing
from claimcourt.pipeline.court.llm_calls import Answer, LlmCalls
from claimcourt.pipeline.llm.replies import Opinion
from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.detector import MOST_ATTEMPTS, Signal
from claimcourt.retrievers.vocabulary import NEGATION

_ENTAILED = 0.9
_FIXED = re.compile(
    r"\w*\d[\w.,]*\w|\w*\d|\b(?:may|might|could|likely|suggest|perhaps|possibly|probably|true|false|support|refut|contradict)"
)


def marked(answer: Answer[Opinion], llm_calls: LlmCalls, hearing: Hearing) -> Answer[Opinion]:
    """An argument that is long enough to carry a mark, and doesn't, is asked for again. The strongest stands."""
    seat = answer.briefing.turn.seat
    key = hearing.marker.keys.get(seat.name)
    if not key or not answer.value.argument or not (seat.runs_here or seat.wordings > 1):
        return answer
    versions = [answer.value.argument]

    def attempt(number: int) -> Answer[Opinion]:
        if seat.runs_here:
            return (number and llm_calls.opinion_again(answer, number)) or answer
        return _best_wording(answer, llm_calls, hearing, versions)

    def signal(one: Answer[Opinion]) -> Signal:
        return Signal.of(one.value.argument, key)

    tried = [attempt(0)]
    while len(tried) < MOST_ATTEMPTS and max(map(signal, tried), key=lambda one: one.z).status == "weak":
        tried.append(attempt(len(tried)))
    return replace(max(tried, key=lambda one: signal(one).z), marking_attempts=len(tried))


def _best_wording(
    answer: Answer[Opinion], llm_calls: LlmCalls, hearing: Hearing, versions: list[str]
) -> Answer[Opinion]:
    """Adds to `versions`, and takes each sentence from the version that marks it best and still says the same."""
    turn = answer.briefing.turn
    key = hearing.marker.keys[turn.seat.name]
    for _ in range(turn.seat.wordings - 1):
        versions.append(llm_calls.reworded(versions, turn) or versions[0])
    original, *others = ([version[start:end] for start, end in words.sentences(version)] for version in versions)
    chosen = []
    for wordings in zip(original, *(one for one in others if len(one) == len(original)), strict=True):
        ranked = sorted(wordings, key=lambda one: -Signal.of(one, key).z)
        chosen.append(next(one for one in ranked if _says_the_same(one, wordings[0], hearing)))
    return answer if chosen == original else replace(answer, value=replace(answer.value, argument=" ".join(chosen)))


def _says_the_same(rival: str, sentence: str, hearing: Hearing) -> bool:
    if rival == sentence:
        return True
    with suppress(InputError):  # too long for the reader
        same = _substance(rival) == _substance(sentence)
        return same and min(hearing.entailment(rival, sentence), hearing.entailment(sentence, rival)) >= _ENTAILED
    return False


def _substance(sentence: str) -> tuple[list[str], int, list[str]]:
    """In order, its figures, ids, hedges and stance words; its negations; and its quotations."""
    quoted = [sentence[match.start() : match.end()] for match in re.finditer("_{3,}", words.mask(sentence))]
    return _FIXED.findall(sentence.casefold()), len(NEGATION.findall(sentence)), quoted
