"""The words of a claim that a passage contradicts, and what the passage has for them.

Comparing the two texts gives candidates. A reader then tests them: with the source's words in their place, or with
their sense reversed, the passage should support the claim.
"""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.lexical import terms
from claimcourt.pipeline.court.claim_phrases import LONGEST, Phrase, Read, Reversal, Text
from claimcourt.retrievers.vocabulary import OPPOSITES

Pair = tuple[Phrase, Phrase]

_MOST_REPAIRS, _MOST_REVERSALS, _MOST_COUNTERPARTS = 6, 2, 80
_REPAIRED, _SURELY_REPAIRED = 0.5, 0.9
_PLAINLY_ALIKE = 2.0  # a likeness at which a pair stands even if the claim has more wrong with it
# Any word at all in place of a wrong one can end a contradiction, so a repair alone doesn't make a pair.
_ALIKE = 1.0
_ALIKE_IN_PLACE = 1.5  # for words of unlike sense: one neighbour in common is often chance
_SAME_SENSE = 0.45  # the cosine of two words


def differing(claim: str, passage: str, title: str, embedder: Embedder, read: Read | None) -> tuple[str, str] | None:
    """With no reader, only a plain pair will do."""
    ours, theirs = Text(claim), Text(passage)
    ranked = _pairs(ours, theirs, set(terms(title)), embedder)[:_MOST_REPAIRS]
    if read is None:
        pair = next((pair for likeness, pair in ranked if likeness >= _PLAINLY_ALIKE), None)
    else:
        pair = _tested(ours, theirs, ranked, embedder, read)
    return _worded(ours, theirs, *pair) if pair else None


def _tested(
    claim: Text, passage: Text, ranked: list[tuple[float, Pair]], embedder: Embedder, read: Read
) -> Pair | None:
    plain = [one for one in ranked if one[0] >= _PLAINLY_ALIKE]
    if pair := _repairing(claim, plain, read):
        return pair
    if reversals := list(claim.reversals(set(passage.stems)))[:_MOST_REVERSALS]:
        reversal = max(reversals, key=lambda one: read(one.reversed)[0] - read(one.reversed)[1])
        supported, refuted, _ = read(reversal.reversed)
        if refuted < _REPAIRED and (counterpart := _counterpart(reversal, claim, passage, embedder)):
            return reversal.phrase, counterpart
        if supported >= _REPAIRED:
            return None  # the fault is found, and the passage has no one word for it
    eased = (pair for _, pair in plain if read(claim.replaced(pair[0].span, pair[1].text))[1] < _REPAIRED)
    return _repairing(claim, [one for one in ranked[len(plain) :] if one[0] >= _ALIKE], read) or next(eased, None)


def _repairing(claim: Text, ranked: list[tuple[float, Pair]], read: Read) -> Pair | None:
    repaired = {}
    for likeness, (own, other) in ranked:
        if (supported := read(claim.replaced(own.span, other.text))[0]) >= _REPAIRED:
            repaired[own, other] = supported + 0.1 * likeness
        if supported >= _SURELY_REPAIRED:
            break
    return max(repaired, key=repaired.__getitem__, default=None)


def _counterpart(reversal: Reversal, claim: Text, passage: Text, embedder: Embedder) -> Phrase | None:
    """The passage's own word for what the claim would say if it were reversed: "discovered", for "did not find"."""
    elsewhere = set(claim.stems).difference(Text(reversal.word).stems)
    words = [
        passage.phrase((one.start, one.end)) for one in passage.words if one.is_content and one.stem not in elsewhere
    ]
    if not (words := words[:_MOST_COUNTERPARTS]):
        return None
    sought, *vectors = embedder.embed([reversal.word, *(one.text for one in words)])
    cosine, nearest = max(zip((float(sought @ one) for one in vectors), words, strict=True), key=lambda one: one[0])
    return nearest if cosine >= _SAME_SENSE else None


def _worded(claim: Text, passage: Text, own: Phrase, other: Phrase) -> tuple[str, str]:
    """Two figures keep the thing that both count: "90 days" and "35 days"."""
    spans = [claim.whole_words(own.span), passage.whole_words(other.span)]
    if "figure" in (own.kind, other.kind):
        nexts = [
            next((one for one in text.words if one.is_content and text.text[end : one.start].isspace()), None)
            for text, (_, end) in zip((claim, passage), spans, strict=True)
        ]
        if nexts[0] and nexts[1] and nexts[0].stem == nexts[1].stem:
            spans = [(spans[0][0], nexts[0].end), (spans[1][0], nexts[1].end)]
    return claim.text[slice(*spans[0])], passage.text[slice(*spans[1])]


def _pairs(claim: Text, passage: Text, title: set[str], embedder: Embedder) -> list[tuple[float, Pair]]:
    """The likeliest first."""
    own, others = claim.unshared(passage, {*passage.stems, *title}), passage.unshared(claim, set(claim.stems))
    found = [(_PLAINLY_ALIKE + 1, (one, other)) for one, other in _negated(claim, passage)]
    found += [(_PLAINLY_ALIKE + 1, (one, other)) for other, one in _negated(passage, claim)]
    aligned = list(_aligned(claim, passage))
    if candidates := [*aligned, *((one, other) for one in own for other in others)]:
        texts = list(dict.fromkeys(phrase.text for pair in candidates for phrase in pair))
        vectors = dict(zip(texts, embedder.embed(texts), strict=True))
        for pair in candidates:
            cosine = float(vectors[pair[0].text] @ vectors[pair[1].text])
            likeness = _likeness(*pair) + 2 * cosine + 0.5 * (pair in aligned)
            if cosine >= _SAME_SENSE or likeness >= _ALIKE_IN_PLACE:
                found.append((likeness, pair))
    kept: list[tuple[float, Pair]] = []
    for likeness, (one, other) in sorted(found, key=lambda one: -one[0]):
        # The same words of the claim get two tries at most, so that others get a turn.
        tried = [pair[1].text for _, pair in kept if pair[0].span == one.span]
        if len(tried) < 2 and other.text not in tried:
            kept.append((likeness, (one, other)))
    return kept


def _likeness(one: Phrase, other: Phrase) -> float:
    """By their kinds and their neighbours."""
    opposed = any(OPPOSITES.get(word) in other.text.lower().split() for word in one.text.lower().split())
    kinds = 0.0 if one.kind == other.kind == "" else 1.0 if one.kind == other.kind else -0.5
    return 1.5 * opposed + kinds + 0.6 * (one.before == other.before) + 0.6 * (one.after == other.after)


def _aligned(claim: Text, passage: Text) -> Iterator[Pair]:
    """What stands between the same words in both, which finds two names or figures that have changed places."""
    for change, a, b, c, d in SequenceMatcher(None, claim.stems, passage.stems, autojunk=False).get_opcodes():
        is_short = change == "replace" and max(b - a, d - c) <= LONGEST // 2
        if (
            is_short
            and any(one.is_content for one in claim.words[a:b])
            and any(one.is_content for one in passage.words[c:d])
        ):
            yield claim.phrase(claim.between(a, b - 1)), passage.phrase(passage.between(c, d - 1))


def _negated(denial: Text, other: Text) -> Iterator[Pair]:
    """A "not" with the word that it governs, and that word where the other has it plainly."""
    for place in (place for place, word in enumerate(denial.words) if denial.is_negation(word)):
        governed = range(place + 1, min(place + 5, len(denial.words)))
        for last in [one for one in governed if denial.words[one].is_content and denial.stems[one] in other.stems][:1]:
            there = other.stems.index(denial.stems[last])
            if any(other.is_negation(word) for word in other.words[max(there - 4, 0) : there]):
                continue
            first = place - (place > 0 and not denial.words[place - 1].is_content)
            shared = [
                one for one in range(max(there - (last - place), 0), there) if other.stems[one] == denial.stems[first]
            ]
            yield denial.phrase(denial.between(first, last)), other.phrase(other.between([*shared, there][0], there))
