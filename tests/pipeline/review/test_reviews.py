import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import stranger
from click.testing import CliRunner

from claimcourt import Claim, ClaimcourtError, Document, Workspace, audit_bundle
from claimcourt.cli import main

BEACH, TOWER = "The beach is safe.", "The tower is granite."
SIGNED = {"reviewer": "Night desk", "reason": "The survey is newer."}


@pytest.fixture
def beach(town):
    return town.verify(BEACH).verdict_id


def exhibit_of(workspace, verdict_id, doc_id):
    named = {entry["id"]: entry for entry in workspace.audit(verdict_id).entries}
    return next(
        name for name, one in named.items() if one["kind"] == "exhibit" and named[one["source"]]["doc_id"] == doc_id
    )


def test_the_queue_has_the_doubtful_verdicts_least_sure_first_until_they_are_ruled_on(town, beach):
    town.ingest(Document("rumour", "The quay is closed.", trust="low"))
    flagged, sure = town.verify("The quay is closed."), town.verify(TOWER)
    queue = town.queue()
    assert {one.verdict_id for one in queue} == {beach, flagged.verdict_id} != {sure.verdict_id}
    assert queue[0].confidence <= queue[1].confidence
    assert town.review(beach, **SIGNED).verdict == "DISPUTED"
    assert [one.verdict_id for one in town.queue()] == [flagged.verdict_id]


def test_an_overruling_is_a_signed_leaf_that_every_export_shows_beside_the_court_s(town, beach, cli, write):
    ruling = town.review(beach, overrule="refuted", **SIGNED)
    again = town.verify(BEACH)
    assert (again.verdict_id, again.verdict, again.human_ruling) == (beach, "DISPUTED", ruling)
    for kind in ("bundle", "markdown", "graphml", "prov", "claimreview"):
        assert all(words in town.render(beach, kind).lower() for words in ("night desk", "refuted", "disputed")), kind
    assert town.render(beach, "transcript").endswith("with REFUTED: The survey is newer.\n")
    assert "Night desk overruled the court with REFUTED" in cli("audit", ruling.id).stdout
    cli("verify", write("c.txt", BEACH), "-o", "out.csv")
    [row] = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["verdict"], row["human_verdict"], row["human_reviewer"]) == ("DISPUTED", "REFUTED", "Night desk")
    assert ((whole := town.audit_all()).passed, whole.verdicts) == (True, 1)


def test_striking_an_exhibit_gives_the_ruling_without_it(town, beach):
    first = town.review(beach, strike=exhibit_of(town, beach, "council").lower(), **SIGNED)
    second = town.review(beach, strike=exhibit_of(town, beach, "survey"), after=first.id, **SIGNED)
    assert (first.verdict, second.verdict) == ("REFUTED", "NOT_ENOUGH_INFO")
    stranger.verify(json.loads(town.render(beach, "bundle", reveal_marks=True)), town.public_key())


@pytest.mark.parametrize(
    "change",
    [
        lambda reviews: reviews[1]["entry"].update(verdict="SUPPORTED"),
        lambda reviews: reviews.pop(0),
        lambda reviews: reviews.reverse(),
        lambda reviews: reviews.clear(),
    ],
)
def test_a_bundle_whose_rulings_were_changed_fails(town, beach, write, change):
    town.review(beach, overrule="REFUTED", after=town.review(beach, **SIGNED).id, **SIGNED)
    bundle = json.loads(town.render(beach, "bundle"))
    assert len(audit_bundle(write("b.json", json.dumps(bundle))).reviews) == 2
    change(bundle["reviews"])
    assert not audit_bundle(write("b.json", json.dumps(bundle))).intact


def test_a_ruling_changed_in_the_database_is_noticed(town, beach):
    town.review(beach, overrule="REFUTED", **SIGNED)
    with closing(sqlite3.connect(".claimcourt/claimcourt.sqlite3")) as db, db:
        db.execute("UPDATE entries SET body = replace(body, 'Night', 'Day')")
    assert not town.audit_all().intact
    assert not town.audit(beach).intact
    for look in (lambda: town.render(beach, "markdown"), lambda: town.verdict(beach)):
        with pytest.raises(ClaimcourtError, match="has changed"):
            look()


def test_of_reviewers_who_collide_one_rules_and_the_others_are_told(town, beach):
    def rule(number):
        with Workspace() as own:
            try:
                return own.review(beach, reviewer=f"Desk {number}", reason="Seen.").action
            except ClaimcourtError as error:
                return "told" if "has already confirmed DISPUTED" in str(error) else error

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(rule, range(4))) == ["confirm", "told", "told", "told"]


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"reviewer": " "}, "needs a name"),
        ({"reason": "x" * 5000}, "over the limit"),
        ({"overrule": "maybe"}, "Use one of"),
        ({"strike": "E99"}, "Those that stand are: E1"),
        ({"after": "abc"}, "Nobody has ruled"),
    ],
)
def test_a_bad_ruling_is_refused_and_not_recorded(town, beach, given, complaint):
    with pytest.raises(ClaimcourtError, match=complaint):
        town.review(beach, **SIGNED | given)
    assert town.verdict(beach).human_ruling is None


def test_rulings_serve_as_labels(town, beach, cli):
    cli("review", beach, "--overrule", "Refuted", "--name", "Night desk", "--reason", "Newer.")
    town.review(town.verify(Claim("The gate is open.", context="The gate is open.")).verdict_id, **SIGNED)
    cli("review", "--export", "labels.jsonl")
    confusion = town.evaluate("labels.jsonl").confusion
    assert (confusion["REFUTED"]["DISPUTED"], confusion["SUPPORTED"]["SUPPORTED"]) == (1, 1)


def test_the_queue_is_walked_at_a_prompt(town, beach, cli):
    assert beach in cli("review").stdout
    result = CliRunner().invoke(main, ["review", "--walk"], input="Night desk\no\nperhaps\nWhy.\no\nfalse\nNewer.\n")
    assert "Use one of" in result.stderr
    assert (town.verdict(beach).human_ruling.verdict, town.queue()) == ("REFUTED", [])


def test_a_ruling_that_follows_its_claim_is_exported_and_not_undone_unseen(town, beach):
    ruling = town.review(beach, overrule="REFUTED", **SIGNED)
    town.ingest(Document("seals", "Seals breed in autumn."))
    again = town.verify(BEACH).verdict_id
    assert f"on its other verdict {beach}" in town.render(again, "markdown")
    assert json.loads(town.render(again, "claimreview"))["reviewRating"]["alternateName"] == "Refuted"
    with pytest.raises(ClaimcourtError, match="has already overruled"):
        town.review(again, **SIGNED)
    assert town.review(again, after=ruling.id, **SIGNED).verdict == "DISPUTED"
    assert town.audit_all().passed


def test_a_ruling_as_of_a_date_is_no_label(town):
    town.review(town.verify(TOWER, as_of="2020").verdict_id, **SIGNED)
    assert town.export_labels("labels.jsonl") == 0
