"""BM25 over passages, with tantivy."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import cast

import tantivy

from claimcourt.corpora.documents import Passage

# Ours, because tantivy's list drops "not" and "no", which are what a contra query is about.
_STOP_WORDS = """
    a an and are as at be been but by can did do does for from had has have he her his if in into is it its of on or
    s she such than that the their then there these they this to was were what which who will with
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.remove_long(40))
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff]+")
_SURROUNDING_CHARS = 1500
# A claim's terms are often spread over neighbouring passages, so those count too.
_FIELD_WEIGHTS = {"text": 0.15, "surroundings": 0.85}
# A term in more passages than this says little of which neighbour is best, and its lists take most of a search's time.
_COMMON = 50_000
_COMMON_FIELD_WEIGHTS = {"surroundings": 1.0}


def terms(text: str) -> list[str]:
    """Stemmed words, as the index sees them."""
    return _ANALYZER.analyze(_spaced(text))


def _spaced(text: str) -> str:
    """Chinese and Japanese have no spaces, so each character and each pair of them is a word."""

    def grams(run: re.Match[str]) -> str:
        return f" {' '.join([*run[0], *map(''.join, pairwise(run[0]))])} "

    return _UNSPACED.sub(grams, text)


class LexicalIndex:
    def __init__(self, index: tantivy.Index) -> None:
        index.register_tokenizer("claimcourt", _ANALYZER)
        # A generation never changes, and a watcher would write its lock file into a folder that is being removed.
        index.config_reader("manual")
        self._index = index
        self._searcher = index.searcher()

    @classmethod
    def create(cls, folder: Path) -> LexicalIndex:
        schema = tantivy.SchemaBuilder()
        schema.add_integer_field("id", indexed=True, fast=True)
        for field in _FIELD_WEIGHTS:
            schema.add_text_field(field, tokenizer_name="claimcourt", index_option="freq")
        folder.mkdir()
        return cls(tantivy.Index(schema.build(), str(folder)))

    @classmethod
    def open(cls, folder: Path) -> LexicalIndex:
        return cls(tantivy.Index.open(str(folder)))

    def add(self, passages: Iterable[tuple[int, Passage]]) -> None:
        writer = self._index.writer(num_threads=1)
        for passage_id, passage in passages:
            source = passage.document
            around = source.text[max(passage.start - _SURROUNDING_CHARS, 0) : passage.end + _SURROUNDING_CHARS]
            entry = tantivy.Document(
                text=_spaced(passage.titled_text), surroundings=_spaced(f"{source.title} {around}")
            )
            entry.add_integer("id", passage_id)
            writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()

    def search(self, text: str, limit: int, among: Sequence[int] | None, without: Collection[int]) -> dict[int, float]:
        # Built term by term: tantivy's query parser rejects ordinary claims such as "Crohn's disease".
        schema, build = self._index.schema, tantivy.Query
        query = build.boolean_query(
            [
                (tantivy.Occur.Should, build.boost_query(build.term_query(schema, field, term, "freq"), weight))
                for term in dict.fromkeys(terms(text))
                for field, weight in self._field_weights(term).items()
            ]
        )
        if among is None:
            # tantivy skips ahead only in a plain union of terms, so a few unwanted passages are dropped afterwards.
            found = self._hits(query, asked := limit + min(len(without), limit))
            kept = [pair for pair in found.items() if pair[0] not in without]
            if len(kept) >= limit or len(found) < asked:
                return dict(kept[:limit])
        listed = build.term_set_query(schema, "id", list(without if among is None else among))
        occur = tantivy.Occur.MustNot if among is None else tantivy.Occur.Must
        clauses = [(tantivy.Occur.Must, query), (occur, build.const_score_query(listed, 0.0))]
        return self._hits(build.boolean_query(clauses), limit)

    def _field_weights(self, term: str) -> dict[str, float]:
        return _COMMON_FIELD_WEIGHTS if self._searcher.doc_freq("text", term) > _COMMON else _FIELD_WEIGHTS

    def _hits(self, query: tantivy.Query, limit: int) -> dict[int, float]:
        hits = self._searcher.search(query, limit, count=False).hits
        ids = cast(list[int], self._searcher.fast_field_values("id", [address for _, address in hits]))
        return {number: score for number, (score, _) in zip(ids, hits, strict=True)}
