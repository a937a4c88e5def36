"""Program-made near misses of a supported claim. They teach a reader that one changed detail changes the answer."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence

from claimcourt.retrievers.vocabulary import (
    FIGURE,
    NEGATION,
    figures,
    names,
    with_direction_reversed,
)

Target = tuple[float, float, float]  # supports, refutes, neither

_REFUTES: Target = (0.0, 1.0, 0.0)
# Evidence about someone else never supports a claim, but whether it refutes it depends on the case.
_OTHER_ENTITY: Target = (0.0, 0.5, 0.5)
_OTHER_POPULATION: Target = (0.0, 0.25, 0.75)
_POPULATIONS = ("children", "adults", "women", "men", "mice", "rats", "infants", "smokers", "athletes")
_BOUND = re.compile(r"\b(?:than|over|under|least|most|before|after|by|since|within|up to|about|around)\b")


def near_misses(
    claim: str, passage: str, other_names: Sequence[str], rng: random.Random
) -> Iterator[tuple[str, Target]]:
    """Claims that `passage`, which supports `claim`, does not support."""
    if not _BOUND.search(claim) and (changed := with_figure_changed(claim, figures(passage), rng)):
        yield changed, _REFUTES
    if NEGATION.search(claim):
        return
    if reversed_claim := with_direction_reversed(claim):
        yield reversed_claim, _REFUTES
    shared = [name for name in names(claim) if name in passage]
    if shared and (stranger := rng.choice(other_names)).lower() not in passage.lower():
        yield claim.replace(rng.choice(shared), stranger), _OTHER_ENTITY
    if group := re.search(rf"\b(?:{'|'.join(_POPULATIONS)}|patients|humans)\b", claim):
        absent = [other for other in _POPULATIONS if other not in passage and other != group[0]]
        if absent:
            yield claim[: group.start()] + rng.choice(absent) + claim[group.end() :], _OTHER_POPULATION


def with_figure_changed(text: str, among: set[str], rng: random.Random) -> str | None:
    for match in FIGURE.finditer(text):
        figure = match[0].replace(",", "")
        if figure not in among or not float(figure):
            continue
        if re.fullmatch(r"1[5-9]\d\d|20\d\d", match[0]):
            other = str(int(figure) + rng.choice((-9, -4, -2, -1, 1, 3, 6)))
        else:
            other = f"{float(figure) * rng.choice((0.4, 0.6, 1.6, 2)):.{len(figure.partition('.')[2])}f}"
        if other not in among:
            return text[: match.start()] + other + text[match.end() :]
    return None
