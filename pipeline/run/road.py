"""A claim's road, from its text to its sealed record. A question takes the same one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from claimcourt.pipeline.court.defences.safeguards import Safeguards
from claimcourt.pipeline.court.protocols import hold_debate
from claimcourt.pipeline.court.scrutiny import Scrutiny
from claimcourt.pipeline.court.searches import Indexes
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.court import Court, Marks
from claimcourt.pipeline.run.trial import Trial
from claimcourt.provenance import reasons
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.rulings import current

if TYPE_CHECKING:
    from claimcourt.pipeline.court.lookups import Reach

T = TypeVar("T")


def try_claim(
    claim: Claim,
    indexes: Indexes,
    scope: dict[str, Any],
    court: Court,
    seal: Callable[[list[Entry]], T],
    options: Sequence[str] = (),
    marks: Marks | None = None,
    reach: Reach | None = None,
) -> T:
    """`scope` says for the header what `indexes` holds. A question has `options`. A worker is given its `marks`.

    With a `reach`, what the indexes leave open is heard again on what outside sources give.
    """
    text = claim.statement()  # parse
    with Trial(court, court.header_for(text, scope, options), options, indexes, marks, reach) as trial:
        for premises in trial.split, trial.left_open:
            for steps in trial.in_turn(premises()):
                steps.retrieve()
                steps.read()
                summed = trial.figures_settle(steps)
                if steps.pass_gate(summed):
                    hold_debate(steps)  # debate
                if court.rules.defences:
                    Safeguards(steps).apply()
                if not summed:
                    Scrutiny(steps.debate).apply()
            trial.work_out_figures()
        trial.refer_if_doubtful()
        graph = trial.evidence()
        ruling = current.rule(graph)
        why = trial.explain(ruling)
        entries = trial.record(ruling, why, reasons.reason(ruling, why, graph))
    return seal(entries)
