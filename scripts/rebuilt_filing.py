"""One long filing in a filing's markup, rebuilt from FinDVer's contexts, with plain look-ups that a program words."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from made_filings import amount, as_html
from public_sets import SEED, Row

PAGES, PAGE = 100, 3000  # characters

_TABLE = re.compile(r"((?:^\|.*\|\n?)+)", re.M)
_FIGURE = re.compile(r"\$?\(?\d[\d,]*(?:\.\d+)?\)?%?|\$?[-—–]%?")
_WORDINGS = ("{0} was {1} in {2}.", "In {2}, {0} came to {1}.", "The company reported {0} of {1} for {2}.")


class Fact(NamedTuple):
    label: str
    years: Sequence[str]
    dollars: Sequence[float]


def rebuilt(rows: Sequence[Row], count: int) -> tuple[str, list[Row]]:
    """The page, and that many look-ups. Every other one is false: by a fifth, or by having the other year's figure."""
    blocks: list[str] = []
    facts: list[Fact] = []
    labels, length = Counter[str](), 0
    for context in dict.fromkeys(row["context"] for row in rows):
        if (length := length + len(context)) > PAGES * PAGE:
            break
        for place, part in enumerate(_TABLE.split(context.replace("\u200b", ""))):
            if place % 2 == 0:
                blocks += [f"<p>{escape(line)}</p>" for line in part.splitlines() if line.strip()]
                continue
            header, body = _rows(part)
            labels.update(row[0].lower() for row in body)
            blocks.append(as_html("", header, body) if _is_regular(header, body) else _plain(part))
            facts += _facts(header, body, " ".join(blocks[-3:-1])) if _is_regular(header, body) else []
    # The contexts are of many companies, so only a label that occurs once has one right figure.
    rng, unique = random.Random(SEED), [one for one in facts if labels[one.label.lower()] == 1]
    twice = [one for one in rng.sample(unique, min(count // 2, len(unique))) for _ in range(2)]
    return "\n".join(blocks), [_look_up(one, n, rng) for n, one in enumerate(twice)]


def _rows(table: str) -> tuple[list[list[str]], list[list[str]]]:
    joined = re.sub(r"(?<=\$)[ |]+|(?<=\() +|[ |]+(?=[)%]+ \|)", "", table)
    rows = [cells for line in joined.splitlines() if (cells := [one.strip() for one in line.split("|") if one.strip()])]
    dated = [n for n, row in enumerate(rows[:4]) if re.search(r"20\d\d$", row[-1]) and row[1:]]
    last = dated[-1] + 1 if dated else 0
    last += bool(rows[last:]) and rows[last][0].startswith("(") and not rows[last][1:]
    return [["", *row] if len(row) < 3 else row for row in rows[:last]], rows[last:]


def _is_regular(header: list[list[str]], body: list[list[str]]) -> bool:
    """Two columns of figures, under two years."""
    figured = [row for row in body if row[1:]]
    is_even = all(len(row) == 3 and all(map(_FIGURE.fullmatch, row[1:])) for row in figured)
    return bool(header and figured) and is_even and all(len(row) <= 3 for row in header)


def _plain(table: str) -> str:
    cells = ("".join(f"<td>{escape(one.strip())}</td>" for one in line.split("|")[1:-1]) for line in table.splitlines())
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _facts(header: list[list[str]], body: list[list[str]], lead_in: str) -> Iterator[Fact]:
    heading = " ".join(cell for row in header for cell in row)
    years, scale = (
        re.findall(r"20\d\d", heading)[-2:],
        re.search(r"in (thousand|million)s", f"{heading} {lead_in[-200:]}", re.I),
    )
    if not scale or len(set(years)) < 2 or "$" not in str(body):
        return
    for label, *cells in body:
        is_money = cells and not re.search(r"share|number|%|\d|\(", label, re.I) and len(label.split()) < 9
        if is_money and all(re.fullmatch(r"\$?[\d,.]{3,}", cell) for cell in cells):
            factor = 1e3 if scale[1].lower() == "thousand" else 1e6
            yield Fact(label, years, [float(re.sub(r"[$,]", "", cell)) * factor for cell in cells])


def _look_up(fact: Fact, number: int, rng: random.Random) -> Row:
    place = rng.randrange(2)
    own, other = fact.dollars[place], fact.dollars[1 - place]
    said = own if number % 2 == 0 else other if number % 4 == 1 and abs(other - own) > own / 20 else own * 1.2
    text = rng.choice(_WORDINGS).format(fact.label[0].lower() + fact.label[1:], amount(said, 3), fact.years[place])
    return {"claim": text[0].upper() + text[1:], "label": "REFUTED" if number % 2 else "SUPPORTED"}
