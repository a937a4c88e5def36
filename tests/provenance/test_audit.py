import copy
import json
import sqlite3
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claimcourt.provenance.rulings
from claimcourt import Claim, Document, Workspace, audit_bundle
from claimcourt.errors import NewerFormatError
from claimcourt.provenance.audit import audit
from claimcourt.provenance.keys import Keyring, read_public_keys
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import SigningKey

RULINGS = Path(claimcourt.provenance.rulings.__file__).parent
SAMPLE = json.loads((RULINGS / "v1-sample.json").read_text("utf-8"))
KEYS = read_public_keys(RULINGS / "v1-sample.pub")


def paths(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, child in children for found in ((*path, key), *paths(child, (*path, key)))]


def parent_of(bundle, path):
    for key in path[:-1]:
        bundle = bundle[key]
    return bundle


def failures(result):
    return {check.name: check.detail for check in result.checks if check.status == "failed"}


def resealed(town, change):
    """What the key's holder could do: alter a record, then seal and sign it properly."""
    entries = town.audit(town.verify("The tower is granite.").verdict_id).entries
    change({entry["id"]: entry for entry in entries})
    with sqlite3.connect(".claimcourt/claimcourt.sqlite3") as db:
        db.row_factory = sqlite3.Row
        return Log(db).append(entries, Keyring(Path(".claimcourt")).signing_key())


PATHS = paths(SAMPLE)
ENVELOPE = [path for path in PATHS if path[0] != "entries" and path[:2] != ("seal", "leaves")]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("ruling", [*sorted(path.stem for path in RULINGS.glob("v*.py")), "v3-votes"])
def test_every_released_ruling_still_recomputes_its_sample(ruling):
    result = audit_bundle(RULINGS / f"{ruling}-sample.json", key=RULINGS / f"{ruling}-sample.pub")
    assert {check.status for check in result.checks} == {"passed"}


@settings(max_examples=400)
@given(st.sampled_from(PATHS) | st.sampled_from(ENVELOPE), VALUES)
def test_any_single_value_replaced_fails(path, value):
    bundle = copy.deepcopy(SAMPLE)
    parent = parent_of(bundle, path)
    same = type(parent[path[-1]]) in (type(value), int) and not isinstance(value, bool) and parent[path[-1]] == value
    parent[path[-1]] = value
    # Leaving the sources out is allowed, and the audit says so.
    if not same and (path, value) != (("sources",), {}) and bundle != SAMPLE:
        assert not audit(bundle, KEYS).intact


@settings(max_examples=400)
@given(st.sampled_from(PATHS) | st.sampled_from(ENVELOPE), st.integers(0, 10_000))
def test_any_single_value_nudged_fails(path, place):
    bundle = copy.deepcopy(SAMPLE)
    parent = parent_of(bundle, path)
    old = parent[path[-1]]
    if isinstance(old, str) and old:
        at = place % len(old)
        parent[path[-1]] = (
            old[:at] + (old[at].swapcase() if old[at].isascii() and old[at].isalpha() else "x") + old[at + 1 :]
        )
    else:
        parent[path[-1]] = old + 1 if isinstance(old, int) else [old]
    assert not audit(bundle, KEYS).intact


def test_reindented_and_reordered_passes(write):
    write("bundle.json", json.dumps(SAMPLE, indent=7, sort_keys=True))
    assert audit_bundle("bundle.json", key=RULINGS / "v1-sample.pub").passed


def test_a_failure_names_the_entry_at_fault():
    bundle = copy.deepcopy(SAMPLE)
    next(entry for entry in bundle["entries"] if entry["id"] == "R1")["scores"]["REFUTED"] += 1
    assert "reading R1" in failures(audit(bundle, KEYS))["leaves"]


def test_the_key_inside_a_bundle_earns_no_trust():
    result = audit(SAMPLE, [SigningKey.generate().public])
    assert (result.intact, result.passed) == (True, False)


def test_a_signed_ruling_that_does_not_follow_fails(town):
    name = resealed(town, lambda entries: entries["ruling"].update(verdict="REFUTED"))
    assert list(failures(town.audit(name))) == ["ruling"]


def test_a_signed_misquotation_fails(town):
    name = resealed(town, lambda entries: entries["E1"]["quotes"][0].update(text="The tower is gold."))
    assert "exhibit E1" in failures(town.audit(name))["quotations"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda entries: entries["S1"].pop("title"), "(source S1), title is missing"),
        (lambda entries: entries["E1"]["quotes"][0].update(start="0"), "quotes.0.start should be a whole number"),
        (lambda entries: entries["R1"]["scores"].update(REFUTED=True), "scores.REFUTED should be a whole number"),
        (lambda entries: entries["ruling"].update(reason=None), "(ruling), reason should be text"),
        (lambda entries: entries["header"].update(corpus=[]), "(header), corpus should be an object"),
        (lambda entries: entries["M1"].update(kind=["move"]), "should be an object with a `kind` and an `id`"),
        (lambda entries: entries["ruling"].update(kind="note"), "end with its ruling"),
    ],
)
def test_a_signed_entry_of_the_wrong_shape_is_named_and_never_used(town, cli, change, problem):
    name = resealed(town, change)
    town.export(name, "bundle.json")
    for result in (town.audit(name), audit_bundle("bundle.json"), town.audit_all()):
        assert list(failures(result)) == ["entries"]
        assert problem in failures(result)["entries"]
    assert "Audit FAILED" in cli("audit", "bundle.json", status=1).stdout
    assert "malformed" in cli("export", name, "--format", "markdown", status=2).stderr
    assert name not in [listed.verdict_id for listed in town.queue()]


def test_unknown_fields_and_kinds_are_let_through(town):
    def extend(entries):
        entries["E1"].update(window=[1, 2], quotes=[{**quote, "bold": True} for quote in entries["E1"]["quotes"]])
        entries["M1"].update(kind="aside")

    name = resealed(town, extend)
    assert (town.audit(name).passed, town.verdict(name).verdict) == (True, "SUPPORTED")


def test_a_context_document_with_a_number_for_its_id_audits(empty):
    verdict = empty.verify(Claim("Seals swim.", context=[Document(7, "Seals swim.", "Seals", None)]))
    assert (empty.audit(verdict.verdict_id).passed, empty.verdict(verdict.verdict_id).evidence[0].doc_id) == (True, 7)


def test_a_later_record_format_is_not_malformed(town):
    name = resealed(town, lambda entries: entries["header"].update(format=2, claim={"en": "The tower is granite."}))
    with pytest.raises(NewerFormatError, match="record format 2"):
        town.audit(name)


def test_an_unknown_ruling_version_is_not_tampering(town):
    name = resealed(town, lambda entries: entries["header"]["ruling"].update(version=99))
    with pytest.raises(NewerFormatError, match="needs a newer claimcourt"):
        town.audit(name)


def test_a_stored_source_that_was_edited_fails(town):
    verdict = town.verify("The tower is granite.")
    with sqlite3.connect(".claimcourt/claimcourt.sqlite3") as db:
        db.execute("UPDATE texts SET text = replace(text, 'granite', 'plastic')")
    assert "(tower)" in failures(town.audit(verdict.verdict_id))["quotations"]


def test_every_verdict_stays_in_the_growing_log(town):
    names = [town.verify(f"The tower has {n} lamps.").verdict_id for n in range(7)]
    assert all(town.audit(name).passed for name in names)


def test_the_signing_key_is_private_and_can_come_from_the_environment(town, monkeypatch):
    town.public_key()
    assert stat.S_IMODE(Path(".claimcourt/keys/signing.key").stat().st_mode) == 0o600
    key = SigningKey.generate()
    monkeypatch.setenv("CLAIMCOURT_SIGNING_KEY", key.reveal())
    assert Workspace("other").public_key() == str(key.public)
    assert not Path("other/keys/signing.key").exists()


def test_a_released_bundle_still_has_its_marks(root):
    sample = root / "tests" / "released" / "bundle-2.json"
    checks = audit_bundle(sample, key=sample.with_suffix(".pub")).checks
    assert ({check.status for check in checks}, checks[-1].name) == ({"passed"}, "marks")


def test_a_signed_move_in_another_seat_s_name_fails(town):
    name = resealed(town, lambda entries: entries["M1"].update(seat="scholar"))
    assert "(move M1) does not carry the recorded mark of scholar" in failures(town.audit(name))["marks"]


def test_marks_are_checked_only_with_the_committed_keys(town):
    name, trusted = town.verify("The tower is granite.").verdict_id, Keyring(Path(".claimcourt")).trusted()
    plain, revealing = (json.loads(town.render(name, "bundle", reveal_marks=reveal)) for reveal in (False, True))
    assert [audit(bundle, trusted).checks[-1].status for bundle in (plain, revealing)] == ["skipped", "passed"]
    for keys in ({}, None, revealing["watermark_keys"] | {"sceptic": "00" * 32}):
        assert "marks" in failures(audit(revealing | {"watermark_keys": keys}, trusted))


def test_a_released_bundle_still_has_its_reviews(root):
    sample = root / "tests" / "released" / "bundle-3.json"
    result = audit_bundle(sample, key=sample.with_suffix(".pub"))
    assert (result.passed, [review["action"] for review in result.reviews]) == (True, ["strike", "overrule"])
