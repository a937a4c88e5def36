"""Who has most to add, and how far the seats agree (after S2-MAD). Neither costs a call or a reading."""

from __future__ import annotations

from collections import Counter

from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO

SPARSE_SPEAKERS = 3
CONVERGED_ABOVE = 0.9
_MOST_COUNTED = 4  # exhibits, in a bid
_UNTOLD, _UNREAD, _SILENT_SO_FAR, _UNANSWERED = 3.0, 0.5, 1.0, 1.5


def most_to_add(debate: Debate, number: int) -> list[tuple[Seat, float]]:
    """Every seat with its bid, highest first. A seat that has spoken and heard nothing new since bids 0."""
    bids = [(seat, _bid(debate, seat, number)) for seat in debate.seats]
    return sorted(bids, key=lambda pair: (-pair[1], -pair[0].say))


def has_converged(debate: Debate) -> bool:
    """Whether the leading answer has over nine tenths of the stated confidence, and no seat has untold evidence."""
    held: Counter[str] = Counter()
    for position in debate.positions().values():
        held[position["verdict"]] += max(position["confidence"], 1)
    # Missing evidence is nothing to agree on until somebody has searched again.
    unsearched = NOT_ENOUGH_INFO in held and not any(position["round"] for position in debate.positions().values())
    untold = any(debate.is_unheard(one) for seat in debate.seats for one in debate.briefing(Turn(0, seat, "")).exhibits)
    return not (untold or unsearched) and max(held.values(), default=0) > CONVERGED_ABOVE * held.total()


def _bid(debate: Debate, seat: Seat, number: int) -> float:
    briefing = debate.briefing(Turn(number, seat, ""))
    bid = sum(_UNTOLD if debate.is_unheard(exhibit) else _UNREAD for exhibit in debate.unseen(briefing)[:_MOST_COUNTED])
    last = debate.last_turn(seat)
    if last is None:
        return bid + _SILENT_SO_FAR
    heard = [debate.graph[name] for name in briefing.heard]
    # Only a change of mind or a first answer is news, or two seats that disagree would answer each other for ever.
    answered = {(one["seat"], one.get("verdict")) for one in (debate.graph[name] for name in last["heard"])}
    others = [one for one in heard if one["move"] == "argue" and one["seat"] != seat.name]
    news = any(one["verdict"] != last["verdict"] and (one["seat"], one["verdict"]) not in answered for one in others)
    return bid + _UNANSWERED * news
