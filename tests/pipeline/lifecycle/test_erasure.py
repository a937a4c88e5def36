import json
import shutil
from pathlib import Path

import pytest
import stranger
from tampering import WORKSPACE, database, failures, statuses

from claimcourt import Claim, ClaimcourtError, Document, Workspace, audit_bundle
from claimcourt.provenance import leaves
from claimcourt.provenance.log import Log

CLAIM = "The harbour master is ill."
SECRETS = (b"quenby", b"zanthoma", b"xerostomia", b"vellacott", b"73519")
FIRST = "# Vellacott file\n\nThe harbour master is ill with zanthoma, says Quenby."
SECOND = f"{FIRST} The harbour master has xerostomia.\n\n| Post | Pay in 2024 |\n|---|---|\n| Pilot | 73519 |\n"


def traces(secrets=SECRETS):
    """In every file as it lies, and in the records that are compressed."""
    with database() as db:
        records = [
            json.dumps(Log(db).entries(name)).encode() for (name,) in db.execute("SELECT id FROM log").fetchall()
        ]
    files = {str(path): path.read_bytes() for path in WORKSPACE.rglob("*") if path.is_file()}
    everything = files | {"records": b"".join(records)}
    return [(where, secret) for where, content in everything.items() for secret in secrets if secret in content.lower()]


@pytest.fixture
def heard(town, write, llm_seats, monkeypatch):
    """Two versions of a document, read by local seats, by a language model and by the figures seat."""
    monkeypatch.setattr(leaves, "LOOSE_LEAVES", 2)
    town.ingest(write("staff.md", FIRST))
    names = [town.verify(CLAIM).verdict_id]
    town.ingest(write("staff.md", SECOND))
    names.append(town.verify(CLAIM, seats=[*llm_seats("a"), "scout"]).verdict_id)
    names.append(town.verify("The pay of the pilot in 2024 was over 1000.").verdict_id)
    names.append(town.verify(Claim(CLAIM, context=town.document("staff.md").text)).verdict_id)
    town.review(names[1], strike="E1", reviewer="Desk", reason="It is private.")
    write("before.checkpoint", town.checkpoint())
    return names


def test_no_file_keeps_the_text_and_the_log_still_audits(town, heard, cli, write):
    before = [town.verdict(name).verdict for name in heard]
    assert {secret for _, secret in traces()} == set(SECRETS)
    said = cli("corpus", "erase", "staff.md")
    assert "2 stored texts, and what was read in 4 verdicts" in said.stdout
    assert "can't be recalled: backups, bundles" in said.stderr and "Your own file staff.md" in said.stderr
    assert traces() == []
    audit = town.audit_all(since="before.checkpoint")
    assert (audit.passed, audit.verdicts, statuses(audit)["erasures"]) == (True, 4, "noted")
    assert [town.verdict(name).verdict for name in heard] == before
    assert town.verdict(heard[0]).reason.startswith("The explanation was erased with staff.md")
    for name in heard:
        bundle = town.render(name, "bundle", with_sources=True, reveal_marks=True)
        assert ((one := audit_bundle(write("b.json", bundle), replay=True)).passed, statuses(one)["erasure"]) == (
            True,
            "noted",
        )
        stranger.verify(json.loads(bundle), town.public_key())
        town.report(name, "report.html")
        assert "erased with" in Path("report.html").read_text("utf-8")
        assert all(town.render(name, kind) for kind in ("markdown", "transcript", "graphml", "prov", "claimreview"))
        cli("audit", name)
    assert "were erased" in cli("blame", heard[2], status=2).stderr
    assert "staff.md" not in {hit.doc_id for hit in town.search(CLAIM)}
    assert [change.new.verdict for change in town.recheck().changes] == ["NOT_ENOUGH_INFO"]
    assert traces() == []


def test_other_documents_passages_stay_and_a_second_erasure_audits_too(town):
    name = town.verify("The beach is safe.").verdict_id
    town.erase("survey")
    quotes = {one.doc_id: one.quotes[0].text for one in town.verdict(name).evidence}
    assert quotes == {"council": "The beach is safe.", "survey": "[erased with survey]"}
    town.erase("council")
    assert "Lifeguards" not in town.render(name, "bundle", with_sources=True)
    assert town.audit(name).passed and town.audit_all().passed


@pytest.mark.parametrize(
    "change",
    [
        lambda bundle: bundle["entries"][-1].update(verdict="SUPPORTED"),
        lambda bundle: bundle["entries"][0].update(claim="Other.", erased=bundle["seal"]["leaves"][0]),
        lambda bundle: (bundle.pop("erasure"), bundle.update(version=1)),
        lambda bundle: bundle["erasure"]["entry"].update(documents=["other"]),
    ],
)
def test_an_erasure_is_no_cover_for_another_change(town, write, change):
    name = town.verify("The beach is safe.").verdict_id
    town.erase("survey")
    change(bundle := json.loads(town.render(name, "bundle")))
    assert "erasure" in failures(audit_bundle(write("b.json", json.dumps(bundle))))
    with pytest.raises(AssertionError):
        stranger.verify(bundle, town.public_key())


def test_an_erased_record_that_is_changed_in_the_database_is_noticed(town):
    name = town.verify("The beach is safe.").verdict_id
    town.erase("survey")
    with database() as db:
        db.execute("""UPDATE entries SET body = replace(body, 'DISPUTED', 'REFUTED') WHERE body LIKE '%"erased"%'""")
    assert town.audit_all().faulty == [name]
    with pytest.raises(ClaimcourtError, match="has changed"):
        town.verdict(name)


def test_a_removed_document_can_be_erased_and_then_ingested_again(town):
    old, survey = town.verify("The beach is safe.").verdict_id, town.document("survey")
    town.remove("survey")
    assert (town.erase("survey").verdicts, town.erase("survey").versions) == ([old], 0)
    town.ingest(survey)
    new = town.verify("The beach is safe.")
    assert (new.verdict, new.out_of_date, town.verdict(old).superseded_by) == ("DISPUTED", False, new.verdict_id)
    assert town.audit_all().passed


def test_a_slip_or_a_copy_under_another_id_erases_nothing(town, cli):
    with Workspace(corpus="archive") as other:
        other.ingest(Document("copy", town.document("survey").text))
    assert "has no document 'survy'" in cli("corpus", "erase", "council", "survy", status=2).stderr
    assert "'copy' of corpus 'archive'" in cli("corpus", "erase", "survey", status=2).stderr
    assert len(list(town.documents())) == 4
    cli("corpus", "erase", "survey", "copy")
    assert [corpus.documents for corpus in town.corpora()] == [0, 3]


def test_a_batch_that_began_before_can_not_seal_the_text_again(town):
    town.ingest(Document("staff", FIRST))
    rows = town.verify_many(iter([CLAIM, "The harbour master is not ill."]))
    next(rows)
    with Workspace() as other:
        other.erase("staff")
    assert next(rows).verdict == "ERROR"
    assert traces() == [] and town.audit_all().passed


def test_the_released_workspace_is_backed_up_erased_and_given_a_new_key(root, cli, write, monkeypatch):
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    shutil.copytree(root / "tests/released/0.1.0/workspace", WORKSPACE)
    write("old.pub", cli("key").stdout), write("old.checkpoint", cli("checkpoint").stdout)
    words = (b"a crossing takes", b"its lamp was", b"brayle; 2023")  # which no claim has
    assert {secret for _, secret in traces(words)} == set(words)
    cli("backup", "-o", "b.zip")
    cli("corpus", "erase", "documents/ferry.md", "documents/tower.txt", "documents/landings.csv")
    cli("key", "--rotate")
    assert traces(words) == []
    cli("audit", "--since", "old.checkpoint", "--key", "old.pub")
    cli("restore", "b.zip", "--workspace", "again")
