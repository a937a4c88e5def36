"""One finding of an audit."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "failed", "untrusted", "skipped", "noted"]  # what is noted is no fault of the record's
Outcome = tuple[Status, str]

# What reading a value of the wrong shape can raise. A bundle comes from a stranger, so any of them is a finding.
MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def checked(name: str, test: Callable[[], Outcome]) -> Check:
    try:
        return Check(name, *test())
    except MALFORMED as error:
        return Check(name, "failed", f"a value that it needs is missing or malformed ({error})")


def is_intact(checks: Iterable[Check]) -> bool:
    return all(check.status != "failed" for check in checks)


def has_passed(checks: Iterable[Check]) -> bool:
    return all(check.status not in ("failed", "untrusted") for check in checks)
