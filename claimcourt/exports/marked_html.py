"""A draft as a web page, with each sentence coloured by its verdict and linked to the grounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from html import escape

from claimcourt.exports.remarks import remark
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, DraftCheck

_STYLE = """
body { font: 17px/1.6 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; color: #1b1b1b }
main, li { white-space: pre-wrap; overflow-wrap: anywhere } li { margin-bottom: 1rem; font-size: 15px }
a { color: inherit } mark { color: inherit } sup a { text-decoration: none; padding: 0 .15em }
.SUPPORTED { background: #d9f2dd } .REFUTED, .ERROR { background: #ffd6d2; text-decoration: underline wavy #b3261e }
.NOT_ENOUGH_INFO { background: #fff0bf; text-decoration: underline dotted }
.NOT_CHECKED { background: none; color: #666 }
.DISPUTED { background: #ecdcff; text-decoration: underline dashed } li:target { outline: 2px solid #888 }
"""


def marked_html(check: DraftCheck) -> str:
    counts = Counter(finding.verdict for finding in check.findings).most_common()
    legend = " ".join(f'<mark class="{name}">{count} {name.replace("_", " ").lower()}</mark>' for name, count in counts)
    checked = [finding for finding in check.findings if finding.verdict != NOT_CHECKED]
    notes = "".join(f'<li id="n{number}">{escape(remark(one))}</li>' for number, one in enumerate(checked, 1))
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f'<meta name="viewport" content="width=device-width">'
        f"<title>{escape(check.source)}</title><style>{_STYLE}</style>"
        f"<h1>{escape(check.source)}</h1><p>{legend}</p><main>{''.join(_pieces(check))}</main>"
        f"<h2>Findings</h2><ol>{notes}</ol></html>\n"
    )


def _pieces(check: DraftCheck) -> Iterator[str]:
    reached = number = 0
    for one in check.findings:
        yield escape(check.text[reached : one.start])
        hint = f"Not checked: {one.reason}" if one.verdict == NOT_CHECKED else f"{one.verdict}. {one.reason}"
        yield f'<mark class="{one.verdict}" title="{escape(hint)}">{escape(one.text)}</mark>'
        if one.verdict != NOT_CHECKED:
            number += 1
            yield f'<sup><a href="#n{number}">{number}</a></sup>'
        reached = one.end
    yield escape(check.text[reached:])
