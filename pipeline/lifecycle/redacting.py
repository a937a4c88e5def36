"""Take a document's words out of one record, and leave its shape and its scores.

It goes by what may stay, so a field that is added later is erased unless somebody lists it here.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any
from urllib.parse import unquote_plus

from claimcourt.corpora.lexical import terms
from claimcourt.provenance.redactions import ERASED, sealed_leaf

_NAMING_ENTRIES = "premise exhibit exhibits reading reckoning joint objection call heard shown bars entry deciding"
_OUR_OWN_WORDS = """kind id erased seat seats role view move stance verdict ground against check stop retriever flags
    template status of operation trust language side service corpus plugin"""
_NAMING_A_DOCUMENT = "doc_id sha256 origin"
_KEPT = frozenset(f"{_NAMING_ENTRIES} {_OUR_OWN_WORDS} {_NAMING_A_DOCUMENT}".split())
_THE_USER_S = ("header", "premise")
_OF_ONE_SOURCE = ("source", "exhibit", "reading", "extract")
_SHOWN_EVERYTHING = ("call", "strike")  # a language model's, which may put any passage in other words


def redacted(entries: Sequence[Any], digests: Collection[str]) -> list[Any]:
    """An entry that rests on an erased source loses all its text, and any other loses what has that source's words."""
    sources = [one for one in entries if one["kind"] == "source" and one["sha256"] in digests]
    names = ", ".join(dict.fromkeys(str(one["doc_id"]) for one in sources))
    resting, mark = _resting_on(entries, sources), f"[erased with {names}]"
    said = [one for one in entries if one["kind"] in (*_THE_USER_S, *_OF_ONE_SOURCE)]
    words = _terms(one for one in said if one["id"] in resting) - _terms(
        one for one in said if one["id"] not in resting
    )

    def has_its_words(text: str) -> bool:
        return not words.isdisjoint([*terms(text), *terms(unquote_plus(text))])  # an address has them encoded

    def cleaned(entry: Any) -> Any:
        if entry["kind"] in _THE_USER_S:
            return entry
        new = _blanked(entry, (lambda _: True) if entry["id"] in resting else has_its_words, mark)
        new |= {"source": entry["source"]} if entry["kind"] == "exhibit" else {}
        if entry["kind"] == "ruling" and new != entry:
            new["reason"] = f"The explanation was erased with {names}, which the court had read."
            new |= {"why": dict.fromkeys(("quote", "claim_words", "source_words"))} if "why" in entry else {}
        return entry if new == entry else new | {ERASED: sealed_leaf(entry).hex()}

    return list(map(cleaned, entries))


def _resting_on(entries: Sequence[Any], sources: Sequence[Any]) -> set[str]:
    """An entry names only earlier ones."""
    found = {source["id"] for source in sources}
    for entry in entries:
        named = {text for name, text in _texts(entry) if name in _NAMING_ENTRIES.split()}
        named |= {entry["source"]} if entry["kind"] == "exhibit" else set()
        if named & found or entry["kind"] in _SHOWN_EVERYTHING:
            found.add(entry["id"])
    return found


def _terms(entries: Iterator[Any]) -> set[str]:
    """A query is left out, since it may have a name from another source."""
    own = ({"claim": one["claim"]} if one["kind"] == "header" else one for one in entries)
    texts = (text for one in own for name, text in _texts(one) if name not in _KEPT and name != "query")
    return {term for text in texts for term in terms(text)}


def _texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each with the name of the field that holds it."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from _texts(part, key)
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part, name)


def _blanked(value: Any, goes: Callable[[str], bool], mark: str, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _blanked(part, goes, mark, key) for key, part in value.items()}
    if isinstance(value, list):
        return [_blanked(part, goes, mark, name) for part in value]
    return mark if isinstance(value, str) and name not in _KEPT and goes(value) else value
