"""Hold what a language model cites and quotes to the exhibits that it was shown."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from claimcourt.pipeline.llm.replies import Citation, Opinion
from claimcourt.retrievers.vocabulary import NEGATION

STRUCK = "[struck]"
_EXHIBIT_ID = re.compile(r"\bE\d+\b")
_QUOTATION = re.compile(r"""(?<!\w)(?:["“][^"“”]+["”]|['‘](?:[^'‘’]|['’](?=\w))+['’](?!\w))""")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SHORTEST_QUOTATION = 4  # words; anything shorter in quotation marks is a term, and not a report of what was said
_MOST_PLACES = 50  # where a quotation's first words are tried
_PLAIN_MARKS = str.maketrans("‘’“”–—‐", "''\"\"---")


@dataclass(frozen=True)
class Strike:
    ground: str  # no_such_exhibit, not_in_source, uncited or no_new_evidence
    detail: str
    exhibit: str | None = None


def verified(opinion: Opinion, sources: Mapping[str, str], told: Iterable[str]) -> tuple[Opinion, list[Strike]]:
    """`sources` has the source text of each exhibit shown. Prose may also quote whatever else the seat was `told`."""
    strikes: list[Strike] = []
    standing: dict[str, Citation] = {}
    for citation in opinion.citations:
        named = _EXHIBIT_ID.findall(citation.exhibit)
        name = named[0] if len(named) == 1 else citation.exhibit
        if name not in sources:
            strikes.append(Strike("no_such_exhibit", name))
        elif not is_in(citation.quote, sources[name]):
            strikes.append(Strike("not_in_source", citation.quote, name))
        else:
            standing.setdefault(name, replace(citation, exhibit=name))
    quotable = [*sources.values(), *told]

    def quotation(match: re.Match[str]) -> str:
        words = match[0][1:-1]
        if len(words.split()) < _SHORTEST_QUOTATION or any(is_in(words, text) for text in quotable):
            return match[0]
        strikes.append(Strike("not_in_source", words))
        return STRUCK

    def exhibit(match: re.Match[str]) -> str:
        if match[0] in sources or any(is_in(match[0], text) for text in quotable):  # vitamin E1, additive E621
            return match[0]
        strikes.append(Strike("no_such_exhibit", match[0]))
        return STRUCK

    check, argument = (
        _EXHIBIT_ID.sub(exhibit, _QUOTATION.sub(quotation, prose)) for prose in (opinion.check, opinion.argument)
    )
    kept = replace(opinion, citations=list(standing.values()), check=check, argument=argument)
    return kept, list(dict.fromkeys(strikes))


def is_in(quotation: str, source: str) -> bool:
    """Spacing, letter case and the shape of quotation marks may differ. An ellipsis may skip words, but not a "not"."""
    text = _plain(source)
    pieces = [piece for cut in _ELLIPSIS.split(quotation) if (piece := _plain(cut).strip("\"'.,;: "))]
    if not pieces:
        return True
    for first in islice(re.finditer(re.escape(pieces[0]), text), _MOST_PLACES):
        end = first.end()
        for piece in pieces[1:]:
            start = text.find(piece, end)
            if start < 0 or NEGATION.search(text[end:start]):
                break
            end = start + len(piece)
        else:
            return True
    return False


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).casefold().split())
