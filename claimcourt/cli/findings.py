"""A draft's findings on the terminal, each at a place that an editor can jump to."""

from __future__ import annotations

from rich.text import Text

from claimcourt.cli.display import indented, label, plain, pointed, show
from claimcourt.exports.remarks import grounds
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
    claim = pointed(one.why.in_claim(one.claim or ""))
    show(indented(Text.assemble(plain(place), " ", label(one.verdict), " ", claim), indent))
    if one.verdict != "SUPPORTED" or one.citation not in (None, "confirmed"):
        audit = [plain(f"claimcourt audit {one.verdict_id}", "dim")] if one.verdict_id else []
        show(*(indented(line, indent + 4) for line in (*map(plain, grounds(one)), *audit)))
