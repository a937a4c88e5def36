"""Each sentence of a manuscript, as a claim that stands alone or with the reason that it is none."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from claimcourt.corpora.splitting import sentence_spans
from claimcourt.pipeline.drafts.citations import Citation, citations
from claimcourt.pipeline.drafts.manuscripts import HEADING, PROSE, Manuscript
from claimcourt.pipeline.drafts.referents import Referents

QUESTION, OPINION, REMARK, FRAGMENT = "question", "opinion", "remark", "fragment"

_VIEW = re.compile(
    r"(?:(?:I|We) (?:\w+ly )?(?:think|believe|feel|hope|suspect|love|like|recommend|prefer)(?: that)?"
    r"|In (?:my|our) (?:opinion|view),?|Personally,?|Frankly,?|Arguably,?|Hopefully,?) "
)
_TASTE = re.compile(
    r"\b(?:is|are|was|were|looks?|seems?|feels?) (?:(?:an?|the|so|very|truly|simply|quite|most|\w+ly) ){0,3}"
    r"(?:wonderful|beautiful|lovely|amazing|fantastic|terrible|awful|boring|delightful|charming|ugly|superb|exciting"
    r"|disappointing|impressive|overrated|underrated|brilliant|loveliest|nicest|shame|disgrace|joy|delight)\b"
    r"|^(?:We|You|Everyone|I) (?:all )?(?:should|ought|must)\b"
)
_REMARK = re.compile(
    r"(?:Thank you|Thanks(?! to)|Hello|Hi|Dear|Sure|Certainly|Of course|Great question|Please (?!note)|Let me|Let's"
    r"|Feel free|Sorry|Hope (?:this|that)|I(?:'m| am) (?:sorry|not sure|unable|afraid)"
    r"|I (?:don't|do not|can't|cannot|couldn't|could not)|Here (?:is|are)|Here's)\b(?![^.:]*\d)(?:[^,:]*$|.{0,25}$)"
)
_FRAME = re.compile(
    r"(?:(?:According to|Based on) (?:[^,()]{1,80}\(\d{4}\w?\)"
    r"|the (?:\w+ )?(?:context|documents?|passages?|text)\b[^,]{0,15}),"
    r"|[^,()]{1,80}\(\d{4}\w?\) (?:found|finds|show(?:s|ed)|report(?:s|ed)|sa(?:ys|id)|note[sd]|state[sd]|wr[io]tes?)"
    r"(?: that)?|(?:shows?|reports?|found|finds|says) that|(?:Please note|Note) that|(?:Sure|Certainly|Of course)[,!]) "
)
_ANNOUNCEMENT = re.compile(r"\b[Hh]ere(?: is| are|['’]s)\b")  # of what follows, such as "a summary in 70 words"
_LIST_MARK = re.compile(r"^(?:[-*+•]|\d{1,3}[.)])\s+")
_FEWEST_WORDS = 2


@dataclass(frozen=True)
class Statement:
    """It has a `claim`, or says what it is instead, as `kind`. One that is `denied` asserts the claim's opposite."""

    start: int
    end: int
    claim: str | None
    kind: str | None = None
    citations: tuple[Citation, ...] = ()
    denied: bool = False


def statements(manuscript: Manuscript, referents: Referents | None = None) -> Iterator[Statement]:
    referents = referents or Referents()
    referents.hear_heading(manuscript.title)
    cited, bare = citations(manuscript)
    places = [one.start for one in cited]
    for start, end, kind in manuscript.blocks:
        if kind != PROSE:
            if kind == HEADING:
                referents.hear_heading(bare[start:end].strip("#=-\n "))
            yield Statement(start, end, None, kind)
            continue
        spans = sentence_spans(bare, start, end) or [(start, end)]
        limits = [*(first for first, _ in spans[1:]), end]
        for (first, last), limit in zip(spans, limits, strict=True):
            own = tuple(
                cited[bisect_left(places, first if first > spans[0][0] else start) : bisect_left(places, limit)]
            )
            # A citation after the stop belongs to the sentence, and so does the bracket that opens a link.
            shown = first - (manuscript.text[first - 1 : first] == "["), last
            shown = (
                (shown[0], first + len(manuscript.text[first:limit].rstrip()))
                if own and own[-1].start >= last
                else shown
            )
            yield replace(_statement(bare[first:last], referents), start=shown[0], end=shown[1], citations=own)


def _statement(sentence: str, referents: Referents) -> Statement:
    text = re.sub(r" (?=[.,;:!?]|['’]s\b)|\( ?\) ?", "", " ".join(_LIST_MARK.sub("", sentence).split())).strip()
    text = re.sub(r" (?=[.,;:!?])", "", text)
    has_figure = any(map(str.isdigit, text))
    if text.rstrip("\"”')").endswith(("?", "？")):
        kind = QUESTION
    elif (_VIEW.match(text) or _TASTE.search(text)) and not has_figure:
        kind = OPINION
    elif _REMARK.match(text) or (text.endswith(":") and (not has_figure or _ANNOUNCEMENT.search(text))):
        kind = REMARK
    elif len(re.findall(r"\w+", text)) < _FEWEST_WORDS and text.isascii():
        kind = FRAGMENT
    else:
        text = text[frame.end() :] if (frame := _FRAME.match(text) or _VIEW.match(text)) else text
        return Statement(0, 0, referents.resolved(text))
    if kind == OPINION:
        referents.resolved(_VIEW.sub("", text))  # the next sentence may point back to its subject
    return Statement(0, 0, None, kind)
