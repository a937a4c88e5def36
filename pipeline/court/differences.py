"""The words of a claim that a passage contradicts, or leaves unstated.

Comparing the two texts gives candidates. A reader then tests them: with the source's words in their place, or with
nothing there, the passage should support the claim.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.retrievers.vocabulary import NEGATION, OPPOSITES, names

Read = Callable[[str], Sequence[float]]  # the chances that the passage supports a statement, refutes it, or neither

_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|[$€£]?\d+(?:[.,:]\d+)*%?(?!\w)|[^\W_\u3040-\u30ff\u3400-\u9fff]+(?:['’]t\b)?"
)
_PAUSE = re.compile(r"[,;:.!?()\[\]|\"“”，。、]")
_LONGEST = 8  # words, of each of a pair
_MOST_CANDIDATES = 24  # on each side
_MOST_REPAIRS, _MOST_CUTS = 6, 5
_REPAIRED, _SURELY_REPAIRED = 0.5, 0.9
_PLAINLY_ALIKE = 2.0  # a likeness at which a pair stands even if the claim has more wrong with it


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    stem: str
    is_content: bool


@dataclass(frozen=True)
class _Phrase:
    """`before` and `after` are the nearest content words."""

    span: Span
    text: str
    kind: str
    before: str
    after: str


class _Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = [_word(found) for found in _WORD.finditer(text)]
        self.stems = [word.stem for word in self.words]

    def phrase(self, span: Span, kind: str = "") -> _Phrase:
        before = [one.stem for one in self.words if one.is_content and one.end <= span[0]]
        after = [one.stem for one in self.words if one.is_content and one.start >= span[1]]
        return _Phrase(span, self.text[slice(*span)], kind, "".join(before[-1:]), "".join(after[:1]))

    def between(self, first: int, last: int) -> Span:
        return self.words[max(first, 0)].start, self.words[min(last, len(self.words) - 1)].end

    def runs(self, known: set[str]) -> Iterator[Span]:
        """Stretches with no content word that is `known`, and no pause."""
        run: list[_Word] = []
        for word in (one for one in self.words if one.is_content):
            if run and (word.stem in known or _PAUSE.search(self.text, run[-1].end, word.start)):
                yield run[0].start, run[-1].end
                run = []
            run += [word] * (word.stem not in known)
        yield from [(run[0].start, run[-1].end)] if run else []

    def unshared(self, other: _Text, known: set[str]) -> list[_Phrase]:
        """Its figures, names, runs and single words that the other lacks."""
        stated = {one.text for one in quantities(other.text, ranges=False)}
        found = {
            (one.start, one.end): "figure" for one in quantities(self.text, ranges=False) if one.text not in stated
        }
        for word in (one for one in self.words if one.stem not in known and one.stem[-1:].isdigit()):
            if not any(start <= word.start < end for start, end in found):
                found[word.start, word.end] = "figure"
        for name in (one for one in names(self.text) if not known.issuperset(terms(one))):
            found.setdefault((self.text.index(name), self.text.index(name) + len(name)), "name")
        singles = [(one.start, one.end) for one in self.words if one.is_content and one.stem not in known]
        for span in (*self.runs(known), *singles):
            if not any(start <= span[0] and span[1] <= end for (start, end), kind in found.items() if kind):
                found.setdefault(span, "")
        short = (span for span in found if len(self.text[slice(*span)].split()) <= _LONGEST)
        return [self.phrase(span, found[span]) for span in short][:_MOST_CANDIDATES]


def differing(claim: str, passage: str, title: str, embedder: Embedder, read: Read | None) -> tuple[str, str] | None:
    """Words of the claim, and what the passage has for them. With no reader, only a plain pair will do."""
    ranked = _pairs(_Text(claim), _Text(passage), set(terms(title)), embedder)[:_MOST_REPAIRS]
    tested = []
    for likeness, own, other in ranked if read else ():
        supported, refuted, _ = read(_replaced(claim, own.span, other.text)) if read else (0, 0, 0)
        tested.append((supported, refuted, likeness, own.text, other.text))
        if supported >= _SURELY_REPAIRED:
            break
    if repaired := [one for one in tested if one[0] >= _REPAIRED]:
        return max(repaired, key=lambda one: one[0] + 0.1 * one[2])[3:]
    if read:
        return next((one[3:] for one in tested if one[2] >= _PLAINLY_ALIKE and one[1] < _REPAIRED), None)
    return next(((own.text, other.text) for likeness, own, other in ranked if likeness >= _PLAINLY_ALIKE), None)


def unstated(claim: str, everything_read: str, read: Read | None) -> str | None:
    """The run of the claim without which it is best supported, or else the longest that nothing read has a word of."""
    text = _Text(claim)
    runs = sorted(text.runs({word.stem for word in _Text(everything_read).words}), key=lambda run: run[0] - run[1])
    if read and runs[1:]:
        support = {run: read(_replaced(claim, run, ""))[0] for run in runs[:_MOST_CUTS]}
        if max(support.values()) >= _REPAIRED:
            runs = [max(support, key=support.__getitem__)]
    return claim[slice(*runs[0])] if runs else None


def _pairs(claim: _Text, passage: _Text, title: set[str], embedder: Embedder) -> list[tuple[float, _Phrase, _Phrase]]:
    """The likeliest first."""
    own, others = claim.unshared(passage, {*passage.stems, *title}), passage.unshared(claim, set(claim.stems))
    found = [(_PLAINLY_ALIKE + 1, one, other) for one, other in _negated(claim, passage)]
    found += [(_PLAINLY_ALIKE + 1, one, other) for other, one in _negated(passage, claim)]
    aligned = list(_aligned(claim, passage))
    if candidates := [*aligned, *((one, other) for one in own for other in others)]:
        texts = list(dict.fromkeys(phrase.text for pair in candidates for phrase in pair))
        vectors = dict(zip(texts, embedder.embed(texts), strict=True))
        found += [
            (
                _likeness(*pair) + 2 * float(vectors[pair[0].text] @ vectors[pair[1].text]) + 0.5 * (pair in aligned),
                *pair,
            )
            for pair in candidates
        ]
    found.sort(key=lambda one: -one[0])
    # The same words of the claim get two tries at most, so that others get a turn.
    by_words = groupby(sorted(found, key=lambda one: one[1].span), key=lambda one: one[1].span)
    kept = [pair for _, pairs in by_words for pair in list({one[2].text: one for one in pairs}.values())[:2]]
    return sorted(kept, key=lambda one: -one[0])


def _likeness(one: _Phrase, other: _Phrase) -> float:
    """By their kinds and their neighbours."""
    opposed = any(OPPOSITES.get(word) in other.text.lower().split() for word in one.text.lower().split())
    kinds = 0.0 if one.kind == other.kind == "" else 1.0 if one.kind == other.kind else -0.5
    return 1.5 * opposed + kinds + 0.6 * (one.before == other.before) + 0.6 * (one.after == other.after)


def _aligned(claim: _Text, passage: _Text) -> Iterator[tuple[_Phrase, _Phrase]]:
    """What stands between the same words in both, which finds two names or figures that have changed places."""
    for change, a, b, c, d in SequenceMatcher(None, claim.stems, passage.stems, autojunk=False).get_opcodes():
        is_short = change == "replace" and max(b - a, d - c) <= _LONGEST // 2
        if (
            is_short
            and any(one.is_content for one in claim.words[a:b])
            and any(one.is_content for one in passage.words[c:d])
        ):
            yield claim.phrase(claim.between(a, b - 1)), passage.phrase(passage.between(c, d - 1))


def _negated(denial: _Text, other: _Text) -> Iterator[tuple[_Phrase, _Phrase]]:
    """A "not" with the word that it governs, and that word where the other has it plainly."""
    for place in (place for place, word in enumerate(denial.words) if _is_negation(denial, word)):
        governed = range(place + 1, min(place + 5, len(denial.words)))
        for last in [one for one in governed if denial.words[one].is_content and denial.stems[one] in other.stems][:1]:
            there = other.stems.index(denial.stems[last])
            if any(_is_negation(other, word) for word in other.words[max(there - 4, 0) : there]):
                continue
            first = place - (place > 0 and not denial.words[place - 1].is_content)
            shared = [
                one for one in range(max(there - (last - place), 0), there) if other.stems[one] == denial.stems[first]
            ]
            yield denial.phrase(denial.between(first, last)), other.phrase(other.between([*shared, there][0], there))


def _is_negation(text: _Text, word: _Word) -> bool:
    return bool(NEGATION.search(text.text[word.start : word.end]))


def _word(found: re.Match[str]) -> _Word:
    stems = [found[0].replace(",", "").strip("$€£%")] if found[0][-1] in "0123456789%" else terms(found[0])
    return _Word(*found.span(), stems[0].lower() if stems else found[0].lower(), bool(stems))


def _replaced(claim: str, span: Span, words: str) -> str:
    return re.sub(r" (?=[.,;])", "", " ".join(f"{claim[: span[0]]}{words}{claim[span[1] :]}".split()))
