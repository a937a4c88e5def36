"""The two small sentence-transformers models: one embeds passages, one ranks sentences."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from claimcourt.corpora.embedding import Vectors
from claimcourt.pipeline.models.hub import Checkpoint, silence_transformers
from claimcourt.pipeline.models.windows import regroup, room_beside, windows

_BATCH = 8  # on a CPU, larger batches only add padding


def _load(kind: str, checkpoint: Checkpoint, precision: str) -> Any:
    folder = checkpoint.fetch()
    import sentence_transformers

    silence_transformers()
    model_class = getattr(sentence_transformers, kind)
    return model_class(str(folder), device="cpu", local_files_only=True, model_kwargs={"dtype": precision})


class LocalEmbedder:
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self._checkpoint = checkpoint
        self._precision = precision

    @cached_property
    def _model(self) -> Any:
        return _load("SentenceTransformer", self._checkpoint, self._precision)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A text longer than the window gets the mean of its windows."""
        groups = [windows(self._model.tokenizer, text, self._model.max_seq_length) for text in texts]
        flat = [window for group in groups for window in group]
        rows = self._model.encode(flat, batch_size=_BATCH, convert_to_tensor=True, show_progress_bar=False)
        means = np.array([np.mean(group, axis=0) for group in regroup(rows.float().numpy(), groups)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


class LocalRanker:
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self._checkpoint = checkpoint
        self._precision = precision

    @cached_property
    def _model(self) -> Any:
        return _load("CrossEncoder", self._checkpoint, self._precision)

    def rank(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds that each text bears on the query; a long text scores as its best window."""
        room = room_beside(self._model.tokenizer, query)
        groups = [windows(self._model.tokenizer, text, room) for text in texts]
        pairs = [(query, window) for group in groups for window in group]
        scores = self._model.predict(
            pairs,
            batch_size=_BATCH,
            activation_fn=lambda logits: logits,
            convert_to_tensor=True,
            show_progress_bar=False,
        )
        return [max(group) for group in regroup(scores.float().tolist(), groups)]
