"""Who has most to add, and how far the seats agree (after S2-MAD). Neither costs a call or a reading."""

from __future__ import annotations

from collections import Counter

from claimcourt.pipeline.court.floor import Floor
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.provenance.rulings.v1 import NOT_ENOUGH_INFO

SPARSE_SPEAKERS = 3
CONVERGED_ABOVE = 0.9
_MOST_COUNTED = 4  # exhibits, in a bid
_UNTOLD, _UNREAD, _SILENT_SO_FAR, _UNANSWERED = 3.0, 0.5, 1.0, 1.5


def most_to_add(floor: Floor, number: int) -> list[tuple[Seat, float]]:
    """Every seat with its bid, highest first. A seat that has spoken and heard nothing new since bids 0."""
    bids = [(seat, _bid(floor, seat, number)) for seat in floor.seats]
    return sorted(bids, key=lambda pair: (-pair[1], -pair[0].say))


def has_converged(floor: Floor) -> bool:
    """Whether the leading answer has over nine tenths of the stated confidence, and no seat has untold evidence."""
    held: Counter[str] = Counter()
    for position in floor.positions().values():
        held[position["verdict"]] += max(position["confidence"], 1)
    # Missing evidence is nothing to agree on until somebody has searched again.
    unsearched = NOT_ENOUGH_INFO in held and not any(position["round"] for position in floor.positions().values())
    untold = any(floor.is_unheard(one) for seat in floor.seats for one in floor.briefing(Turn(0, seat, "")).exhibits)
    return not (untold or unsearched) and max(held.values(), default=0) > CONVERGED_ABOVE * held.total()


def _bid(floor: Floor, seat: Seat, number: int) -> float:
    briefing = floor.briefing(Turn(number, seat, ""))
    bid = sum(_UNTOLD if floor.is_unheard(exhibit) else _UNREAD for exhibit in floor.unseen(briefing)[:_MOST_COUNTED])
    last = floor.last_turn(seat)
    if last is None:
        return bid + _SILENT_SO_FAR
    heard = [floor.graph[name] for name in briefing.heard]
    # Only a change of mind or a first answer is news, or two seats that disagree would answer each other for ever.
    answered = {(one["seat"], one.get("verdict")) for one in map(floor.graph.__getitem__, last["heard"])}
    others = [one for one in heard if one["move"] == "argue" and one["seat"] != seat.name]
    news = any(one["verdict"] != last["verdict"] and (one["seat"], one["verdict"]) not in answered for one in others)
    return bid + _UNANSWERED * news
