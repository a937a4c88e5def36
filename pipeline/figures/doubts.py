"""Why the programs give no answer: another row fits as well, the sum can't be done, or not every row was read."""

from __future__ import annotations

from claimcourt.pipeline.figures.cells import MOST_ROWS
from claimcourt.pipeline.figures.chooser import Choice, opposite
from claimcourt.pipeline.figures.figure_options import Reckoned
from claimcourt.pipeline.figures.ledger import Ledger
from claimcourt.pipeline.figures.parts import parts_of
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED

_LIKELY = 0.5


def doubt_of(claim: str, choice: Choice[Reckoned], ledger: Ledger) -> str | None:
    too_long = f"totals and ranks no more than {MOST_ROWS:,} rows"
    return _doubt(choice) or (too_long if _needs_unread_rows(claim, ledger) else None)


def rival_of(choice: Choice[Reckoned], side: str) -> Reckoned | None:
    """The same sum on other rows of that table, if it comes out the other way and the words fit it as well."""
    others = [one.program for part in choice.parts for _, one in part if one.program and one.outcome == opposite(side)]
    pairs = ((chosen, other) for chosen in choice.programs(side) for other in others if _is_beside(chosen, other))
    for chosen, other in pairs:
        # "Profit" is short for "Net profit", but also for "Operating profit".
        is_short = any(key.words - chosen.part.claimed for key in chosen.program.named[0].keys[1:])
        if (chosen.is_loose and not other.is_loose) or (side == REFUTED and is_short and not other.left):
            return other
    return None


def _is_beside(one: Reckoned, other: Reckoned) -> bool:
    ours, theirs = one.program.named[0], other.program.named[0]
    is_same_sum = one.part is other.part and one.program.kind == other.program.kind
    is_elsewhere = set(one.program.named) != set(other.program.named)
    return is_same_sum and is_elsewhere and ours.around is theirs.around and ours.period == theirs.period


def _doubt(choice: Choice[Reckoned]) -> str | None:
    """Why the likeliest programs give no answer, if they are likely at all."""
    if choice.chance(choice.side) > _LIKELY and (rival := rival_of(choice, choice.side)):
        [chosen] = (one for one in choice.programs(choice.side) if one.part is rival.part)
        names = [cell.name for one in (chosen, rival) for cell in one.program.named]
        if len(differing := [name for name in names if names.count(name) == 1]) > 1:
            return _which(differing[0], differing[-1])
    for part in choice.parts:
        likely = [(chance, one) for chance, one in part if one.program and chance > 0.2]
        if likely and likely[0][1].outcome == NOT_ENOUGH_INFO and likely[0][1].program:
            return likely[0][1].program.doubt
        named = {one.program.program.named[0].name: one.outcome for _, one in likely if one.program}
        if len(set(named.values())) > 1 and not any(
            one.program and one.program.program.named[0].around.is_prose for _, one in likely
        ):
            return _which(*list(named)[:2])
    return None


def _which(first: str, second: str) -> str:
    return f'can\'t tell which cell is meant: "{first}" or "{second}"'


def _needs_unread_rows(claim: str, ledger: Ledger) -> bool:
    takes_all = any(part.extreme or part.cues.keys() & {"sum", "mean"} for part in parts_of(claim))
    return takes_all and any(cell.around.partial for cell in ledger.cells)
