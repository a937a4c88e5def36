"""All the local models behind one cache."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from claimcourt.corpora.embedding import Vectors
from claimcourt.pipeline.models.cache import NoCache, ScoreCache
from claimcourt.pipeline.models.encoders import LocalEmbedder, LocalRanker
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.models.interleaving import Gatherer
from claimcourt.pipeline.models.nli import Adapter, NliModel
from claimcourt.pipeline.models.powers import with_powers_written_out
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.readers import INSTALLED_READERS, PluginReader


@dataclass(frozen=True)
class Models:
    precision: str
    embedder: LocalEmbedder
    ranker: LocalRanker
    readers: Mapping[str, NliModel]
    profile: str = "english"
    hardware: Hardware = field(default=Hardware("float32"))
    gatherer: Gatherer = field(default_factory=Gatherer)
    _plugins: dict[str, PluginReader] = field(default_factory=dict)

    def plugin(self, name: str) -> PluginReader:
        """Made when it is first seated."""
        if name not in self._plugins:
            self._plugins[name] = PluginReader(INSTALLED_READERS[name], self.hardware, self.profile)
        return self._plugins[name]


@lru_cache(maxsize=1)
def local_models(hardware: Hardware, profile: str = "english") -> Models:
    """One copy of the weights a process, however many workspaces are open."""
    # In bfloat16, torch keeps a compiled kernel for each input length that it meets: over a gigabyte by default.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "128")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages: a read streams through all of the weights
    chosen = PROFILES[profile]
    readers = {name: cast(NliModel, INSTALLED_READERS[name].value(hardware, profile)) for name in chosen.readers}
    embedder, ranker = LocalEmbedder(chosen.embedder, hardware), LocalRanker(chosen.ranker, hardware)
    precision = hardware.precision if chosen.ranker.centres.exists() else hardware.floats
    return Models(precision, embedder, ranker, readers, profile, hardware)


class Runtime:
    """Serves as the retrievers' `Embedder` and `Ranker`, and reads for the seats."""

    def __init__(self, models: Models, cache: ScoreCache | NoCache, adapters: Mapping[str, Path]) -> None:
        self._models = models
        self._cache = cache
        self._folders = adapters

    def with_adapters(self, adapters: Mapping[str, Path]) -> Runtime:
        return Runtime(self._models, self._cache, adapters)

    @cached_property
    def _adapters(self) -> dict[str, Adapter]:
        return {name: Adapter.at(folder) for name, folder in self._folders.items()}

    @cached_property
    def description(self) -> dict[str, str]:
        """Everything besides the input that a score depends on."""
        chosen = PROFILES[self._models.profile]
        described = {
            "precision": self._models.precision,
            "embedder": str(chosen.embedder),
            "ranker": str(chosen.ranker),
        }
        described |= {name: str(checkpoint) for name, checkpoint in chosen.readers.items()}
        return described | {f"{name}_adapter": adapter.digest for name, adapter in self._adapters.items()}

    @property
    def reads_only_english(self) -> bool:
        return self._models.profile == "english"

    def plugin(self, reader: str) -> dict[str, Any]:
        """What a plugin's scores depend on, for the header and the cache. Empty for a built-in reader."""
        if reader not in INSTALLED_READERS.plugins:
            return {}
        made, package = self._models.plugin(reader), INSTALLED_READERS[reader].package
        return {"plugin": package, "identity": made.identity, "max_tokens": made.max_tokens}

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.stack(self._scores(self._identity("embedder"), texts, self._models.embedder.embed))

    def rank(self, query: str, texts: Sequence[str]) -> list[float]:
        rows = self._scores(self._identity("ranker"), [(query, text) for text in texts], self._models.ranker.rank)
        return [float(row[0]) for row in rows]

    def read(self, reader: str, adapted: bool, claim: str, passages: Sequence[str]) -> list[list[float]]:
        """For each passage alone, the chances that it supports the claim, refutes it, or does neither."""
        if plugin := self.plugin(reader):
            identity, read = f"{reader} {plugin} {self._identity()}", self._models.plugin(reader).read
        else:
            adapter = self._adapters.get(reader) if adapted else None
            identity = self._identity(reader, f"{reader}_adapter") if adapter else self._identity(reader)
            read = partial(self._models.readers[reader].read, adapter=adapter)
            claim, *passages = map(with_powers_written_out, (claim, *passages))
        return [row.tolist() for row in self._scores(identity, [(passage, claim) for passage in passages], read)]

    def _scores(self, identity: str, inputs: Sequence[Any], compute: Callable[[list[Any]], Any]) -> list[Vectors]:
        """From the cache, or else in one batch with whatever other claims ask of that model."""
        return self._cache.scores(identity, inputs, partial(self._models.gatherer.together, identity, compute))

    def _identity(self, *parts: str) -> str:
        return " ".join(self.description[part] for part in (*parts, "precision"))
