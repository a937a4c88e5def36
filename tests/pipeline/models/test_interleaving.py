import asyncio
from concurrent.futures import Future
from functools import partial

import pytest

from claimcourt.pipeline.models.interleaving import Gatherer, in_order, wait_for_any


def relay(count):
    """Each job but the last can finish only after the next has."""
    batons = [Future() for _ in range(count)]
    batons[-1].set_result(None)

    def job(number):
        wait_for_any([batons[number]])
        if number:
            batons[number - 1].set_result(None)
        return number

    return [partial(job, number) for number in range(count)]


def test_results_keep_their_order_when_jobs_finish_in_reverse():
    assert list(in_order(relay(4), 4)) == [0, 1, 2, 3]


def test_jobs_nest_and_run_inside_a_caller_s_event_loop():
    async def caller():
        return list(in_order([lambda: list(in_order(relay(2), 2))] * 2, 2))

    assert asyncio.run(caller()) == [[0, 1], [0, 1]]


def test_work_that_never_waits_is_not_read_ahead():
    started = []
    assert next(in_order((partial(started.append, number) for number in range(9)), 4)) is None
    assert started == [0]


def sharing(gatherer, batches, *asked):
    def doubled(numbers):
        batches.append(numbers)
        return [2 * number for number in numbers]

    def job(numbers):
        try:
            return gatherer.together("model", doubled, numbers)
        except TypeError:
            return "failed"

    return in_order((partial(job, numbers) for numbers in asked), 8)


def test_jobs_share_one_batch_in_which_nothing_is_read_twice():
    batches = []
    assert list(sharing(Gatherer(), batches, [1, 2], [2], [3])) == [[2, 4], [4], [6]]
    assert batches == [[1, 2, 3]]


def test_a_bad_input_fails_its_own_job_alone():
    assert list(sharing(Gatherer(), [], [1], [None], [3])) == [[2], "failed", [6]]


def test_an_abandoned_batch_leaves_nothing_for_the_next():
    gatherer, batches = Gatherer(), []
    waiting = [partial(gatherer.together, "model", list, [number]) for number in (7, 8)]
    results = in_order([*waiting, partial(int, "not a number")], 8)
    with pytest.raises(ValueError, match="not a number"):
        next(results)
    assert list(sharing(gatherer, batches, [1])) == [[2]]
    assert batches == [[1]]
