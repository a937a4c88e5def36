"""Have marked seats of one local model restate the turns of the Who&When logs. Replies are kept on disk."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from public_sets import Row

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.llm import prompts
from claimcourt.pipeline.llm.chat import Marking, Prompt
from claimcourt.pipeline.llm.local import LocalModel
from claimcourt.provenance.watermark.detector import MOST_ATTEMPTS, Signal
from claimcourt.provenance.watermark.keys import derive

SECRET = b"benchmark"
_SHOWN = 500  # characters of a turn
_LONGEST = 600
_MOST_TOKENS = 200
_BATCH = 24
_ARGUMENT = re.compile(r'"argument": ("(?:[^"\\]|\\[^u]|\\u\w{4})*)')


@dataclass(frozen=True)
class Restated:
    seat: str
    text: str
    prompt: Prompt
    attempts: int = 1


def speakers(log: Row) -> list[str]:
    return [turn.get("name") or turn["role"] for turn in log["history"]]


def keys_of(log: Row) -> dict[str, bytes]:
    return derive(SECRET, str(log["id"]), dict.fromkeys(speakers(log)))


class Restater:
    """A seat's own decoding, on many prompts at once."""

    def __init__(self, model: str, store: Path) -> None:
        self._model = LocalModel(Seat("restater", model=model), "float32")
        self._name = model
        self._store = store
        self._known: dict[str, str] = json.loads(store.read_text("utf-8")) if store.exists() else {}

    def restate(self, logs: Sequence[Row], marked: bool = True) -> list[list[Restated]]:
        """A weak turn is written again, as in court, and the strongest attempt stands."""
        asked = [
            (seat, _prompt(turn["content"], Marking(keys_of(log)[seat].hex()) if marked else None))
            for log in logs
            for seat, turn in zip(speakers(log), log["history"], strict=True)
        ]
        texts = self._texts([prompt for _, prompt in asked])
        turns = [Restated(seat, text, prompt) for (seat, prompt), text in zip(asked, texts, strict=True)]
        for attempt in range(1, MOST_ATTEMPTS if marked else 0):
            weak = [place for place, turn in enumerate(turns) if signal(turn).status == "weak"]
            again = [replace(turns[n].prompt, marking=Marking(_key(turns[n]).hex(), attempt)) for n in weak]
            for place, text in zip(weak, self._texts(again), strict=True):
                best = max(turns[place], replace(turns[place], text=text), key=lambda turn: signal(turn).z)
                turns[place] = replace(best, attempts=attempt + 1)
        remaining = iter(turns)
        return [[next(remaining) for _ in log["history"]] for log in logs]

    def surprise(self, turn: Restated) -> tuple[float, int]:
        """The unbiased model's total loss on the turn's text, and its count of tokens."""
        tokenizer, network, _ = self._model.parts
        lead = tokenizer(self._chat(turn.prompt) + '{"argument": "')["input_ids"]
        own = tokenizer(json.dumps(turn.text, ensure_ascii=False)[1:-1])["input_ids"]
        with torch.inference_mode():
            logits = network(torch.tensor([lead + own]), logits_to_keep=len(own) + 1).logits[0, :-1]
        return float(torch.nn.functional.cross_entropy(logits, torch.tensor(own).long(), reduction="sum")), len(own)

    def _texts(self, asked: Sequence[Prompt]) -> list[str]:
        missing = sorted((one for one in asked if self._id(one) not in self._known), key=lambda one: len(one.user))
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            self._known |= zip(map(self._id, batch), self._replies(batch), strict=True)
            self._store.write_text(json.dumps(self._known), "utf-8")
            print(f"restated {start + len(batch)} of {len(missing)}", flush=True)
        return [_argument(self._known[self._id(one)]) for one in asked]

    def _replies(self, batch: Sequence[Prompt]) -> list[str]:
        tokenizer, network, _ = self._model.parts
        inputs = tokenizer(list(map(self._chat, batch)), return_tensors="pt", padding=True, padding_side="left")
        length = inputs["input_ids"].shape[1]
        steering = [self._model.steering(prompt, length) for prompt in batch]

        def by_row(tokens: Any, scores: Any) -> Any:
            for row, processors in enumerate(steering):
                for process in () if tokenizer.eos_token_id in tokens[row, length:] else processors:
                    scores[row : row + 1] = process(tokens[row : row + 1], scores[row : row + 1])
            return scores

        tokens = network.generate(**inputs, max_new_tokens=_MOST_TOKENS, do_sample=False, logits_processor=[by_row])
        return list(tokenizer.batch_decode(tokens[:, length:], skip_special_tokens=True))

    def _chat(self, prompt: Prompt) -> str:
        return str(
            self._model.parts[0].apply_chat_template(prompt.messages, add_generation_prompt=True, tokenize=False)
        )

    def _id(self, prompt: Prompt) -> str:
        return sha256(json.dumps([self._name, asdict(prompt)], sort_keys=True))


def signal(turn: Restated) -> Signal:
    return Signal.of(turn.text, _key(turn))


def _argument(reply: str) -> str:
    """One that ran out of tokens keeps what it has."""
    return " ".join(json.loads(_ARGUMENT.findall(reply)[0] + '"').split())


def _key(turn: Restated) -> bytes:
    return bytes.fromhex(turn.prompt.marking.key) if turn.prompt.marking else b""


def _prompt(content: str, marking: Marking | None) -> Prompt:
    """A turn's restatement may be as long as the turn, up to a limit."""
    said = " ".join(content.split()) or "(nothing)"
    length = {"minLength": min(len(said), _LONGEST) // 2, "maxLength": min(max(len(said), 60), _LONGEST)}
    argument = {"type": "string", **length}
    schema = {"type": "object", "properties": {"argument": argument}, "required": ["argument"]}
    task = f"Your message to the team was:\n{prompts.quoted(said[:_SHOWN])}\n\nExplain it again in your own words."
    return Prompt("You are an expert on a team.", task, schema | {"additionalProperties": False}, marking=marking)
