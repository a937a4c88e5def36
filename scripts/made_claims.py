"""Claims about a made-up filing: true ones, near misses, and some that it can't settle."""

from __future__ import annotations

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from made_filings import Filing, Line, amount

from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED, SUPPORTED

WORDS = tomllib.loads((Path(__file__).parent / "figure_set" / "wordings.toml").read_text("utf-8"))
_KINDS = [*WORDS["kinds"], *["value"] * 7, *["growth"] * 2, "share", "difference", "signed growth"]
_FALSE = (*["figure"] * 3, "row", "row", "year", "way")
_UNSETTLED = ("absent", "narrowed", *["vague"] * 2, "added", "firm", "undated")
_OF_ONE_YEAR = ("value", "share", "sum", "ratio", "margin", "both", "part")
_SHARES = ("share", "margin", "part")

Slots = dict[str, object]


def claims(filing: Filing, absent: list[Line], rng: random.Random, count: int) -> Iterator[tuple[str, str]]:
    """`absent` are lines of another filing."""
    named = {name for line in filing.lines for name in line.names}
    named |= {line.label for table in filing.tables.values() for line in table}
    strange = [line for line in absent if named.isdisjoint([line.label, *line.names])]
    while count:
        fault = rng.choice([*[None] * 8, *_FALSE, *_UNSETTLED])
        if claim := _claim(filing, rng.choice(_KINDS), fault, strange, rng):
            count -= 1
            yield claim, SUPPORTED if fault is None else REFUTED if fault in _FALSE else NOT_ENOUGH_INFO


def _claim(filing: Filing, kind: str, fault: str | None, strange: list[Line], rng: random.Random) -> str | None:
    """None where the lines that were drawn allow no such claim."""
    a = rng.choice(filing.lines)
    others = [one for one in (a.table if rng.random() < 0.8 else filing.lines) if one.names and one.values != a.values]
    if not others:
        return None
    b, year = rng.choice(others), rng.randrange(max(len(a.values) - 1, 1)) * (kind != "latest")
    b = {"margin": a.table[0], "part": a.table[-1]}.get(kind, b)
    if not _go_together(kind, a, b) or len(b.values) < year + 2:
        return None
    truth = said = _result(kind, a, b, year)
    if fault == "figure":
        said = [truth[0] * rng.choice((0.7, 0.85, 0.93, 0.96, 1.04, 1.08, 1.2, 1.5)), *truth[1:]]
    elif fault == "row" and len((other := rng.choice(others)).values) >= year + 2 and other is not b:
        said = _result(kind, other, b, year)
    elif fault == "year" and kind in _OF_ONE_YEAR:
        said = _result(kind, a, b, year, shift=1)
    elif fault == "way" and any(map(_has_direction, WORDS["kinds"][kind])):
        said = [*truth[:-1], -truth[-1]]
    if not _would_be_said(kind, truth[0], said[0]):
        return None
    wording = rng.choice(WORDS["kinds"][kind])
    differs = abs(abs(said[0]) - abs(truth[0])) > 0.03 * abs(truth[0]) and kind not in ("direction", "comparison")
    is_turned = said[-1] * truth[-1] < 0 and (_has_direction(wording) or kind == "signed growth")
    if fault in _FALSE and not (differs or is_turned):
        return None
    slots: Slots = {"a": rng.choice(a.names), "b": rng.choice(b.names or [""])}
    slots |= {"new": filing.years[year], "old": filing.years[year + 1]}
    slots["firm"] = rng.choice((*["the company"] * 2, "the Company", filing.company, f"{filing.company} Corporation"))
    if fault == "absent" and strange and "{a}" in wording.lower():
        slots["a"] = rng.choice(rng.choice(strange).names)
    elif fault == "narrowed" and "{a}" in wording.lower():
        slots["a"] = rng.choice(WORDS["narrowed"]).format(str(slots["a"]).removeprefix("the "))
    elif fault == "vague" and "{a}" in wording.lower() and (last := a.label.lower().split()[-1]) in WORDS["vague"]:
        slots["a"] = last
    elif fault == "added":
        wording += rng.choice(WORDS["added"])
    elif fault == "firm" and "{firm}" in wording.lower():
        slots["firm"] = "Zelmark Holdings"
    elif fault == "undated" and kind != "latest":
        slots |= {"new": filing.years[-1] - 3, "old": filing.years[-1] - 4}
    elif fault in _UNSETTLED:
        return None
    return _worded(wording, slots | _figures(kind, said, filing, rng), said[-1] > 0, a, rng)


def _go_together(kind: str, a: Line, b: Line) -> bool:
    if kind == "margin":
        return a.label in WORDS["margins"] and b.label == "Net revenue"
    return kind != "part" or (not a.is_total and len(a.table) <= 6 and (b.label.startswith("Total") or not b.label))


def _would_be_said(kind: str, truth: float, said: float) -> bool:
    if min(abs(truth), abs(said)) < 0.3 * (kind != "ratio") + 0.05:
        return False
    return 0 < truth < 100 if kind in ("share", "part") else truth > 0 or kind != "gap"


def _has_direction(wording: str) -> bool:
    return any(f"{{{word}}}" in wording for word in WORDS["up"])


def _result(kind: str, a: Line, b: Line, year: int, shift: int = 0) -> list[float]:
    """The figures that the claim gives, and last something with the sign of its direction."""
    (new, old), (other, before) = (
        [abs(line.values[min(n, len(line.values) - 1)]) or 1 for n in (year + shift, year + 1)] for line in (a, b)
    )
    growth, share = 100 * (new - old) / old, 100 * new / other
    change, summed = share - 100 * old / before, 100 * (new + other - old - before) / (old + before)
    results: dict[str, list[float]] = {
        "value": [new],
        "latest": [new],
        "level": [new, old, new - old],
        "both": [new, other],
        "ratio": [new / other],
        "growth": [abs(growth), growth],
        "signed growth": [growth],
        "difference": [abs(new - old), new - old],
        "direction": [1, new - old],
        "sum": [new + other],
        "gap": [new - other],
        "comparison": [1, new - other],
        "years": [new + old],
        "mean": [(new + old) / 2],
        "share change": [abs(change), change],
        "sum growth": [abs(summed), summed],
    }
    return [share] if kind in _SHARES else results[kind]


def _figures(kind: str, said: list[float], filing: Filing, rng: random.Random) -> Slots:
    hedge = rng.choice(("", "", "", "", "approximately ", "about ", "roughly "))
    places = rng.choice((1, 1, 2, 2, 0)) or int(abs(said[0]) < 20)
    style = rng.choice((3, 3, 4, "as in the table", "in full"))

    def money(figure: float) -> str:
        dollars = figure * 10**filing.scale
        if isinstance(style, int):
            return amount(dollars, style)
        word = "thousand" if filing.scale == 3 else "million"
        return f"${dollars:,.0f}" if style == "in full" else f"${figure:,.0f} {word}"

    first = f"{said[0]:.{places}f}%" if "growth" in kind or kind in _SHARES else money(said[0])
    points = f"{said[0]:.{places}f}{rng.choice((' percentage points', '%'))}"
    return {"x": hedge + first, "y": money(said[:2][-1]), "n": f"{hedge}{said[0]:.2f}", "p": hedge + points}


def _worded(wording: str, slots: Slots, rises: bool, a: Line, rng: random.Random) -> str:
    options = WORDS["fillers"] | WORDS["up" if rises else "down"] | {"margin": WORDS["margins"].get(a.label, [""])}
    slots |= {name: rng.choice(own).format(**slots) for name, own in options.items()}
    slots |= {name.capitalize(): str(text)[:1].upper() + str(text)[1:] for name, text in slots.items()}
    return re.sub(r"( the|The|'s) the ", r"\1 ", f"{wording.format(**slots)}.")
