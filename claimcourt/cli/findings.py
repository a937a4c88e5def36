"""A draft's findings on the terminal, each at a place that an editor can jump to."""

from __future__ import annotations

from rich.text import Text

from claimcourt.cli.display import indented, label, plain, show
from claimcourt.exports.remarks import on_citation
from claimcourt.pipeline.drafts.answers import AnswerCheck
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, DraftCheck, Finding

_LONGEST_UNCHECKED = 70


def show_findings(check: DraftCheck) -> None:
    for one in check.findings:
        _show(f"{check.source}:{f'page {one.page}' if one.page else one.line}:", one)


def show_answer_check(source: str, check: AnswerCheck) -> None:
    nothing = "Nothing in it could be checked." if all(one.verdict == NOT_CHECKED for one in check.findings) else ""
    said = plain(check.error or nothing or check.question)
    show(Text.assemble(plain(f"{source}:{check.id}:"), " ", label(check.verdict), " ", said))
    for one in check.unsupported:
        _show(f"{one.start}-{one.end}:", one, 4)


def _show(place: str, one: Finding, indent: int = 0) -> None:
    if one.verdict == NOT_CHECKED:
        opening = one.text[:_LONGEST_UNCHECKED] + "…" * bool(one.text[_LONGEST_UNCHECKED:])
        show(plain(f"{place} not checked ({one.reason}) {opening}", "dim"))
        return
    show(indented(Text.assemble(plain(place), " ", label(one.verdict), " ", plain(one.claim)), indent))
    if one.verdict != "SUPPORTED" or one.citation not in (None, "confirmed"):
        audit = f"[{one.verdict_id}]" if one.verdict_id else ""
        show(indented(plain(f"{on_citation(one)} {one.reason} {audit}"), indent + 4))
