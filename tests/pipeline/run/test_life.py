"""A workspace's life in any order, against a model of it that is a few dictionaries.

Each claim and each document is one sentence on one subject, so the model knows what the court will say.
"""

import json
import random
import signal
from dataclasses import dataclass

import pytest
from launcher import launch
from tampering import database

from claimcourt import Document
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
ANSWERS = (None, "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO")
# Around the commit that seals a verdict, and the checkpoint file that follows it.
KILLS = ("INSERT log", "INSERT verdict_cache", "UPDATE docketed", "os.rename")
# Each life is these steps, shuffled. Drawn freely, too few lives would have rulings and changes together.
STEPS = {"ingest_or_replace": 9, "remove": 3, "revert": 6, "verify": 10, "recheck": 4, "rule": 8, "kill_a_run": 4}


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


class Life:
    def __init__(self, workspace, seed):
        self.workspace, self.random = workspace, random.Random(seed)
        self.documents = {}
        self.earlier = []  # the documents before each change
        self.hearings = {subject: {} for subject in CLAIMS}  # by their ids
        self.current = {}
        self.rulings = {subject: [] for subject in CLAIMS}  # each with the hearing that it was made on

    def begin(self):
        self.workspace.ingest(Document("seals", "Seals breed in autumn."))
        self.become({name: WORDINGS[name][0] for name in ("tower 1", "ferry 1")})
        self.verify()

    def ingest_or_replace(self):
        name = self.any(WORDINGS)
        self.become(self.documents | {name: self.any(WORDINGS[name])})

    def remove(self):
        name = self.any(WORDINGS)
        self.become({other: text for other, text in self.documents.items() if other != name})

    def revert(self):
        self.become(self.any(self.earlier[-2:]))

    def verify(self):
        subject = self.any(CLAIMS)
        self.heard(subject, self.workspace.verify(CLAIMS[subject], effort="fast").verdict_id)

    def recheck(self):
        """Afterwards every claim stands as it would if it were verified now."""
        report = self.workspace.recheck()
        changed = {CLAIMS[one] for one, hearing in self.current.items() if hearing.verdict != self.expected(one)[0]}
        assert ({one.new.claim for one in report.changes}, report.failures) == (changed, [])
        for subject in list(self.current):
            self.heard(subject, self.listed()[subject].verdict_id)

    def rule(self):
        """On any hearing of a claim, and not always having seen the last ruling."""
        subject, answer, has_looked = self.any(self.current), self.any(ANSWERS), self.any((True, True, False))
        hearing = self.any([self.current[subject], self.any(self.hearings[subject].values())])
        last, on = self.last_ruling(subject, hearing)
        given = {"reviewer": "Desk", "reason": "Seen.", "overrule": answer}
        if last and not has_looked and on.outcome == hearing.outcome:
            with pytest.raises(CollisionError):
                self.workspace.review(hearing.id, **given)
            return
        made = self.workspace.review(hearing.id, after=last and last.id, **given)
        assert made.verdict == (answer or hearing.verdict)
        self.rulings[subject].append((made, hearing))

    def kill_a_run(self):
        """It leaves the claim as it was, or as it would be."""
        self.workspace.search("seals")  # so that the run has no index to make
        subject, step = self.any(CLAIMS), (self.any(KILLS), 1)
        command = "verify", "--claim", CLAIMS[subject], "--effort", "fast"
        ended, now = launch(*command, status=None, kill_at=step), self.listed().get(subject)
        assert ended.status in (0, -signal.SIGKILL)
        before = self.current.get(subject)
        if not ended.status or (now and now.verdict_id) != (before and before.id):
            self.heard(subject, now.verdict_id)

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
        for subject, hearing in self.current.items():
            if on := self.last_ruling(subject, hearing)[1]:
                assert (CLAIMS[subject] in queue) == (on.outcome != hearing.outcome)

    def any(self, choices):
        return self.random.choice(list(choices))

    def become(self, documents):
        if gone := self.documents.keys() - documents.keys():
            self.workspace.remove(gone)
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

    def last_ruling(self, subject, hearing):
        same = [(made, on) for made, on in self.rulings[subject] if on.outcome == hearing.outcome]
        return (same or self.rulings[subject] or [(None, None)])[-1]

    def standing(self, subject):
        made, on = self.last_ruling(subject, self.current[subject])
        return made.verdict if made and on.outcome == self.current[subject].outcome else self.current[subject].verdict

    def listed(self):
        found = self.workspace.claims()
        assert len({one.claim for one in found}) == len(found)
        return {subject: one for subject, claim in CLAIMS.items() for one in found if one.claim == claim}


@pytest.mark.parametrize("seed", [0, 7, 8, 18])
def test_every_claim_has_one_standing_answer_through_any_life(empty, seed):
    life, steps = Life(empty, seed), [name for name, times in STEPS.items() for _ in range(times)]
    life.random.shuffle(steps)
    for step in ("begin", *steps):
        print(step, life.documents)  # shown if it fails
        getattr(life, step)()
        life.everything_gives_the_one_standing_answer()
    kept = empty.claims()
    with database() as db:
        db.execute("UPDATE docketed SET leaves = 0")
    assert empty.claims() == kept, "The log alone must give the same answers."
    assert empty.audit_all().passed
