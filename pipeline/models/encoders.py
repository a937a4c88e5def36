"""The two small sentence-transformers models: one embeds passages, one ranks sentences.

On a processor the English ones take the packed forward pass, which gives the library's scores sooner.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from claimcourt.corpora.embedding import Vectors
from claimcourt.pipeline.models.hub import EMBEDDER, RANKER, Checkpoint, silence_transformers
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.windows import load_tokenizer, regroup, room_beside, windows

if TYPE_CHECKING:
    from claimcourt.pipeline.models.layers import Layers

_CPU_BATCH, _GPU_BATCH = 8, 128  # on a CPU, larger batches only add padding


class _Encoder:
    _kind: str

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        self._checkpoint = checkpoint
        self._hardware = hardware

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self._checkpoint.fetch())

    @cached_property
    def layers(self) -> Layers | None:
        from claimcourt.pipeline.models.layers import StoredLayers

        if self._hardware.torch_device() != "cpu" or self._checkpoint not in (EMBEDDER, RANKER):
            return None
        return StoredLayers(self._checkpoint.fetch(), self._hardware.precision, "cpu", self._checkpoint.centres)

    @cached_property
    def library(self) -> Any:
        folder = self._checkpoint.fetch()
        import sentence_transformers

        silence_transformers()
        settings = {"device": self._hardware.torch_device(), "model_kwargs": {"dtype": self._hardware.floats}}
        return getattr(sentence_transformers, self._kind)(str(folder), local_files_only=True, **settings)

    def _packed(self, forward: Callable[[Any, Any], Any], texts: Iterable[Sequence[str]]) -> Any:
        from claimcourt.pipeline.models.passes import in_passes

        return in_passes(lambda some: forward(self.layers, some), [self.tokenizer.encode(*one) for one in texts], "cpu")

    @property
    def _batching(self) -> dict[str, Any]:
        size = _CPU_BATCH if self.library.device.type == "cpu" else _GPU_BATCH
        return {"batch_size": size, "convert_to_tensor": True, "show_progress_bar": False}


class LocalEmbedder(_Encoder):
    _kind = "SentenceTransformer"

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A text longer than the window gets the mean of its windows."""
        groups = [windows(self.tokenizer, text, self._window) for text in texts]
        flat = [window for group in groups for window in group]
        from claimcourt.pipeline.models.bert import embeddings

        rows = self._packed(embeddings, zip(flat)) if self.layers else self.library.encode(flat, **self._batching)
        means = np.array([np.mean(group, axis=0) for group in regroup(rows.float().cpu().numpy(), groups)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)

    @cached_property
    def _window(self) -> int:
        return int(json.loads((self._checkpoint.fetch() / "sentence_bert_config.json").read_bytes())["max_seq_length"])


class LocalRanker(_Encoder):
    _kind = "CrossEncoder"

    def rank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each (query, text), the log-odds that the text bears on it. A long text scores as its best window."""
        room = {query: room_beside(self.tokenizer, query) for query in dict(pairs)}
        groups = [windows(self.tokenizer, text, room[query]) for query, text in pairs]
        flat = [(query, window) for group, (query, _) in zip(groups, pairs, strict=True) for window in group]
        from claimcourt.pipeline.models.bert import logits

        if self.layers:
            scores = self._packed(logits, flat)[:, 0]
        else:
            scores = self.library.predict(flat, activation_fn=lambda x: x, **self._batching)
        return [max(group) for group in regroup(scores.float().tolist(), groups)]
