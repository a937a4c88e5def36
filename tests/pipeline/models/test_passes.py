import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from claimcourt.pipeline.models.passes import in_passes

INPUTS = [[number] * length for number, length in enumerate([500, 3, 3, 512, 40, 500, 2, 2, 300, 90])]


@pytest.fixture(params=[1, 2, 3, 4])
def threads(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield request.param
    torch.set_num_threads(before)


def first_tokens(group):
    return torch.tensor([tokens[0] for tokens in group])


@pytest.mark.parametrize("count", [1, 2, 6, 10])
def test_each_input_gets_its_own_row_in_order(threads, count):
    assert in_passes(first_tokens, INPUTS[:count], "cpu").tolist() == list(range(count))


def test_passes_share_out_the_threads_and_leave_the_caller_s_number_alone(threads):
    seen = set()

    def watched(group):
        seen.add((torch.get_num_threads(), torch.is_inference_mode_enabled(), threading.current_thread() is caller))
        return first_tokens(group)

    caller = threading.current_thread()
    in_passes(watched, INPUTS, "cpu")
    assert seen == {(threads, True, True) if threads % 2 else (threads // 2, True, False)}
    with ThreadPoolExecutor(1) as later:
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == threads


def test_a_failed_pass_raises_in_the_caller_and_the_next_call_works(threads):
    with pytest.raises(ZeroDivisionError):
        in_passes(lambda _: 1 / 0, INPUTS, "cpu")
    assert len(in_passes(first_tokens, INPUTS, "cpu")) == len(INPUTS)
