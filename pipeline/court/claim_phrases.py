"""The phrases in which one text departs from another: its figures, names, negations and runs of words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.retrievers.vocabulary import NEGATION, OPPOSITES, names

Read = Callable[[str], Sequence[float]]  # the chances that the passage supports a statement, refutes it, or neither

LONGEST = 8  # words, of a phrase that is set beside another
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|[$€£]?\d+(?:[.,:]\d+)*%?(?!\w)|[^\W_\u3040-\u30ff\u3400-\u9fff]+(?:['’]t\b)?"
)
_PAUSE = re.compile(r"[,;:.!?()\[\]|\"“”，。、—]")
_MOST_CANDIDATES = 24
_PLAIN_FORMS = {"cannot": "can", "can't": "can", "won't": "will", "shan't": "shall", "without": "with"}


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    stem: str
    is_content: bool


@dataclass(frozen=True)
class Phrase:
    """`before` and `after` are the nearest content words."""

    span: Span
    text: str
    kind: str
    before: str
    after: str


@dataclass(frozen=True)
class Reversal:
    """`reversed` is the whole text, saying the opposite there. `word` is what it then turns on."""

    phrase: Phrase
    reversed: str
    word: str


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = [_word(found) for found in _WORD.finditer(text)]
        self.stems = [word.stem for word in self.words]

    def phrase(self, span: Span, kind: str = "") -> Phrase:
        before = [one.stem for one in self.words if one.is_content and one.end <= span[0]]
        after = [one.stem for one in self.words if one.is_content and one.start >= span[1]]
        return Phrase(span, self.text[slice(*span)], kind, "".join(before[-1:]), "".join(after[:1]))

    def between(self, first: int, last: int) -> Span:
        return self.words[max(first, 0)].start, self.words[min(last, len(self.words) - 1)].end

    def replaced(self, span: Span, words: str) -> str:
        return re.sub(r" (?=[.,;])", "", " ".join(f"{self.text[: span[0]]}{words}{self.text[span[1] :]}".split()))

    def is_negation(self, word: Word) -> bool:
        return bool(NEGATION.search(self.text[word.start : word.end]))

    def runs(self, known: set[str]) -> Iterator[Span]:
        """Stretches with no content word that is `known`, and no pause."""
        run: list[Word] = []
        for word in (one for one in self.words if one.is_content):
            if run and (word.stem in known or _PAUSE.search(self.text, run[-1].end, word.start)):
                yield run[0].start, run[-1].end
                run = []
            run += [word] * (word.stem not in known)
        yield from [(run[0].start, run[-1].end)] if run else []

    def details(self, other: Text, known: set[str]) -> dict[Span, str]:
        """Its figures and names that the other lacks, by kind."""
        stated = {one.text for one in quantities(other.text, ranges=False)}
        found = {
            (one.start, one.end): "figure" for one in quantities(self.text, ranges=False) if one.text not in stated
        }
        for word in (one for one in self.words if one.stem not in known and _is_number(one)):
            if not any(start <= word.start < end for start, end in found):
                found[word.start, word.end] = "figure"
        for name in (one for one in names(self.text) if not known.issuperset(Text(one).stems)):
            if whole := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.text):
                found.setdefault(whole.span(), "name")
        return found

    def unshared(self, other: Text, known: set[str]) -> list[Phrase]:
        """Its figures, names, runs and single words that the other lacks."""
        found = self.details(other, known)
        singles = [(one.start, one.end) for one in self.words if one.is_content and one.stem not in known]
        for span in (*self.runs(known), *singles):
            if not any(start <= span[0] and span[1] <= end for (start, end), kind in found.items() if kind):
                found.setdefault(span, "")
        short = (span for span in found if len(self.text[slice(*span)].split()) <= LONGEST)
        return [self.phrase(span, found[span]) for span in short][:_MOST_CANDIDATES]

    def reversals(self, known: set[str]) -> Iterator[Reversal]:
        """Each negation, with the word that it governs, and each word not `known` that has an opposite."""
        for place, word in enumerate(self.words):
            span, said = (word.start, word.end), self.text[word.start : word.end].lower().replace("’", "'")
            if self.is_negation(word):
                last = next((one for one in self.words[place + 1 : place + 5] if one.is_content), word)
                plain = _PLAIN_FORMS.get(said, said[:-3] if said.endswith("n't") else "")
                phrase = self.phrase((self.negation_start(place), last.end), "negation")
                yield Reversal(phrase, self.replaced(span, plain), self.text[last.start : last.end])
            elif said in OPPOSITES and word.stem not in known:
                yield Reversal(self.phrase(span, "direction"), self.replaced(span, OPPOSITES[said]), OPPOSITES[said])

    def negation_start(self, place: int) -> int:
        """With the "is" or "does" before it."""
        return self.words[place - (place > 0 and not self.words[place - 1].is_content)].start

    def whole_words(self, span: Span) -> Span:
        """So that "COVID-19" and "20-24" are not cut at the hyphen."""
        before = re.search(r"(?:[A-Za-z\d]+[-–])+$", self.text[max(span[0] - 40, 0) : span[0]])
        after = re.match(r"(?:[-–][A-Za-z\d]+)+", self.text[span[1] :])
        return span[0] - len(before[0] if before else ""), span[1] + len(after[0] if after else "")


def _is_number(word: Word) -> bool:
    return word.stem[-1:].isdigit() or word.stem[:1].isdigit()


def _word(found: re.Match[str]) -> Word:
    stems = [found[0].replace(",", "").strip("$€£%")] if found[0][-1] in "0123456789%" else terms(found[0])
    return Word(*found.span(), stems[0].lower() if stems else found[0].lower(), bool(stems))
