"""Tables and answers on the terminal. Users' text always goes through `plain`, so it is never read as markup."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from claimcourt.cli.options import printable
from claimcourt.corpora.web import is_url
from claimcourt.pipeline.inputs.parsed import CHECKED_AGAINST
from claimcourt.pipeline.results.flags import FLAGS
from claimcourt.provenance.percentages import percent

if TYPE_CHECKING:
    from claimcourt.pipeline.results.decisions import Decision
    from claimcourt.pipeline.results.verdicts import Evidence, Verdict

_COLOURS = {"SUPPORTED": "green", "REFUTED": "red", "NOT_ENOUGH_INFO": "yellow", "DISPUTED": "magenta", "ERROR": "red"}
_PIPE_WIDTH = 120
_WARNINGS = ("seat_failed", "citation_struck", "seat_suspected", "echo", "instructions", "crowded")
MEANINGS = {
    "accuracy": "Verdicts that equal the label",
    "macro_f1": "F1, averaged over the labels used",
    "lean": "Decidable claims that lean the right way",
    "coverage": "Claims called SUPPORTED or REFUTED",
    "precision": "Those calls that are right",
    "ece": "Gap between confidence and accuracy; lower is better",
    "document_f1": "Cited documents against labelled ones",
    "brier": "Squared error of the probabilities; lower is better",
}


def show(*parts: RenderableType) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    for part in parts:
        console.print(part)


def plain(text: object, style: str = "") -> Text:
    return Text(printable(" ".join(str(text).split())), style)


def pointed(pieces: tuple[str, str, str]) -> Text:
    """A text, with the middle one of its three pieces underlined."""
    before, words, after = (printable(re.sub(r"\s+", " ", one)) for one in pieces)
    return Text.assemble(before, (words, "bold underline"), after)


def label(verdict: str) -> Text:
    return plain(verdict, f"bold {_COLOURS.get(verdict, '')}")


def indented(text: Text, by: int) -> Padding:
    return Padding(text, (0, 0, 0, by), expand=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], wrap: Sequence[str] = ()) -> Table:
    """Only the columns named in `wrap` give way when the terminal is narrow."""
    columns = (Column(header, no_wrap=header not in wrap, overflow="fold") for header in headers)
    made = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return made


def show_verdicts(verdicts: Iterable[Verdict]) -> None:
    rows = (
        (
            v.id,
            Text.assemble(label(v.verdict), f" (human: {v.human_ruling.verdict})" if v.human_ruling else ""),
            "" if v.error else percent(v.confidence),
            Text.assemble(pointed(v.why.in_claim(v.claim)), "\n", plain(f"{v.reason} {_checked_against(v)}", "dim")),
            v.verdict_id or "",
        )
        for v in verdicts
    )
    show(table(("Id", "Verdict", "Sure", "Claim", "Verdict id"), rows, wrap=("Id", "Claim")))


def _checked_against(verdict: Verdict) -> str:
    against = verdict.columns.get(CHECKED_AGAINST)
    return f"(Checked against {against}.)" if against else ""


def show_answer(verdict: Verdict) -> None:
    if verdict.superseded_by:
        show(plain(f"Out of date: this claim's current verdict is {verdict.superseded_by}.", "bold yellow"))
    elif verdict.out_of_date:
        show(plain("Out of date: a source has changed or gone. `claimcourt recheck` hears it again.", "bold yellow"))
    is_weighed = len(set(verdict.probabilities.values())) > 1
    show(Text.assemble(label(verdict.verdict), _sureness(verdict.confidence) * is_weighed), plain(verdict.reason))
    for passage in verdict.why.beyond(verdict.reason):
        words, where = pointed(verdict.why.in_source(passage)), plain(f"({passage.where})", "dim")
        show(indented(Text.assemble("“", words, "” ", where), 2))
    quoted = {passage.doc_id for passage in verdict.why.passages}
    for address in sorted(filter(is_url, quoted)):
        show(plain(f"From {address}", "dim"))
    if human := verdict.human_ruling:
        when = ", on earlier evidence" * human.stale
        show(
            Text.assemble(
                plain(f"Human ruling by {human.reviewer}{when}:"), " ", label(human.verdict), " ", plain(human.reason)
            )
        )
    if len(verdict.premises) > 1:
        show("", *(indented(Text.assemble(label(p.verdict), "  ", plain(p.text)), 2) for p in verdict.premises))
    _show_grounds(verdict, [item for item in verdict.evidence if item.doc_id not in quoted])


def show_decisions(decisions: Sequence[Decision]) -> None:
    rows = (
        (d.id, d.question, _choice(d), "" if d.error else percent(d.confidence), d.verdict_id or "") for d in decisions
    )
    show(table(("Id", "Question", "Choice", "Sure", "Verdict id"), rows, wrap=("Id", "Question", "Choice")))


def show_decision(decision: Decision) -> None:
    show(Text.assemble(_choice(decision), _sureness(decision.confidence)), plain(decision.reasoning))
    _show_grounds(decision, decision.evidence)


def _sureness(confidence: float) -> str:
    return f" ({percent(confidence)} likely to be right)"


def _choice(decision: Decision) -> Text:
    if decision.error:
        return Text.assemble(label("ERROR"), " ", plain(decision.error))
    if decision.final_choice_index is None:
        return plain("No choice", "bold yellow")
    chosen = plain(f"{ascii_uppercase[decision.final_choice_index]}: {decision.final_choice_text}", "bold green")
    return Text.assemble(chosen, " [on no evidence]" if "no_evidence" in decision.flags else "")


def _show_grounds(result: Verdict | Decision, evidence: Sequence[Evidence]) -> None:
    from claimcourt.provenance.reasons import readable

    for item in evidence:
        where = item.doc_id if item.source in ("", item.doc_id) else f"{item.source}, {item.doc_id}"
        where += f", {item.trust} trust"
        side = "Against" if item.stance == "REFUTED" else "For"
        show("", Text.assemble(f"{side}: ", plain(item.title or item.doc_id, "bold"), " ", plain(f"({where})", "dim")))
        for quote in item.quotes:
            show(indented(Text.assemble(plain(f"“{readable(quote.text)}”"), " ", plain(quote.place or "", "dim")), 2))
    if result.dissent:
        show("", "Dissent:", *(indented(plain(f"{one.seat} ({one.answer}): {one.text}"), 2) for one in result.dissent))
    if warnings := [FLAGS[flag] for flag in result.flags if flag in _WARNINGS]:
        show("", plain(" ".join(warnings), "yellow"))
    show("", plain(f"Check it with: claimcourt audit {result.verdict_id}", "dim"))
