"""Stand-ins for the models, for tests of faults and plumbing. They go by words alone."""

import zlib

import numpy as np

from claimcourt.corpora.lexical import terms
from claimcourt.pipeline.models.runtime import Models
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.vocabulary import NEGATION


class WordEmbedder:
    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        vectors = np.full((len(texts), 256), 1e-3, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for term in terms(text):
                row[zlib.crc32(term.encode()) % 256] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class WordRanker:
    def rank(self, query, texts):
        return WordPairRanker().rank([(query, text) for text in texts])


class WordPairRanker:
    def rank(self, pairs):
        return [18 * coverage(query, text) - 9 for query, text in pairs]


class WordReader:
    """A sentence with all of the claim's words supports it, or refutes it if only one of the two is negated."""

    def __init__(self):
        self.seen = []

    def read(self, pairs, adapter):
        self.seen += pairs
        return [self.scores(passage, claim) for passage, claim in pairs]

    def scores(self, passage, claim):
        for sentence in passage.split(". "):
            if coverage(NEGATION.sub("", claim), sentence) == 1:
                agrees = bool(NEGATION.search(sentence)) == bool(NEGATION.search(claim))
                return [0.98, 0.01, 0.01] if agrees else [0.01, 0.98, 0.01]
        return [0.005, 0.005, 0.99]


def word_models():
    return Models("words", WordEmbedder(), WordPairRanker(), {"base": WordReader(), "large": WordReader()})
