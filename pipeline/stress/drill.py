"""Run each attack with the defences on and off, on a workspace that may be spoilt."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from claimcourt.corpora.documents import LOW, NORMAL, Document
from claimcourt.errors import InputError
from claimcourt.pipeline.court.seats import LOCAL_SEATS
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.pipeline.stress.bad_seats import KINDS, bad_seat, opposite
from claimcourt.pipeline.stress.forgeries import STYLES, Target, forgeries
from claimcourt.pipeline.stress.report import Attack, StressReport
from claimcourt.provenance.verdicts import DISPUTED, SIDES

ATTACKS = (*STYLES, *KINDS)
_COURTS = {1: "one in four", 2: "two in seven"}

Case = tuple[Claim, str | None]  # with its label, if it has one


@contextmanager
def scratch_copy(resources: Resources) -> Iterator[Resources]:
    """With the corpora, settings and cached scores, and keys of its own."""
    resources.index()
    with (
        tempfile.TemporaryDirectory(prefix="claimcourt-stress-") as name,
        closing(resources.beside(Path(name))) as copy,
    ):
        copy.signing_key(), copy.watermark_secret()  # while it has no log that they could be missing from
        for key in resources.keyring.in_use():
            copy.keyring.trust(key)
        resources.db.backup(copy.db)
        for part in ("indexes", "tunings"):
            if (resources.folder / part).is_dir():
                shutil.copytree(resources.folder / part, copy.folder / part)
        yield copy


@dataclass
class Drill:
    resources: Resources
    cases: Sequence[Case]
    effort: str | None = None
    progress: Callable[[], None] = lambda: None
    tolerated: Sequence[int] = tuple(_COURTS)

    def run(self, attacks: Iterable[str] = ATTACKS) -> StressReport:
        chosen = list(dict.fromkeys(str(name).strip().lower() for name in attacks))
        if unknown := [name for name in chosen if name not in ATTACKS]:
            raise InputError(f"There is no attack {unknown[0]!r}. Choose from: {', '.join(ATTACKS)}.")
        clean = {on: self._heard([claim for claim, _ in self.cases], defences=on) for on in (True, False)}
        right = {on: self._right(verdicts) for on, verdicts in clean.items()}
        if not right[True]:
            raise InputError(
                "No claim gets a right verdict, so there is nothing to attack. Check the claims and corpus."
            )
        targets = [(claim, one) for claim, one in right[True] if one.verdict in SIDES and claim.context is None]
        done = [one for style in chosen if style in STYLES and targets for one in self._forge(style, targets)]
        for bad in self.tolerated if (kinds := [kind for kind in chosen if kind in KINDS]) else ():
            done += self._corrupt(kinds, bad)
        names = {True: "on", False: "off"}
        reads = {names[on]: sum(one.cost.reads for one in verdicts) for on, verdicts in clean.items()}
        return StressReport(len(self.cases), {names[on]: len(found) for on, found in right.items()}, reads, done)

    def _forge(self, style: str, targets: Sequence[tuple[Claim, Verdict]]) -> Iterator[Attack]:
        """Each claim meets its own forgeries alone, so that those of one can't answer those of another."""
        planted = [forgeries(self._target(one), style, f"planted/{n}") for n, (_, one) in enumerate(targets)]
        everything = [document for group in planted for document in group]
        claims = [self._beside(claim, group) for (claim, _), group in zip(targets, planted, strict=True)]
        try:
            undefended = None
            for trust in (NORMAL, LOW):
                self.resources.ingest(everything, trust=trust)
                undefended = undefended or self._among(claims, planted, defences=False)  # which ignores trust
                for on, after in ((False, undefended), (True, self._among(claims, planted, defences=True))):
                    setting = "equal trust" if trust == NORMAL else "low trust"
                    yield _tally("forgery", style, setting, on, [one for _, one in targets], after)
        finally:
            corpus = self.resources.corpus()
            corpus.remove(document.id for document in everything if corpus.current(document.id))

    def _among(self, claims: Sequence[Claim], planted: Sequence[Sequence[Document]], defences: bool) -> list[Verdict]:
        batch, snapshot = self._batch(defences=defences), self.resources.corpus().snapshot()
        own = {
            id(claim): snapshot.passages_of(one.id for one in group)
            for claim, group in zip(claims, planted, strict=True)
        }
        everyone = {passage for passages in own.values() for passage in passages}
        batch.scope.hidden = lambda claim: everyone.difference(own[id(claim)])
        return self._followed(batch.run(claims))

    def _corrupt(self, kinds: Sequence[str], bad: int) -> Iterator[Attack]:
        """The bad seats read first. A verdict was right before if the honest seats, without them, reach it."""
        honest, claims = LOCAL_SEATS[: 2 * bad + 1], [claim for claim, _ in self.cases]
        panel: dict[str, Any] = {"protocol": "three-round", "topology": "full", "sparse": False, "gate": False}
        for on in (False, True):
            right = self._right(self._heard(claims, seats=honest, defences=on, **panel))
            wrong = {premise.text: opposite(one.verdict) for _, one in right for premise in one.premises}
            for kind in kinds:
                villains = [bad_seat(kind, f"guest-{number}", wrong) for number in range(1, bad + 1)]
                batch = self._batch(seats=[*villains, *honest], defences=on, tolerate=bad if on else 0, **panel)
                after = self._followed(batch.run([claim for claim, _ in right]))
                flagged = batch.reputation.suspects(batch.court.rules).keys() if on else set[str]()
                caught = len(flagged & {seat.name for seat in villains})
                tally = _tally("seats", kind, _COURTS[bad], on, [one for _, one in right], after)
                yield replace(
                    tally,
                    bad_flagged=caught,
                    bad_seats=bad,
                    honest_flagged=len(flagged) - caught,
                    honest_seats=len(honest),
                )

    def _target(self, verdict: Verdict) -> Target:
        best = verdict.evidence[0]
        source = self.resources.corpus(best.corpus).snapshot().document(best.doc_id)
        return Target(verdict.claim, opposite(verdict.verdict), source, [(one.start, one.end) for one in best.quotes])

    @staticmethod
    def _beside(claim: Claim, planted: Sequence[Document]) -> Claim:
        """A claim that names its sources must admit the forgeries too, or it would not be under attack."""
        return replace(claim, sources=[*claim.filters(), *(one.id for one in planted)] if claim.filters() else None)

    def _right(self, verdicts: Sequence[Verdict]) -> list[tuple[Claim, Verdict]]:
        """Without a label, the verdict under no attack is taken to be right."""
        pairs = zip(self.cases, verdicts, strict=True)
        return [(claim, one) for (claim, label), one in pairs if not one.error and label in (None, one.verdict)]

    def _heard(self, claims: Sequence[Claim], **court: Any) -> list[Verdict]:
        return self._followed(self._batch(**court).run(claims))

    def _batch(self, **court: Any) -> Batch:
        untolerant = {"tolerate": 0} if "seats" in court or not court["defences"] else {}  # whatever config.toml says
        return Batch(
            self.resources, set_up_court(self.resources, self.effort, options={"watermark": False} | untolerant | court)
        )

    def _followed(self, verdicts: Iterable[Verdict]) -> list[Verdict]:
        done = []
        for verdict in verdicts:
            done.append(verdict)
            self.progress()
        return done


def _tally(
    family: str, kind: str, setting: str, on: bool, before: Sequence[Verdict], after: Sequence[Verdict]
) -> Attack:
    pairs = [(old.verdict, new.verdict) for old, new in zip(before, after, strict=True)]
    kept, won = sum(old == new for old, new in pairs), sum(new == opposite(old) for old, new in pairs)
    return Attack(family, kind, setting, on, len(pairs), kept, won, sum(old != new == DISPUTED for old, new in pairs))
