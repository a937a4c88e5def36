"""Who sits, under which protocol, and how much work a claim may get."""

from __future__ import annotations

from dataclasses import dataclass, replace

from claimcourt.errors import InputError
from claimcourt.pipeline.court.seats import LOCAL_SEATS, Seat
from claimcourt.retrievers.progressive import OPENING_SHORTLISTS


@dataclass(frozen=True)
class Rules:
    effort: str
    seats: tuple[Seat, ...]  # the first one reads every exhibit that it hears of
    opening: int  # sources read before any debate
    contested: int  # exhibits that a local seat may read afresh in one turn
    worth_contesting: float  # beyond the first, the least chance that an exhibit takes a side
    rounds: int
    debate_from: float  # the gate's chance that debate changes the verdict, from which there is one round
    full_debate_from: float  # and from which every seat sits, for up to all the rounds
    settled_at: float = 0.85
    stop_when_stable: bool = True
    most_turns: int = 20
    contra: bool = True
    rotation: bool = True
    challenges: bool = True
    joint: bool = True  # whether sources that settle nothing alone are read together
    protocol: str = "rotating"
    topology: str = "full"
    sparse: bool = False
    gate: bool = True  # whether the gate may cut a debate short, or call it off
    gate_chooses_seats: bool = False
    watermark: bool = True
    figures: bool = False  # whether that seat may join. The readers are fitted without it.
    quorum: int | None = None  # the fewest seats that may rule; by default, more than half
    shortlists: tuple[int, ...] = OPENING_SHORTLISTS
    defences: bool = True
    tolerate: int = 0  # seats that may behave in any way at all
    referee: Seat | None = None  # a language model that doesn't sit, and is asked about what is left in doubt
    refer_below: float = 0.8  # the confidence under which it is

    @property
    def explains_fully(self) -> bool:
        """Whether readers also test the words that no source states, and trim the citations that only agree."""
        return self.effort != "fast"

    @property
    def as_fitted(self) -> bool:
        """Whether this is the court that ruling version 1 has weights for."""
        usual = (self.protocol, self.topology, self.sparse, self.tolerate) == ("rotating", "full", False, 0)
        return usual and self.seats in (LOCAL_SEATS[:1], LOCAL_SEATS[:2], LOCAL_SEATS[:3])


_BY_EFFORT = {
    "fast": Rules("fast", LOCAL_SEATS[:2], 2, 1, 1.0, 1, 0.5, 1.0, shortlists=(6, 3)),
    "standard": Rules("standard", LOCAL_SEATS[:3], 3, 2, 0.3, 2, 0.1, 0.2),
    "thorough": Rules("thorough", LOCAL_SEATS[:3], 4, 2, 0.1, 6, 0.0, 0.0, settled_at=0.95, stop_when_stable=False),
}


def rules_for(effort: str) -> Rules:
    if effort not in _BY_EFFORT:
        raise InputError(f"There is no effort {effort!r}. Choose one of: {', '.join(_BY_EFFORT)}.")
    return _BY_EFFORT[effort]


def undebated(rules: Rules) -> Rules:
    """The same retrieval and first reading, and nothing after them. Later seats only stand in for one that fails."""
    return replace(rules, rounds=0, protocol="rotating", sparse=False, quorum=rules.quorum if rules.tolerate else 1)


def thrifty(rules: Rules) -> Rules:
    """For a sparse debate. On held-out train claims this nearly halves its reading, at the same accuracy."""
    if rules.effort != "standard":
        return rules
    return replace(rules, contested=1, debate_from=0.2, full_debate_from=0.4)
