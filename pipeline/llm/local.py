"""A transformers model in this process. Decoding follows the reply's schema, so even a small model writes JSON."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.errors import ModelError
from claimcourt.pipeline.llm.bias import FourierBias
from claimcourt.pipeline.llm.chat import OverfullError, Prompt, Reply
from claimcourt.pipeline.llm.settings import ModelSettings
from claimcourt.pipeline.models.hub import silence_transformers

log = logging.getLogger(__name__)

_FILES = {"allow_patterns": ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"], "ignore_patterns": ["*/*"]}
_JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_FREE_TEXT = 1000  # where the schema allows more tokens than this, the model is writing prose and not choosing a label


class LocalModel:
    def __init__(self, settings: ModelSettings, precision: str) -> None:
        self._settings = settings
        self._precision = precision

    @cached_property
    def description(self) -> dict[str, Any]:
        files = sorted(path for path in self._folder.iterdir() if path.is_file())
        # In the hub's cache a file is a link named for its content. In any other folder, a change shows in its time.
        state = [(path.resolve().name, path.is_symlink() or path.stat().st_mtime_ns) for path in files]
        return {
            "kind": "transformers",
            "model": self._settings.model,
            "files": sha256(repr(state)),
            "precision": self._precision,
            "diversity_penalty": self._settings.diversity_penalty,
        }

    def complete(self, prompt: Prompt) -> Reply:
        tokenizer, network, _ = self.parts
        inputs = tokenizer.apply_chat_template(
            prompt.messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        length, most = inputs["input_ids"].shape[1], self._settings.max_new_tokens
        if length + most > getattr(network.config.get_text_config(), "max_position_embeddings", length + most):
            raise OverfullError
        steering = self.steering(prompt, length)
        tokens = network.generate(**inputs, max_new_tokens=most, do_sample=False, logits_processor=steering)
        written = tokens[0, length:]
        return Reply(tokenizer.decode(written, skip_special_tokens=True), length, len(written), len(written) >= most)

    def steering(self, prompt: Prompt, length: int) -> list[Any]:
        """The logits processors for a prompt of that many tokens."""
        from llguidance import LLMatcher

        tokenizer, _, vocabulary = self.parts
        matcher = LLMatcher(vocabulary, LLMatcher.grammar_from_json_schema(dict(prompt.schema), _JSON_STYLE))
        rivals = [tokenizer(text, add_special_tokens=False)["input_ids"] for text in prompt.rivals]
        marking = [FourierBias(tokenizer, length, prompt.marking)] if prompt.marking else []
        return [Steering(matcher, length, rivals, self._settings.diversity_penalty), *marking]

    @property
    def parts(self) -> tuple[Any, Any, Any]:
        """The tokenizer, the network, and the vocabulary that schemas are matched against."""
        return _loaded(self._folder, self._precision)

    @cached_property
    def _folder(self) -> Path:
        return model_folder(str(self._settings.model))


class Steering:
    """Keeps a reply inside its schema, and its prose off the token that a rival chose at the same step.

    The second is diverse beam search's Hamming penalty. It leaves labels alone, so that it never casts a vote.
    """

    def __init__(self, matcher: Any, prompt_length: int, rivals: Sequence[Sequence[int]], penalty: float) -> None:
        self._matcher = matcher
        self._prompt_length = prompt_length
        self._rivals = rivals
        self._penalty = penalty

    def __call__(self, tokens: Any, scores: Any) -> Any:
        import torch

        if step := tokens.shape[1] - self._prompt_length:
            self._matcher.consume_token(int(tokens[0, -1]))
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8) > 0
        if allowed.sum() > _FREE_TEXT:
            scores[0, list({rival[step] for rival in self._rivals if step < len(rival)})] -= self._penalty
        return scores.masked_fill(~allowed[: scores.shape[1]], -torch.inf)


def model_folder(name: str) -> Path:
    """A folder as it is, or a model from the hub. No host is contacted once its files are on disk."""
    if folder := fetched_folder(name):
        return folder
    log.warning("Fetching %s (once)", name)
    if folder := _snapshot(name, on_disk=False):
        return folder
    raise ModelError(
        f"Can't find the model {name!r}, as a folder or with safetensors weights on huggingface.co. Check its name "
        "and the connection. A model on a server needs the server's `url` too."
    )


def fetched_folder(name: str) -> Path | None:
    return folder.resolve() if (folder := Path(name).expanduser()).is_dir() else _snapshot(name, on_disk=True)


def _snapshot(name: str, on_disk: bool) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, local_files_only=on_disk, **_FILES))
    except Exception:  # the hub's client raises its own errors, its HTTP library's and the system's
        log.debug("No snapshot of %s", name, exc_info=True)
        return None
    return folder if any(folder.glob("*.safetensors")) else None


@cache
def _loaded(folder: Path, precision: str) -> tuple[Any, Any, Any]:
    """One copy, however many seats share it."""
    from llguidance.hf import from_tokenizer
    from transformers import AutoModelForCausalLM, AutoTokenizer

    silence_transformers()
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        tokenizer.apply_chat_template(Prompt("", "", {}).messages, tokenize=False)
        network = AutoModelForCausalLM.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, dtype=precision
        )
        size = max(network.config.get_text_config().vocab_size, len(tokenizer))
        return tokenizer, network.eval(), from_tokenizer(tokenizer, size, network.generation_config.eos_token_id)
    except Exception as error:  # transformers, its template engine and its file readers each have their own
        cause = str(error).strip().split("\n")[0][:200]
        raise ModelError(f"Can't load {folder} as a chat model ({cause}). Choose an instruction-tuned one.") from error
