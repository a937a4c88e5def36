"""Which models claimcourt uses, at which revisions, and fetching them once."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from claimcourt.errors import ModelError

log = logging.getLogger(__name__)

_TOKENIZER = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    megabytes: int
    files: tuple[str, ...] = (*_TOKENIZER, "model.safetensors")

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    @property
    def centres(self) -> Path:
        """What `Int8Linear` needs. From scripts/measure_centres.py, for the English ranker and readers.

        The embedder has none, because its vectors are stored and must agree from one machine to the next.
        """
        return Path(__file__).parents[1] / "weights" / "centres" / f"{self.revision[:12]}.safetensors"

    @property
    def is_fetched(self) -> bool:
        from huggingface_hub import try_to_load_from_cache

        paths = (try_to_load_from_cache(self.name, one, revision=self.revision) for one in self.files)
        return all(isinstance(path, str) for path in paths)

    def fetch(self) -> Path:
        """The folder that holds the model. No host is contacted once its files are on disk."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        paths = {file: try_to_load_from_cache(self.name, file, revision=self.revision) for file in self.files}
        missing = [file for file, path in paths.items() if not isinstance(path, str)]
        if missing:
            log.warning("Fetching %s (%d MB, once)", self.name, self.megabytes)
        try:
            paths |= {file: hf_hub_download(self.name, file, revision=self.revision) for file in missing}
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
            raise ModelError(
                f"Can't fetch the model {self.name} from huggingface.co ({type(error).__name__}). Check the "
                "connection and run `claimcourt models fetch`, or point HF_HOME at a cache from another machine."
            ) from error
        return Path(paths["config.json"]).parent


EMBEDDER = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    91,
    (*_TOKENIZER, "model.safetensors", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"),
)
RANKER = Checkpoint("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 92)
READERS = {
    "base": Checkpoint("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", 378),
    "large": Checkpoint(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7", 879
    ),
}


@dataclass(frozen=True)
class Profile:
    """Models that read the same languages."""

    embedder: Checkpoint
    ranker: Checkpoint
    readers: Mapping[str, Checkpoint]

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return list(dict.fromkeys((self.embedder, self.ranker, *self.readers.values())))


_MULTILINGUAL_READER = Checkpoint(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", "b5113eb38ab63efdd7f280f8c144ea8b13f978ce", 574
)
PROFILES = {
    "english": Profile(EMBEDDER, RANKER, READERS),
    "multilingual": Profile(
        Checkpoint(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            480,
            EMBEDDER.files,
        ),
        Checkpoint("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", 488),
        dict.fromkeys(READERS, _MULTILINGUAL_READER),
    ),
}


@cache
def silence_transformers() -> None:
    """Loading bars and length warnings would break up our own progress display."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
