"""A workspace's life in any order, against a model of it that is a few dictionaries.

Each claim and each document is one sentence on one subject, so the model knows what the court will say.
"""

import json
import shutil
import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run
from launcher import launch
from tampering import database

from claimcourt import Document, Workspace
from claimcourt.errors import CollisionError
from claimcourt.pipeline.run.claim_tables import ClaimTable, Wanted
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts

CLAIMS = {"tower": "The tower is granite.", "ferry": "The ferry is free."}
WORDINGS = {
    "tower 1": ("The tower is granite.", "The tower is not granite."),
    "tower 2": (
        "Surveys show the old tower is granite throughout.",
        "Surveys show the old tower is not granite at all.",
    ),
    "ferry 1": ("The ferry is free.", "The ferry is not free."),
}
SUBJECTS, NAMES = st.sampled_from(sorted(CLAIMS)), st.sampled_from(sorted(WORDINGS))
ANSWERS = st.sampled_from([None, "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"])
# Around the commit that seals a verdict, and the checkpoint file that follows it.
KILLS = st.sampled_from([("INSERT log", 1), ("INSERT verdict_cache", 1), ("UPDATE docketed", 1), ("os.rename", 1)])


@dataclass(frozen=True)
class Hearing:
    """`cited` has the documents on its subject, and `read` all that the court was shown, each with its text."""

    id: str
    verdict: str
    cited: frozenset
    read: frozenset

    @property
    def outcome(self):
        return self.verdict, self.cited


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(), "workspace")
        self.workspace = Workspace(self.folder)
        self.documents = {}
        self.earlier = []  # the documents before each change
        self.hearings = {subject: {} for subject in CLAIMS}  # by their ids
        self.current = {}
        self.rulings = {}  # the last on each claim, with the hearing that it was made on

    def teardown(self):
        try:
            assert self.workspace.audit_all().passed
            kept = self.workspace.claims()
            with database(self.folder) as db:
                db.execute("UPDATE docketed SET leaves = 0")
            assert self.workspace.claims() == kept, "The log alone must give the same answers."
        finally:
            self.workspace.close()
            shutil.rmtree(self.folder.parent)

    @initialize()
    def begin(self):
        self.workspace.ingest(Document("seals", "Seals breed in autumn."))
        self.become({name: WORDINGS[name][0] for name in ("tower 1", "ferry 1")})
        self.verify("tower")

    @rule(name=NAMES, denies=st.booleans())
    def ingest_or_replace(self, name, denies):
        self.become(self.documents | {name: WORDINGS[name][denies]})

    @rule(name=NAMES)
    def remove(self, name):
        self.become({other: text for other, text in self.documents.items() if other != name})

    @rule()
    def revert(self):
        self.become(self.earlier[-1])

    @rule(subject=SUBJECTS)
    def verify(self, subject):
        self.heard(subject, self.workspace.verify(CLAIMS[subject], effort="fast").verdict_id)

    @rule()
    def recheck(self):
        """Afterwards every claim stands as it would if it were verified now."""
        report = self.workspace.recheck()
        changed = {CLAIMS[one] for one, hearing in self.current.items() if hearing.verdict != self.expected(one)[0]}
        assert ({one.new.claim for one in report.changes}, report.failures) == (changed, [])
        for subject in list(self.current):
            self.heard(subject, self.listed()[subject].verdict_id)

    @precondition(lambda self: self.current)
    @rule(data=st.data(), answer=ANSWERS, has_looked=st.booleans())
    def rule_on_any_hearing(self, data, answer, has_looked):
        subject = data.draw(st.sampled_from(sorted(self.current)))
        hearings = list(self.hearings[subject].values())
        hearing = hearings[data.draw(st.integers(0, len(hearings) - 1))]
        last, on = self.rulings.get(subject, (None, None))
        given = {"reviewer": "Desk", "reason": "Seen.", "overrule": answer}
        if last and not has_looked and on.outcome == hearing.outcome:
            with pytest.raises(CollisionError):
                self.workspace.review(hearing.id, **given)
            return
        made = self.workspace.review(hearing.id, after=last and last.id, **given)
        assert made.verdict == (answer or hearing.verdict)
        self.rulings[subject] = made, hearing

    @rule(subject=SUBJECTS, step=KILLS)
    def kill_a_run(self, subject, step):
        """It leaves the claim as it was, or as it would be."""
        self.workspace.search("seals")  # so that the run has no index to make
        command = "verify", "--claim", CLAIMS[subject], "--effort", "fast", "--workspace", self.folder
        ended, now = launch(*command, status=None, kill_at=step), self.listed().get(subject)
        assert ended.status in (0, -signal.SIGKILL)
        before = self.current.get(subject)
        if not ended.status or (now and now.verdict_id) != (before and before.id):
            self.heard(subject, now.verdict_id)

    @invariant()
    def everything_gives_the_one_standing_answer(self):
        listed, table = self.listed(), ClaimTable(CurrentVerdicts(self.workspace._resources))
        assert listed.keys() == self.current.keys()
        for subject, hearing in self.current.items():
            is_old = any(self.documents.get(name) != text for name, text in hearing.read)
            wanted = hearing.id, hearing.verdict, self.standing(subject), is_old
            for one in (listed[subject], self.workspace.verdict(hearing.id)):
                assert (one.verdict_id, one.verdict, one.standing, one.out_of_date) == wanted
            rating = json.loads(self.workspace.render(hearing.id, "claimreview"))["reviewRating"]["alternateName"]
            assert rating.upper().replace(" ", "_") == self.standing(subject)
            assert CLAIMS[subject] in [row.listing.claim for row in table.rows(Wanted(self.standing(subject)), 0, 9)]
            others = self.hearings[subject].keys() - {hearing.id}
            assert all(self.workspace.verdict(name).superseded_by == hearing.id for name in others)
        assert sorted(table.counts.elements()) == sorted(map(self.standing, self.current))
        queue = {one.claim for one in self.workspace.queue()}
        for subject, (_, on) in self.rulings.items():
            assert (CLAIMS[subject] in queue) == (on.outcome != self.current[subject].outcome)

    def become(self, documents):
        self.workspace.remove(self.documents.keys() - documents.keys()) if self.documents.keys() - documents else None
        self.workspace.ingest([Document(name, text) for name, text in documents.items()])
        self.earlier.append(self.documents)
        self.documents = documents

    def expected(self, subject):
        cited = frozenset((name, text) for name, text in self.documents.items() if name.startswith(subject))
        sides = {"REFUTED" if " not " in text else "SUPPORTED" for _, text in cited}
        return "DISPUTED" if len(sides) == 2 else next(iter(sides), "NOT_ENOUGH_INFO"), cited

    def heard(self, subject, name):
        sources = [one["doc_id"] for one in self.workspace._resources.log.entries(name) if one["kind"] == "source"]
        read = frozenset((one, self.documents.get(one)) for one in sources if one != "seals")
        hearing = Hearing(name, *self.expected(subject), read)
        assert self.hearings[subject].setdefault(name, hearing) == hearing, "A stored verdict was given that is untrue."
        self.current[subject] = hearing

    def standing(self, subject):
        made, on = self.rulings.get(subject, (None, None))
        return made.verdict if made and on.outcome == self.current[subject].outcome else self.current[subject].verdict

    def listed(self):
        found = self.workspace.claims()
        assert len({one.claim for one in found}) == len(found)
        return {subject: one for subject, claim in CLAIMS.items() for one in found if one.claim == claim}


def test_every_claim_has_one_standing_answer_through_any_life(models):
    lives = 8 if settings().derandomize else 150  # pytest --hypothesis-profile long
    run(Life, settings=settings(max_examples=lives, stateful_step_count=25, suppress_health_check=list(HealthCheck)))
