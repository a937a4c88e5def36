"""The docs are enough to write a verifier from, and the one written from them agrees with claimcourt."""

import json

import pytest
import stranger

BEACH, QUESTION, OPTIONS = "The beach is safe.", "What is the tower?", ["brick", "granite"]


def accepted(workspace, result):
    bundle = json.loads(workspace.render(result.verdict_id, "bundle", with_sources=True, reveal_marks=True))
    stranger.verify(bundle, workspace.public_key())
    return bundle


@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v3-votes", "v4", "v5", "v6", "v7"])
def test_samples_pass(root, name):
    sample = root / "provenance" / "rulings" / f"{name}-sample.json"
    stranger.verify(json.loads(sample.read_bytes()), sample.with_suffix(".pub").read_text())


@pytest.mark.parametrize("court", [{}, {"protocol": "panel"}])
@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The tower is granite.", "SUPPORTED"),
        ("The tower is granite. The ferry is free.", "REFUTED"),
        ("Walruses fly.", "NOT_ENOUGH_INFO"),
        (BEACH, "DISPUTED"),
    ],
)
def test_fresh_verdicts_pass(town, court, claim, verdict):
    assert accepted(town, town.verify(claim, **court))["entries"][-1]["verdict"] == verdict


@pytest.mark.parametrize("wordings", [1, 3])
def test_a_court_with_language_models_passes(town, llm_seats, wordings):
    accepted(town, town.verify(BEACH, seats=["scout", *llm_seats("a", "b", wordings=wordings)], protocol="panel"))


def test_decisions_pass(town, llm_seats):
    accepted(town, town.decide(QUESTION, OPTIONS))
    accepted(town, town.decide(QUESTION, OPTIONS, seats=llm_seats("a", "b", "c"), use_corpus=False))


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        (lambda bundle: bundle["entries"][-1].update(verdict="SUPPORTED"), "leaves"),
        (lambda bundle: bundle["inclusion"].update(index=1), "inclusion"),
        (lambda bundle: bundle.update(checkpoint=bundle["checkpoint"].replace("\n1\n", "\n01\n")), "Signature"),
        (lambda bundle: bundle.update(sources=dict.fromkeys(bundle["sources"], BEACH)), "source"),
        (lambda bundle: bundle["watermark_keys"].update(scout="00" * 32), "commitments"),
    ],
)
def test_a_changed_bundle_fails(town, change, failure):
    bundle = accepted(town, town.verify(BEACH))
    change(bundle)
    with pytest.raises(AssertionError, match=failure):
        stranger.verify(bundle, bundle["signer"])


def test_a_wrong_ruling_or_mark_fails_whoever_signs_it(town):
    bundle = accepted(town, town.verify(BEACH))
    entries = bundle["entries"]
    entries[-1]["probabilities"]["DISPUTED"] -= 100
    stranger.select(entries, kind="move")[0]["mark"]["z"] += 100
    with pytest.raises(AssertionError, match="ruling"):
        stranger.check_ruling(entries)
    with pytest.raises(AssertionError, match="mark"):
        stranger.check_marks(entries, bundle["watermark_keys"])
