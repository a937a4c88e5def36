"""Filings that a program makes up, with true and false claims about them, for training the chooser of programs.

Each has what misleads in a real one: a figure that several tables repeat, a balance beside its change, segments with
the same rows, a scale that is stated only once, and figures in running text. All are model-written.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape

# A row is its label, then other words for it, by "/". One that ends in ":" opens a group, and "=" marks a total.
_STATEMENTS = {
    "Consolidated Statements of Operations": """Net revenue/revenue/net revenues/sales; Cost of revenue/cost of sales;
        =Gross profit; Operating expenses:; Research and development/R&D expense/research and development expenses;
        Selling, general and administrative/selling, general and administrative expenses; Restructuring charges;
        Amortization of intangible assets/amortization expense; =Total operating expenses/operating expenses;
        =Income from operations/operating income/operating profit; Interest expense; Interest income;
        Other income, net/other income; =Income before income taxes/pre-tax income;
        Provision for income taxes/income tax expense/the tax provision; =Net income/net earnings/net profit""",
    "Consolidated Balance Sheets": """Current assets:; Cash and cash equivalents/cash/the cash balance;
        Accounts receivable, net/accounts receivable/receivables; Inventories/inventory/the inventory balance;
        Prepaid expenses and other current assets/prepaid expenses; =Total current assets/current assets;
        Property and equipment, net/net property and equipment; Goodwill; Intangible assets, net/intangible assets;
        Operating lease right-of-use assets/right-of-use assets; =Total assets; Current liabilities:; Accounts payable;
        Accrued liabilities; Deferred revenue; =Total current liabilities/current liabilities;
        Long-term debt, net of current portion/long-term debt; =Total liabilities; Retained earnings;
        =Total stockholders' equity/stockholders' equity/total equity""",
    "Consolidated Statements of Cash Flows": """Cash flows from operating activities:; Net income;
        Depreciation and amortization; Stock-based compensation/stock-based compensation expense;
        Changes in operating assets and liabilities:; ~Accounts receivable; ~Inventories; ~Accounts payable;
        ~Accrued liabilities; ~Deferred revenue;
        =Net cash provided by operating activities/operating cash flow/cash from operations;
        Cash flows from investing activities:; -Purchases of property and equipment;
        -Acquisitions, net of cash acquired; =-Net cash used in investing activities/cash used in investing activities;
        Cash flows from financing activities:; -Dividends paid; -Repurchases of common stock/stock repurchases""",
    "Selected Financial Data": "Net revenue; Gross profit; Net income; Total assets",
    "Inventories consisted of the following:": "Raw materials; Work in process; Finished goods; =Total inventories",
    "Our debt was as follows:": """Term loan/the term loan; Senior notes; Revolving credit facility; Finance leases;
        =Total debt""",
    "The components of deferred tax assets were:": """Deferred tax assets:; Net operating loss carryforwards;
        Tax credits; ~Inventories; ~Stock-based compensation; ~Accrued liabilities; =Gross deferred tax assets;
        -Valuation allowance/the valuation allowance""",
    "The following table shows fees billed by our auditor:": "Audit fees; Tax fees; All other fees; =Total fees",
}
_SEGMENTS = "Marine;Aerospace;Consumer Products;Digital;Industrial Services;Retail;Wholesale;Medical Devices;Energy"
_REGIONS = "United States;Europe;Asia Pacific;Canada;Latin America;Japan"
_SEGMENT_ROWS = ("Revenue", "Cost of revenue", "Selling expenses", "Operating income")
_IN_PROSE = """advertising costs; rent expense; matching contributions to the savings plan; warranty claims;
    order backlog; royalty income; legal fees; capitalized software costs; charitable donations;
    shipping and handling costs"""
_SENTENCES = (
    "{0} were {a} and {b} for the years ended December 31, {new} and {old}, respectively.",
    "{0} totaled {a} in {new}, compared to {b} in {old}.",
    "We recorded {0} of {b} during {old} and {a} during {new}.",
    "For the year ended December 31, {new}, {0} came to {a}, as compared with {b} for {old}, mainly on higher volume.",
)
_COMPANIES = "Arlow;Brevane;Cassimer;Dovrin;Elmsworth;Farlane;Gorvath;Hollin;Istrell;Jorrow"


@dataclass
class Line:
    """`names` are what a claim may call it. One with none can't be asked about."""

    label: str
    values: list[int]
    names: list[str]
    is_total: bool = False
    table: list[Line] = field(default_factory=list, repr=False)


@dataclass
class Filing:
    company: str
    years: list[int]  # the latest first
    scale: int
    tables: dict[str, list[Line]]
    in_prose: list[Line]
    sentences: list[str]

    @property
    def lines(self) -> list[Line]:
        return [line for table in (*self.tables.values(), self.in_prose) for line in table if line.names]


def filing(rng: random.Random, tables: int) -> Filing:
    latest = rng.randint(2019, 2025)
    years, size = [latest - n for n in range(rng.choice((2, 2, 3)))], 10 ** rng.uniform(3.3, 5.5)
    known: dict[str, Line] = {}

    def figures(share: float = 1.0) -> list[int]:
        first = size * share * rng.uniform(0.05, 1)
        return [round(first * rng.uniform(0.7, 1.3)) for _ in years]

    made = {title: list(_lines(rows, known, figures)) for title, rows in _STATEMENTS.items()}
    made |= _breakdowns(rng, figures)
    kept = rng.sample(sorted(made), min(tables, len(made)))
    prose = [Line(name.strip(), figures(0.1), [name.strip()]) for name in rng.sample(_IN_PROSE.split(";"), 3)]
    for table in (*made.values(), prose):
        for line in table:
            line.table = table
    found = Filing(
        rng.choice(_COMPANIES.split(";")), years, rng.choice((3, 3, 6)), {t: made[t] for t in kept}, prose, []
    )
    for line in prose:
        line.values = [round(value, -2) or 100 for value in line.values]
        a, b = (amount(value * 10**found.scale, 9) for value in line.values[:2])
        sentence = rng.choice(_SENTENCES).format(line.label, a=a, b=b, new=years[0], old=years[1])
        found.sentences.append(sentence[0].upper() + sentence[1:])
        line.values = line.values[:2]
    return found


def _lines(rows: str, known: dict[str, Line], figures: Callable[..., list[int]]) -> Iterator[Line]:
    since: list[Line] = []
    for row in (one.strip() for one in rows.split(";")):
        label, *others = row.lstrip("=~-").split("/")
        if label.endswith(":"):
            yield Line(label, [], [])
            since = []
        elif row[0] == "~":
            yield Line(label, [value * (-1) ** value for value in figures(0.1)], [])
        elif label in known:
            yield Line(label, known[label].values, known[label].names, known[label].is_total)
        else:
            is_sum = label.startswith(("Total", "Gross deferred")) and since
            values = (
                [sum(column) for column in zip(*(one.values for one in since), strict=True)] if is_sum else figures()
            )
            values = [-abs(value) for value in values] if "-" in row[:2] else values
            known[label] = Line(label, values, [label[0].lower() + label[1:], *others], row[0] == "=")
            since = [known[label]] if is_sum else [*since, known[label]]
            yield known[label]


def _breakdowns(rng: random.Random, figures: Callable[..., list[int]]) -> dict[str, list[Line]]:
    segments = []
    for name in rng.sample(_SEGMENTS.split(";"), 3):
        segments.append(Line(name, [], []))
        for row in _SEGMENT_ROWS:
            names = [
                f"{name} {row.lower()}",
                f"{row.lower()} in the {name} segment",
                f"the {name} segment's {row.lower()}",
            ]
            segments.append(Line(row, figures(0.4), names))
    regions = [
        Line(one, figures(0.4), [f"revenue from {one}", f"{one} revenue"]) for one in rng.sample(_REGIONS.split(";"), 4)
    ]
    total = Line(
        rng.choice(("Total", "")),
        [sum(column) for column in zip(*(one.values for one in regions), strict=True)],
        [],
        True,
    )
    return {"Segment results": segments, "Revenue by geographic area was as follows:": [*regions, total]}


def amount(dollars: float, digits: int) -> str:
    """As a person would write it, to that many significant digits at most."""
    power, word = next((one for one in ((9, " billion"), (6, " million")) if abs(dollars) >= 10 ** one[0]), (0, ""))
    number = float(f"{abs(dollars) / 10**power:.{digits}g}")
    return f"${f'{number:,.6f}'.rstrip('0').rstrip('.')}{word}"


def as_html(title: str, header: Sequence[Sequence[str]], rows: Sequence[Sequence[str]]) -> str:
    """In a filing's markup: each figure has a cell for its sign, one for its bracket, and a spacer."""
    lines = []
    for label, *cells in header:
        span = 4 * (max(map(len, rows)) - 1) // len(cells) - 1
        lines.append(
            f"<td>{escape(label)}</td>" + "".join(f'<td></td><td colspan="{span}">{escape(one)}</td>' for one in cells)
        )
    for label, *cells in rows:
        line = f"<td>{escape(label)}</td>"
        for cell in cells:
            figure, closer = cell.lstrip("$").rstrip(")%"), cell[len(cell.rstrip(")%")) :]
            opened = (
                f"<td>$</td><td>{escape(figure)}</td>" if cell[:1] == "$" else f'<td colspan="2">{escape(figure)}</td>'
            )
            line += f"<td></td>{opened}<td>{closer}</td>"
        lines.append(line)
    return f"<p>{escape(title)}</p><table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def written(made: Filing, rng: random.Random) -> tuple[str, str]:
    """A suffix, and the text of such a file."""
    style, note = rng.choice(("html", "md", "txt")), f"(in {'thousands' if made.scale == 3 else 'millions'})"
    opening = f"{made.company} Corporation designs and sells equipment. All amounts in tables are {note[1:-1]}."
    blocks = [opening, *made.sentences]
    blocks = [f"<p>{one}</p>" for one in blocks] if style == "html" else blocks
    for title, table in made.tables.items():
        over = "December 31," if "Balance" in title or title[-1] == ":" else "Year Ended December 31,"
        header = [["", over], [note * (rng.random() < 0.6), *map(str, made.years)]]
        rows = [
            [line.label, *("$" * (n < 2 or line.is_total) + (f"({-v:,})" if v < 0 else f"{v:,}") for v in line.values)]
            for n, line in enumerate(table)
        ]
        if style == "html":
            blocks.append(as_html(title, header, rows))
        elif style == "md":
            bars = [header[1], ["---"] * len(header[1]), *rows]
            blocks.append(f"{title}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in bars))
        else:
            bars = [[cell.replace("$", "$ | ") for cell in row if cell] for row in (*header, *rows)]
            blocks.append(f"{title}\n\n" * (rng.random() < 0.6) + "\n".join(f"| {' | '.join(row)} |" for row in bars))
    return style, "\n\n".join(blocks)
