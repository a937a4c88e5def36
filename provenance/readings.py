"""Check that what the readers were shown is the claim and the quoted words, and nothing else.

A reader's `text` is its source's title and then its quotations. Those of a table or of JSON are reworded on the way,
so they are held to less: see `_reworded`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, product
from typing import Any

from claimcourt.provenance.checks import Outcome, Status
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.record import entry_name
from claimcourt.provenance.redactions import ERASED

_WORD = re.compile(r"(?<![\w-])-?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*|[^\W\d_]+|[%<>$€£¥]")
_OF_JSON = re.compile(r'"\s*:|[\\\[\]{}]|\b(?:true|false|null)\b')
_LITERALS = {"true": "yes", "false": "no", "null": "unknown"}
_LABEL = re.compile(r"(?:^|(?<=[;.] ))[^;]*?: ")
_JOINING = {"and", "but", "while", "whereas", "however", "he", "she", "it", "they"}
_MOST_NAMED = 5
_MOST_TRIED = 64


@dataclass(frozen=True)
class _Part:
    """A title or a quotation. `source` is the whole text, if that is at hand."""

    text: str
    source: str | None
    reworded: bool = False
    optional: bool = False  # a heading that repeats the title


def checked_readings(entries: Sequence[Entry], texts: Mapping[str, str]) -> Outcome:
    named: dict[str, Any] = {entry["id"]: entry for entry in entries}
    premises = [entry["text"] for entry in entries if entry["kind"] == "premise"]
    if len(set(premises)) == 1 and not _is_the_claim(premises[0], named["header"]["claim"]):
        return "failed", "the premise that was heard is not the claim"
    passed, unchecked = 0, []
    for number, entry in enumerate(entries):
        if entry["kind"] not in ("reading", "extract", "joint") or ERASED in entry:
            continue
        quoting = [named[name] for name in entry["exhibits"]] if entry["kind"] == "joint" else [entry]
        status = _follows(entry["text"], [part for one in quoting for part in _parts(one, named, texts)])
        if status == "failed":
            return "failed", f"{entry_name(number, entry)} was of other words than it quotes"
        passed += status == "passed"
        unchecked += [entry["id"]] if status == "skipped" else []
    if unchecked:
        names = ", ".join(unchecked[:_MOST_NAMED]) + ", …" * (len(unchecked) > _MOST_NAMED)
        return "skipped", f"{passed} match their quotations, and the reworded rows in {names} can't be matched"
    return "passed", f"all {passed} texts that were read are their quotations, under their source's title"


def _is_the_claim(premise: str, claim: str) -> bool:
    """A claim that says one thing twice has one premise."""
    part, whole = _words(premise), _words(claim)
    return whole[: len(part)] == part and set(whole[len(part) :]) <= {*part, *_JOINING}


def _parts(entry: Any, named: Mapping[str, Any], texts: Mapping[str, str]) -> Iterator[_Part]:
    source = named[named[entry.get("exhibit", entry["id"])]["source"]]
    title, whole = str(source["title"] or "").strip(), texts.get(source["sha256"])
    is_json = whole is None or whole.lstrip("\ufeff \t\r\n")[:1] in ("[", "{")
    yield _Part(title, whole)
    for quote in sorted(entry["quotes"], key=lambda one: (one["start"], one["end"])):
        text = quote["text"]
        yield _Part(
            text, whole, "|" in text or (is_json and bool(_OF_JSON.search(text))), " ".join(text.split()) == title
        )


def _follows(text: str, parts: Sequence[_Part]) -> Status:
    """A heading that repeats the title is left out, unless a full stop was added to it first."""
    choices = product(*([(), (one,)] if one.optional else [(one,)] for one in parts))
    found = {_in_order(text, list(chain(*chosen))) for chosen in islice(choices, _MOST_TRIED)}
    return min(found, key=("passed", "skipped", "failed").index)


def _in_order(text: str, parts: Sequence[_Part]) -> Status:
    found = list(_WORD.finditer(text))
    words, at, waiting = [one[0] for one in found], 0, list[_Part]()
    statuses: set[Status] = set()

    def settle(end: int) -> None:
        between = text[found[at].start() : found[end - 1].end()] if at < end else ""
        statuses.add(_reworded(between, waiting) if waiting else "failed" if between else "passed")
        waiting.clear()

    for part in parts:
        if part.reworded:
            waiting.append(part)
        elif wanted := _words(part.text):
            starts = [n for n in range(at, len(words) if waiting else at + 1) if words[n : n + len(wanted)] == wanted]
            if not starts:
                return "failed"
            if waiting and (present := _words(" ".join(one.text for one in waiting))):
                # The same words may stand in a row too, so take the first place that the rows have room before.
                starts = [n for n in starts if _is_within(present, words[at:n])] or starts
            settle(starts[0])
            at = starts[0] + len(wanted)
    settle(len(words))
    return "failed" if "failed" in statuses else "skipped" if "skipped" in statuses else "passed"


def _reworded(text: str, quotes: Sequence[_Part]) -> Status:
    """A row reads `header: cell; header: cell.` Its cells must all be there in order, and its headers in the source.

    Releases word rows differently, so a mismatch fails only where a word is nowhere in the source.
    """
    spelt = ([_LITERALS.get(word, word) for word in _words(one.text)] for one in quotes)
    if _squeezed(text) in (_squeezed(" ".join(one.text for one in quotes)), _squeezed(" ".join(map(" ".join, spelt)))):
        return "passed"
    words, sources = _words(text), [one.source for one in quotes]
    values = _words(_LABEL.sub(" ", text))
    quoted = Counter(word for one in quotes if _is_within(own := _words(one.text), words) for word in own)
    unknown = set() if None in sources else {word for word in words if not any(_has(one, word) for one in sources)}
    if not unknown and Counter(values) <= quoted:
        return "passed"
    is_escaped = any("\\" in one.text for one in quotes)
    return "failed" if unknown.intersection(values) - set(_LITERALS.values()) and not is_escaped else "skipped"


def _has(source: str | None, word: str) -> bool:
    return _letters(word) in _letters_of(source or "")


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    rest = iter(whole)
    return all(word in rest for word in part)


def _words(text: str) -> list[str]:
    return _WORD.findall(text)


def _squeezed(text: str) -> str:
    """JSON's keys are read with spaces between their words."""
    return "".join(word if word.isalpha() else f" {word} " for word in _words(text))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


_letters_of = lru_cache(maxsize=8)(_letters)
