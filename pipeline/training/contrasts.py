"""Program-made near misses of a true sentence, and true twins. They teach a reader that one detail changes the answer.

The word lists here only make examples. Nothing consults them while a claim is heard.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.vocabulary import (
    FIGURE,
    NEGATION,
    figures,
    names,
    with_direction_reversed,
    with_negation_toggled,
)

Target = tuple[float, float, float]  # supports, refutes, neither

SUPPORTS: Target = (1.0, 0.0, 0.0)
REFUTES: Target = (0.0, 1.0, 0.0)
SILENT: Target = (0.0, 0.0, 1.0)
# Evidence about someone else never supports a claim, but whether it refutes it depends on the case.
_EITHER: Target = (0.0, 0.5, 0.5)
_GOES_FURTHER: Target = (0.0, 0.2, 0.8)

_BOUND = re.compile(r"\b(?:than|over|under|least|most|before|after|by|since|within|up to|nearly|almost) \W?$")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_CALENDAR = (
    "January February March April June July August September October November December",
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "two three four five six seven eight nine ten twelve twenty",
    "days weeks months years",
    "million billion",
    "children adults women men mice rats infants",
)
_STRONGER = {
    "may|might|could": "will definitely|will always|must",
    "some|several|many": "all|all of the|nearly all",
    "often|sometimes|usually|typically|generally": "always|invariably",
    "reduces?|lowers?|relieves?|treats?|eases?": "eliminates|cures|completely prevents",
    "reduced|lowered|relieved|treated|eased|improved": "eliminated|cured|put an end to",
    "(?:is|are|was|were) (?:associated with|linked to|correlated with)": "is proven to cause|is the sole cause of",
    "suggests?|suggested|indicates?|indicated": "proved|established beyond doubt",
    "(?:plans?|planned|hopes?|hoped|wants?|aims?|tried|is expected|are expected) to": "managed to|did in fact",
    "accused of|charged with|suspected of": "convicted of|found guilty of",
    "one of the": "by far the greatest of the|the very first of the",
    "injured|damaged": "killed|destroyed",
    "helps?|helped": "is guaranteed to help",
}
_HEDGE = re.compile(r" (?:allegedly|reportedly|possibly|probably|potentially|partly|partially|almost|nearly)(?= [a-z])")
_CONDITION = re.compile(r",? (?:unless|only if|if|provided that|except|so long as|subject to) [^.;]{10,}")
_TAIL = re.compile(
    r",? (?:in|at|for|with|after|before|during|because|despite|while|without|including|and) [^.;\"()]{12,70}(?=\.$)"
)
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}"
_SAID = re.compile(
    rf"[\"“](?P<words>[^\"“”]{{25,220}}?)[,.][\"”] "
    rf"(?:(?:said|says) (?P<after>{_NAME})(?=[,.])|(?P<before>{_NAME}) (?:said|says|told|wrote|added))"
)
_SPEAKER = re.compile(rf"({_NAME}) (?:said|says|told|wrote|added)|(?:said|says) ({_NAME})(?=[,.])")
_REPORTS = (
    '{who} said, "{words}."',
    '"{words}," said {who}.',
    '"{words}," {who} said.',
    "According to {who}, {words}.",
)


@dataclass(frozen=True)
class Editor:
    """Edits claims that `passage` supports. `elsewhere` has sentences that are not in it, to borrow details from."""

    passage: str
    elsewhere: Sequence[str]
    rng: random.Random

    def near_misses(self, claim: str) -> Iterator[tuple[str, str, Target]]:
        """Each kind of edit that applies, with a claim that the passage does not support."""
        edits: dict[str, tuple[Callable[[str], str | None], Target]] = {
            "figure": (lambda text: with_figure_changed(text, figures(self.passage), self.rng), REFUTES),
            "other figure": (self._with_other_figure, REFUTES),
            "date": (self._with_other_word, _EITHER),
            "name": (self._with_other_name, _EITHER),
            "stranger": (self._with_stranger, _EITHER),
            "overstatement": (self._overstated, _GOES_FURTHER),
            "condition": (self._unconditional, _GOES_FURTHER),
            "detail": (self._with_detail, SILENT),
            "direction": (lambda text: None if NEGATION.search(text) else with_direction_reversed(text), REFUTES),
            "negation": (with_negation_toggled, REFUTES),
        }
        for kind, (edit, target) in edits.items():
            if (edited := edit(claim)) and edited != claim and edited not in self.passage:
                yield kind, edited, target

    def rounded(self, claim: str) -> tuple[str, str] | None:
        """A figure of the claim roughly put, and roughly put wrong."""
        for match in FIGURE.finditer(claim):
            value, before = float(match[0].replace(",", "")), claim[: match.start()]
            near = float(f"{value:.{1 if value < 100 else 2}g}")
            counted = re.match(r" ?%| [a-z]{4,}", claim[match.end() :]) and before.endswith(" ")
            is_rough = re.search(r"(?:about|around|roughly|approximately|some|\d (?:to|and)) $", before)
            if counted and value > 12 and 0 < abs(near - value) < 0.08 * value and not is_rough:
                if _YEAR.fullmatch(match[0]) or _BOUND.search(before):
                    continue
                word = self.rng.choice(("about", "roughly", "nearly" if near > value else "more than"))
                wrong = near * self.rng.choice((0.5, 0.7) if word == "nearly" else (1.4, 1.5, 2))
                true, false = (f"{before}{word} {one:,.0f}{claim[match.end() :]}" for one in (near, wrong))
                return true, false
        return None

    def misquoted(self) -> tuple[str, str] | None:
        """A quotation given to its speaker, and to someone else who speaks in the passage."""
        speakers = [name for found in _SPEAKER.findall(self.passage) for name in names(f"by {''.join(found)}")]
        for said in _SAID.finditer(self.passage):
            speaker = said["after"] or said["before"]
            if speaker in speakers and (others := [one for one in speakers if not coverage(speaker, one)]):
                report = self.rng.choice(_REPORTS)
                true, false = (
                    report.format(who=who, words=said["words"]) for who in (speaker, self.rng.choice(others))
                )
                return true, false
        return None

    def _with_other_figure(self, claim: str) -> str | None:
        """One that the passage gives for something else."""
        for match in _exact_figures(claim, figures(self.passage)):
            alike = [
                one[0]
                for one in FIGURE.finditer(self.passage)
                if _kind(one) == _kind(match) and one[0].replace(",", "") not in figures(claim)
            ]
            if alike:
                return claim[: match.start()] + self.rng.choice(alike) + claim[match.end() :]
        return None

    def _with_other_word(self, claim: str) -> str | None:
        for group in map(str.split, _CALENDAR):
            found = re.search(rf"\b(?:{'|'.join(group)})\b", claim)
            others = [word for word in group if word not in claim and word not in self.passage]
            if found and others and found[0] in self.passage and not _BOUND.search(claim[: found.start()]):
                return claim[: found.start()] + self.rng.choice(others) + claim[found.end() :]
        return None

    def _with_other_name(self, claim: str) -> str | None:
        return self._renamed(claim, [one for one in names(self.passage) if not coverage(one, claim)])

    def _with_stranger(self, claim: str) -> str | None:
        strangers = (one for text in self.elsewhere for one in names(text))
        return self._renamed(claim, [one for one in strangers if not coverage(one, f"{self.passage} {claim}")])

    def _renamed(self, claim: str, others: Sequence[str]) -> str | None:
        pairs = [
            (name, other)
            for name in names(claim)
            for other in others
            if name in self.passage and name.count(" ") == other.count(" ") and name.isupper() == other.isupper()
        ]
        return claim.replace(*self.rng.choice(pairs)) if pairs and not NEGATION.search(claim) else None

    def _overstated(self, claim: str) -> str | None:
        for weak, strong in self.rng.sample(sorted(_STRONGER.items()), len(_STRONGER)):
            found = re.search(rf"(?<= )(?:{weak})(?= )", claim)
            if found and found[0] in self.passage and not NEGATION.search(claim):
                return claim[: found.start()] + self.rng.choice(strong.split("|")) + claim[found.end() :]
        return None

    def _unconditional(self, claim: str) -> str | None:
        if (condition := _CONDITION.search(claim, 30)) and condition[0] in self.passage:
            ending = self.rng.choice((" in every case", " under any circumstances", ", with no conditions", ""))
            return claim[: condition.start()] + ending + claim[condition.end() :]
        return _HEDGE.sub("", claim, count=1) if _HEDGE.search(self.passage) else None

    def _with_detail(self, claim: str) -> str | None:
        tails = [tail[0] for text in self.elsewhere if (tail := _TAIL.search(text))]
        unsaid = [tail for tail in tails if coverage(tail, f"{self.passage} {claim}") < 0.4]
        return f"{claim[:-1]}{self.rng.choice(unsaid)}." if unsaid and claim.endswith(".") else None


def with_figure_changed(text: str, among: set[str], rng: random.Random) -> str | None:
    for match in _exact_figures(text, among):
        figure = match[0].replace(",", "")
        if _YEAR.fullmatch(match[0]):
            other = str(int(figure) + rng.choice((-9, -4, -2, -1, 1, 3, 6)))
        elif rng.random() < 0.5 and figure[0] in "12345678":  # a slip of one digit looks most like the truth
            other = f"{int(figure[0]) + 1}{match[0][1:]}"
        else:
            other = f"{float(figure) * rng.choice((0.4, 0.6, 1.6, 2)):.{len(figure.partition('.')[2])}f}"
        if other not in among:
            return text[: match.start()] + other + text[match.end() :]
    return None


def _exact_figures(text: str, among: set[str]) -> Iterator[re.Match[str]]:
    for match in FIGURE.finditer(text):
        figure = match[0].replace(",", "")
        if figure in among and float(figure) and not _BOUND.search(text[: match.start()]):
            yield match


def _kind(figure: re.Match[str]) -> tuple[bool, bool, int]:
    is_share = bool(re.match(r" ?(?:%|per ?cent)", figure.string[figure.end() :]))
    return bool(_YEAR.fullmatch(figure[0])), is_share, 0 if is_share else len(figure[0]) // 2
