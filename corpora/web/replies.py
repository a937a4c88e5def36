"""What comes of a request: a reply, or an error that says what kind of failure it was."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from claimcourt.errors import ClaimcourtError

# Gone for good; behind a login, a paywall or a consent page; not tried, by our rules or the site's;
# no usable answer this time; and fetched, but with no text that can be read.
Problem = Literal["dead", "closed", "refused", "unreachable", "unreadable"]


class FetchError(ClaimcourtError):
    """The message is a clause without a full stop, such as "example.org answered 404 Not Found"."""

    def __init__(self, cause: str, problem: Problem = "unreachable") -> None:
        super().__init__(cause)
        self.problem = problem


class BusyError(FetchError):
    """A service said in its reply that it can't answer just now. It is asked again, as after a 503."""


@dataclass(frozen=True)
class Reply:
    """`time` is when it came, in UTC. `private` says that it came from a private address."""

    url: str
    status: int
    headers: dict[str, str]  # those that are used, in lower case
    body: bytes = field(repr=False)
    time: str
    private: bool = False
