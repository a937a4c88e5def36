"""A claim that names a document, party or version is not judged on that document's siblings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import PurePath

from claimcourt.corpora.documents import TRUST_LEVELS, Document
from claimcourt.corpora.lexical import STOP_WORDS, terms

_HEADING_LINES = 3
_LONGEST_HEADING = 9  # words; a longer title states something, and doesn't just name its document
_OPENING_CHARS = 600
_SHARED = 1 / 3  # of the shorter name's words, for two documents to be siblings
_FEWEST_ASSERTED = 2  # words of the claim beyond the name
_TOKEN = re.compile(r"[A-Z]+(?=v\d)|[^\W\d_]+|\d+(?:\.\d+)*")
_NUMBERED = ("version", "v", "edition", "revision", "rev", "release", "amendment")
_YEAR = re.compile(r"(?:19|20)\d\d")


def siblings_of_the_named(claim: str, best: Sequence[Document], found: Sequence[Document]) -> set[str]:
    """The ids of those `found` that are another version or party than one of the `best`, which the claim names."""
    named = {document.id: _name(document) for document in (*best, *found)}
    return {
        other.id
        for one in best or found
        for other in found
        if TRUST_LEVELS.index(one.trust) <= TRUST_LEVELS.index(other.trust)
        and _are_siblings(named[one.id], named[other.id])
        and len(set(terms(claim)).difference(terms(named[one.id]))) >= _FEWEST_ASSERTED
        and (
            _is_other_version(claim, named[one.id], named[other.id])
            or _is_other_party(claim, one, named[one.id], other, named[other.id])
        )
    }


def _name(document: Document) -> str:
    """Its title, its file's name, and the headings that it opens with."""
    lines = [line.strip("#*=-_ \t") for line in document.text[:_OPENING_CHARS].split("\n")[:-1]]
    headings = takewhile(lambda line: not line.endswith((".", "!", "?", "。")), [*filter(None, lines)][:_HEADING_LINES])
    is_file = str(document.source).endswith(str(document.id))
    file = re.sub(r"\.[A-Za-z]\w*$", "", PurePath(str(document.id)).name) if is_file else ""
    parts = (document.title or "", file, *headings)
    return " ".join(token for part in parts if len(part.split()) <= _LONGEST_HEADING for token in _TOKEN.findall(part))


def _are_siblings(one: str, other: str) -> bool:
    ours, theirs = ({word for word in terms(name) if word.isalpha()} for name in (one, other))
    return len(ours & theirs) >= max(_SHARED * min(len(ours), len(theirs)), 1)


def _is_other_version(claim: str, one: str, other: str) -> bool:
    asked, ours, theirs = _versions(claim, one), _versions(one, one), _versions(other, one)
    is_ours = asked & (ours - theirs)
    rivals = {bool(_YEAR.fullmatch(number)) for number in theirs - ours}
    return any(bool(_YEAR.fullmatch(number)) in rivals for number in is_ours) and not asked & (theirs - ours)


def _versions(text: str, name: str) -> set[str]:
    """Numbers that say which one is meant: "version 2", "GPL 2", "the 2023 report". "2.0" is 2."""
    words, found = set(terms(name)), set()
    tokens = [
        token for token in _TOKEN.findall(text) if text == name or token.casefold() not in STOP_WORDS or token == "in"
    ]
    for (before, number), (_, after) in pairwise(pairwise(["", *tokens, ""])):
        if _YEAR.fullmatch(number):
            is_version = text == name or (before != "in" and words.intersection(terms(f"{before} {after}")))
        else:
            is_version = before.casefold() in _NUMBERED or (before[:1].isupper() and words.intersection(terms(before)))
        if number[:1].isdigit() and is_version:
            found.add(re.sub(r"(?:\.0)+$", "", number))
    return found


def _is_other_party(claim: str, one: Document, ours: str, other: Document, theirs: str) -> bool:
    """The claim has a name from one's title that the other never mentions, and none from the other's alone."""
    capitalised = {term for token in _TOKEN.findall(claim) if token[0].isupper() for term in terms(token)}
    only_ours, only_theirs = _own_words(ours, theirs), _own_words(theirs, ours)
    if not only_theirs or not capitalised & only_ours or only_theirs.intersection(terms(claim)):
        return False
    return any(word not in other.text.casefold() for word in capitalised & only_ours) and any(
        word not in one.text.casefold() for word in only_theirs
    )


def _own_words(name: str, other: str) -> set[str]:
    return {word for word in set(terms(name)).difference(terms(other)) if word.isalpha()}
