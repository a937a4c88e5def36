"""One claim, one standing answer."""

import json
from pathlib import Path

import pytest
from launcher import Running

from claimcourt import Document, Workspace
from claimcourt.annotating import annotating
from claimcourt.errors import CollisionError
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile, read_claims
from claimcourt.pipeline.review import recheck

TOWER, BEACH = "The tower is granite.", "The beach is safe."
SIGNED = {"reviewer": "Desk", "reason": "Seen."}
NOT_GRANITE, SEALS = Document("tower", "The tower is not granite."), Document("seals", "Seals breed in autumn.")


def standing(workspace):
    return [(one.verdict_id, one.standing, one.out_of_date) for one in workspace.claims()]


def exhibit_of(workspace, name, doc_id):
    entries = {one["id"]: one for one in workspace.audit(name).entries}
    exhibits = (one for one in entries.values() if one["kind"] == "exhibit")
    return next(one["id"] for one in exhibits if entries[one["source"]]["doc_id"] == doc_id)


def statements(workspace, work):
    seen = []
    workspace._resources.db.set_trace_callback(seen.append)
    work()
    workspace._resources.db.set_trace_callback(None)
    return len(seen)


@pytest.mark.parametrize("again", [lambda town: town.verify(TOWER), Workspace.recheck])
def test_a_document_that_is_changed_back_brings_its_verdict_back(town, again):
    first, original = town.verify(TOWER).verdict_id, town.document("tower")
    town.ingest(NOT_GRANITE)
    second = town.verify(TOWER).verdict_id
    town.ingest(original)
    assert standing(town) == [(second, "REFUTED", True)]
    again(town)
    assert standing(town) == [(first, "SUPPORTED", False)] and town.verdict(second).superseded_by == first
    assert town.recheck().heard == 0 and town.audit_all().passed


def test_rulings_on_two_hearings_of_one_claim_collide_and_every_download_has_the_last(town):
    old = town.verify(BEACH).verdict_id
    town.ingest(SEALS)
    new = town.verify(BEACH).verdict_id
    first = town.review(new, overrule="SUPPORTED", **SIGNED)
    with pytest.raises(CollisionError):
        town.review(old, overrule="REFUTED", **SIGNED)
    town.review(old, overrule="REFUTED", after=first.id, **SIGNED)
    ratings = [json.loads(town.render(one, "claimreview"))["reviewRating"]["alternateName"] for one in (old, new)]
    assert ratings == ["Refuted"] * 2 and standing(town) == [(new, "REFUTED", False)]
    noted = [{check.name: check.detail for check in town.audit(one).checks}["standing"] for one in (old, new)]
    assert noted == [
        f"the claim's current verdict is {new}",
        f"the last ruling on the claim is REFUTED by Desk, on {old}",
    ]


def test_a_strike_holds_when_the_claim_is_heard_again_and_confirming_keeps_it(town):
    old = town.verify(BEACH).verdict_id
    strike = town.review(old, strike=exhibit_of(town, old, "council"), **SIGNED)
    town.ingest(SEALS)
    new = town.verify(BEACH)
    assert (new.standing, new.human_ruling.struck) == ("REFUTED", [exhibit_of(town, new.verdict_id, "council")])
    town.report(new.verdict_id, "report.html")
    page = Path("report.html").read_text("utf-8")
    assert (page.count(">Struck<"), page.count(">Relied on<")) == (1, 1)
    assert town.review(new.verdict_id, after=strike.id, **SIGNED).verdict == "REFUTED"


def test_a_ruling_comes_back_with_its_evidence_whatever_was_ruled_in_between(town):
    first, original = town.verify(TOWER).verdict_id, town.document("tower")
    overrule = town.review(first, overrule="DISPUTED", **SIGNED)
    town.ingest(NOT_GRANITE)
    town.review(town.verify(TOWER).verdict_id, **SIGNED)
    town.ingest(original)
    assert (town.verify(TOWER).human_ruling, standing(town)) == (overrule, [(first, "DISPUTED", False)])
    assert town.review(first, after=overrule.id, **SIGNED).verdict == "SUPPORTED" and town.audit_all().passed


def test_a_strike_leaves_an_overrule_standing(town):
    name = town.verify(BEACH).verdict_id
    overrule = town.review(name, overrule="NOT_ENOUGH_INFO", **SIGNED)
    town.review(name, strike="E1", after=overrule.id, **SIGNED)
    assert standing(town) == [(name, "NOT_ENOUGH_INFO", False)] and town.audit_all().passed


def test_the_terminal_s_totals_and_a_marked_draft_go_by_the_ruling_and_a_gate_by_the_court(town, cli, write):
    town.review(town.verify(TOWER).verdict_id, overrule="REFUTED", reviewer="Desk", reason="It is concrete.")
    said = cli("verify", write("claims.txt", TOWER), "--fail-on", "refuted").stderr
    assert "1 REFUTED" in said and "1 of them is counted as a reviewer ruled" in said
    checked = cli("check", "claims.txt", "-o", "marked.html", "--fail-on", "refuted")
    assert "1 REFUTED" in checked.stderr and "It is concrete." in Path("marked.html").read_text("utf-8")
    row = json.loads(cli("check", "claims.txt", "--json").stdout)
    assert (row["verdict"], row["human_ruling"]["verdict"]) == ("SUPPORTED", "REFUTED")


def test_two_runs_at_once_seal_one_verdict_a_claim(town, write):
    write("claims.txt", "\n".join(f"The tower has lamp w{number}." for number in range(10)))
    with Running("verify", "claims.txt", pause_at=("read", 1)) as first:
        first.wait_until_paused()
        list(town.verify_many("claims.txt"))
        assert first.finish().status == 0
    assert len(town.claims()) == town.audit_all().verdicts == 10


def test_a_stored_verdict_costs_the_same_however_many_other_claims_have_rulings(town):
    town.verify(TOWER)
    before = statements(town, lambda: town.verify(TOWER))
    for verdict in town.verify_many([f"The tower has lamp w{number}." for number in range(5)]):
        town.review(verdict.verdict_id, **SIGNED)
    assert statements(town, lambda: town.verify(TOWER)) <= before


def test_a_recheck_looks_only_at_what_a_change_could_affect_and_only_once(town, monkeypatch):
    list(town.verify_many([TOWER, "The ferry is free."]))
    looked_at, newer = [], recheck._newer_documents
    monkeypatch.setattr(recheck, "_newer_documents", lambda *given: (looked_at.append(given[2].text), newer(*given))[1])
    town.remove("tower")
    assert (town.recheck().outdated, looked_at) == (2, [TOWER])
    town.ingest(SEALS)
    town.recheck(), looked_at.clear(), town.recheck()
    assert looked_at == []
    town.ingest(Document("fares", "The ferry is free."))
    assert [one.new.verdict for one in town.recheck().changes] == ["DISPUTED"]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_batch_that_began_earlier_does_not_hide_a_verdict_on_the_newer_corpus(town, is_stored):
    if is_stored:
        town.verify(TOWER)
    rows = town.verify_many(iter([BEACH, TOWER]))
    next(rows)
    with Workspace() as other:
        other.ingest(Document("survey of the tower", "The tower is not granite."))
        newer = other.verify(TOWER).verdict_id
    assert ((late := next(rows)).verdict, late.superseded_by) == ("SUPPORTED", newer)
    assert (newer, "DISPUTED", False) in standing(town) and town.audit_all().passed


def test_an_export_and_the_terminal_say_that_a_verdict_is_out_of_date(town, cli):
    name = town.verify(TOWER).verdict_id
    assert "Out of date" not in town.render(name, "markdown") + town.render(name, "claimreview")
    town.ingest(NOT_GRANITE)
    for said in ("tower has been changed", "heard again"):
        for text in (town.render(name, "markdown"), town.render(name, "claimreview")):
            assert "Out of date" in text and said in text
        assert "Out of date" in cli("review", name).stdout
        town.recheck()


def test_the_user_s_own_spreadsheet_leads_with_the_standing_answer_or_says_that_it_is_out_of_date(town, write):
    name = town.verify(TOWER).verdict_id
    town.review(name, overrule="REFUTED", **SIGNED)
    file = RowFile(write("claims.csv", f"claim\n{TOWER}"))
    for expected in ("REFUTED (by a reviewer; the court found SUPPORTED),,", "OUT OF DATE (was REFUTED"):
        with annotating(file, ParsedRows(read_claims(file)), Path("out.csv")) as note:
            note(town.verdict(name))
        assert f"{TOWER},{expected}" in Path("out.csv").read_text("utf-8")
        town.ingest(NOT_GRANITE)
