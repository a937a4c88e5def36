"""All of a run's calls: so many at once, within a cap on tokens, and none paid for twice."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import ClaimcourtError
from claimcourt.pipeline.llm.chat import ChatModel, OverfullError, Prompt, Reply
from claimcourt.pipeline.llm.connection import patience, too_slow
from claimcourt.pipeline.llm.endpoint import Endpoint
from claimcourt.pipeline.llm.llama import LlamaIndexModel
from claimcourt.pipeline.llm.local import LocalModel
from claimcourt.pipeline.llm.settings import ModelSettings
from claimcourt.pipeline.models.interleaving import wait_for_any

_LONGEST_REPLY = 1_000_000  # characters, from a server that ignores the limit on tokens


class TokenCapError(ClaimcourtError):
    """The run has spent what it may."""


class Exchange:
    def __init__(
        self,
        connect: Callable[[], sqlite3.Connection],
        precision: str,
        *,
        reuse: bool,
        concurrency: int,
        max_tokens: int | None,
    ) -> None:
        self.concurrency = concurrency
        self._connect = connect
        self._precision = precision
        self.reuse = reuse
        self.cap = max_tokens
        self._capped = False
        self._spent = 0
        self._models: dict[ModelSettings, ChatModel] = {}
        self._thinkers: set[ModelSettings] = set()
        self._flying: dict[str, tuple[Future[Reply], int]] = {}  # each with the most tokens that it should take

    def describe(self, settings: ModelSettings) -> dict[str, Any]:
        limits = {"max_new_tokens": settings.max_new_tokens, "context_tokens": settings.context_tokens}
        if settings.thinking_tokens != ModelSettings.thinking_tokens:
            limits["thinking_tokens"] = settings.thinking_tokens
        return self._model(settings).description | limits

    def ask(self, settings: ModelSettings, prompt: Prompt) -> Reply:
        """Raises `CallError` if there is no reply. Other jobs run meanwhile."""
        roomier = settings.with_room_to_think
        if roomier is None:
            return self._ask(settings, prompt)
        is_known = settings in self._thinkers or self._stored(self._key(roomier, prompt))
        if is_known and not self._stored(self._key(settings, prompt)):
            return self._ask(roomier, prompt)
        first = self._ask(settings, prompt)
        if not first.spent_on_thinking:
            return first
        self._thinkers.add(settings)
        second = self._ask(roomier, prompt)
        return replace(
            second,
            prompt_tokens=first.prompt_tokens + second.prompt_tokens,
            reply_tokens=first.reply_tokens + second.reply_tokens,
            estimated=first.estimated or second.estimated,
        )

    def forget(self, settings: ModelSettings, prompt: Prompt) -> None:
        """Drop a useless reply, so that the next run asks again."""
        with closing(self._connect()) as db, db:
            for one in filter(None, (settings, settings.with_room_to_think)):
                db.execute("DELETE FROM reply_cache WHERE key = ?", (self._key(one, prompt),))

    def _ask(self, settings: ModelSettings, prompt: Prompt) -> Reply:
        key, most = self._key(settings, prompt), prompt.estimated_tokens + settings.longest_reply
        if settings.context_tokens and most > settings.context_tokens:
            raise OverfullError
        while key not in self._flying:
            if stored := self._stored(key):
                return stored
            if self._has_room(most):
                self._start(key, settings, prompt, most)
            else:
                wait_for_any([future for future, _ in self._flying.values()])
        future = self._flying[key][0]
        while not future.done():
            wait_for_any([future])
        self._settle()
        return future.result()

    def _has_room(self, most: int) -> bool:
        self._settle()
        promised = sum(tokens for _, tokens in self._flying.values())
        affordable = self.cap is None or self._spent + promised + most <= self.cap
        # Once capped, a run stays so: what is left would only buy the small opening calls of claims that can't finish.
        self._capped |= not affordable and not self._flying
        if self._capped:
            raise TokenCapError(
                f"The next call could pass the cap of {self.cap:,} tokens ({self._spent:,} are spent). "
                "Replies so far are kept: run the same command again to go on, or raise --max-tokens."
            )
        return affordable and len(self._flying) < self.concurrency

    def _settle(self) -> None:
        for key, (future, _) in list(self._flying.items()):
            if future.done():
                del self._flying[key]
                if not future.exception():
                    self._spent += future.result().prompt_tokens + future.result().reply_tokens

    def _start(self, key: str, settings: ModelSettings, prompt: Prompt, most: int) -> None:
        model, future = self._model(settings), Future[Reply]()
        self._flying[key] = future, most

        def fail(error: Exception) -> None:
            with suppress(InvalidStateError):
                future.set_exception(error)

        def call() -> None:
            try:
                reply = model.complete(prompt)
                reply = replace(reply, text=storable(reply.text[:_LONGEST_REPLY]))
                with closing(self._connect()) as db, db:  # here, so that it is kept even if nobody is left waiting
                    db.execute("INSERT OR REPLACE INTO reply_cache VALUES (?, ?)", (key, json.dumps(asdict(reply))))
                future.set_result(reply)
            except Exception as error:
                fail(error)

        if settings.runs_here:  # it already uses every core
            call()
            return
        # Daemons, so that Ctrl-C doesn't wait for a silent server.
        if settings.url:
            alarm = threading.Timer(patience(settings), fail, [too_slow(settings)])
            alarm.daemon = True
            future.add_done_callback(lambda _: alarm.cancel())
            alarm.start()
        threading.Thread(target=call, daemon=True).start()

    def _stored(self, key: str) -> Reply | None:
        with closing(self._connect()) as db:
            row = self.reuse and db.execute("SELECT reply FROM reply_cache WHERE key = ?", (key,)).fetchone()
        return Reply(**json.loads(row["reply"])) if row else None

    def _key(self, settings: ModelSettings, prompt: Prompt) -> str:
        return sha256(json.dumps([self.describe(settings), asdict(prompt)], sort_keys=True))

    def _model(self, settings: ModelSettings) -> ChatModel:
        if settings not in self._models:
            if settings.llm is not None:
                self._models[settings] = LlamaIndexModel(settings.llm)
            else:
                self._models[settings] = Endpoint(settings) if settings.url else LocalModel(settings, self._precision)
        return self._models[settings]
