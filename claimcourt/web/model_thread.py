"""The one thread that runs the models. Requests wait their turn, and batches go on between them."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from claimcourt.corpora.textfiles import storable
from claimcourt.errors import ClaimcourtError
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.jobs import Job, Jobs
from claimcourt.web.outside import Outside
from claimcourt.workspace import Workspace

log = logging.getLogger(__name__)

T = TypeVar("T")

MOST_WAITING = 32
_SHARING = 8  # claims from different requests that are heard together
_STOP_SECONDS = 10
_RETRY_SECONDS = 1
_UNFINISHED = ("running", "failed")
_FINISHED = object()


class BusyError(ClaimcourtError):
    """The queue is full."""


@dataclass(eq=False)
class _Task:
    """Some `work`, or else a `claim` to verify, which can share its reading with others that have its `settings`."""

    work: Callable[[Workspace], Any] | None = None
    claim: Claim | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    result: Future[Any] = field(default_factory=Future)


class ModelThread:
    def __init__(self, workspace: Workspace, jobs: Jobs, corpus: str, outside: Outside) -> None:
        """From now on its thread alone uses the workspace and the jobs."""
        self._workspace, self._jobs, self._outside = workspace, jobs, outside
        self._tasks: deque[_Task] = deque()
        self._batches: deque[Job] = deque(job for job in reversed(jobs.all(corpus)) if job.status in _UNFINISHED)
        self._steps: Iterator[None] | None = None
        self._called = threading.Condition()
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, name="models", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """What is left of a batch is taken up at the next start."""
        with self._called:
            self._stopping = True
            self._called.notify()
        self._thread.join(_STOP_SECONDS)

    async def do(self, work: Callable[[Workspace], T]) -> T:
        result: T = await self._ask(_Task(work))
        return result

    async def step_through(self, steps: Iterator[object]) -> None:
        """Long work, a step at a time, so that other requests get their turns between."""
        while True:
            try:
                if await self.do(lambda _: next(steps, _FINISHED)) is _FINISHED:
                    return
            except BusyError:
                await asyncio.sleep(_RETRY_SECONDS)

    async def verify(self, claim: Claim, **settings: Any) -> Verdict:
        claim.statement()
        result: Verdict = await self._ask(_Task(claim=claim, settings=settings | self._outside.options))
        return result

    def take_up(self, job: Job) -> None:
        with self._called:
            self._batches.append(job)
            self._called.notify()

    @property
    def batches_waiting(self) -> int:
        return len(self._batches)

    async def _ask(self, task: _Task) -> Any:
        task.result.set_running_or_notify_cancel()  # accepted, so it is done and recorded even if its client leaves
        with self._called:
            if len(self._tasks) >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING} requests are already waiting. Try again shortly, or send a batch.")
            self._tasks.append(task)
            self._called.notify()
        return await asyncio.wrap_future(task.result)

    def _serve(self) -> None:
        while True:
            with self._called:
                self._called.wait_for(lambda: self._stopping or self._tasks or self._batches)
                if self._stopping and not self._tasks:
                    return
                tasks = self._next_tasks()
            self._run(tasks)
            if self._batches and not self._stopping:
                self._step()

    def _next_tasks(self) -> list[_Task]:
        taken = list(self._tasks)[:1]
        if taken and taken[0].claim:
            taken = [one for one in self._tasks if one.claim and one.settings == taken[0].settings][:_SHARING]
        for task in taken:
            self._tasks.remove(task)
        return taken

    def _run(self, tasks: list[_Task]) -> None:
        try:
            if claims := [task.claim for task in tasks if task.claim]:
                for task, verdict in zip(tasks, self._workspace.verify_many(claims, **tasks[0].settings), strict=True):
                    task.result.set_result(verdict)
            elif tasks and tasks[0].work:
                tasks[0].result.set_result(tasks[0].work(self._workspace))
        except Exception as error:
            for task in (one for one in tasks if not one.result.done()):
                task.result.set_exception(error)

    def _step(self) -> None:
        """One row of the oldest batch."""
        self._steps = self._steps or self._rows(self._batches[0])
        try:
            next(self._steps)
        except Exception as error:
            if not isinstance(error, StopIteration):
                log.error("Batch %s could not be recorded: %s", self._batches[0].id, error)
            self._steps = None
            self._batches.popleft()

    def _rows(self, job: Job) -> Iterator[None]:
        try:
            if self._jobs.is_cancelled(job):
                return
            self._jobs.set_failure(job, None)
            claims = self._jobs.unfinished(job)
            if not self._outside.sources and all(one.context is None for one in claims.values()):
                self._jobs.require_documents()  # the batch's fault and not each row's, so that it can be tried again
            heard = self._workspace.verify_many(list(claims.values()), effort=job.effort, **self._outside.options)
            for number, verdict in zip(claims, heard, strict=True):
                self._jobs.finish(job, number, verdict)
                yield
                if self._jobs.is_cancelled(job):
                    return
        except Exception as error:
            log.debug("Batch %s failed", job.id, exc_info=True)
            self._jobs.set_failure(job, failure_of(error))


def failure_of(error: Exception) -> str:
    """Of work in the background, where there is nobody to raise it to."""
    return storable(str(error) if isinstance(error, ClaimcourtError) else f"Unexpected {error!r}.")
