import logging
from itertools import count

import pytest

from claimcourt.corpora import pace


@pytest.mark.parametrize(("streamed", "said"), [(False, ["a.csv: 2 rows so far", "a.csv: 12 rows so far"]), (True, [])])
def test_slow_work_is_reported_from_its_first_seconds_unless_its_caller_does_that(monkeypatch, caplog, streamed, said):
    clock = {"now": 0}
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: clock["now"]}))
    monkeypatch.setattr(pace, "_last_said", -100)
    monkeypatch.setattr(pace.log, "handlers", [caplog.handler])
    monkeypatch.setattr(pace.log, "propagate", False)
    with caplog.at_level(logging.INFO, pace.log.name):
        for _, seconds in zip(pace.reported(range(15), "a.csv", "rows", streamed=streamed), count(2)):
            clock["now"] = seconds
    assert caplog.messages == said
