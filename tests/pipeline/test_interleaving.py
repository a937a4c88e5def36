import asyncio
from concurrent.futures import Future
from functools import partial

from claimcourt.pipeline.interleaving import in_order, wait_for_any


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
