import platform
import socket

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForSequenceClassification

from claimcourt import Claim, ClaimcourtError
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.encoders import LocalEmbedder, LocalRanker
from claimcourt.pipeline.models.hub import EMBEDDER, RANKER, READERS
from claimcourt.pipeline.models.nli import NliModel
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.runtime import local_models

pytestmark = pytest.mark.models

ADAPTERS = Calibration.shipped().adapters
FLOATS = Hardware("float32")
FILLER = "The committee met on a Tuesday and discussed the parking rules at length. " * 60


@pytest.fixture
def real():
    return local_models(Hardware.choose(), "english")


def test_the_packed_reader_with_its_adapter_merged_gives_the_library_s_logits():
    model = NliModel(READERS["base"], FLOATS)
    inputs = [model.encode("The gate is shut.", "The gate is open."), model.encode(FILLER[:1500], "They met.")]
    published = AutoModelForSequenceClassification.from_pretrained(READERS["base"].fetch(), dtype=torch.float32).eval()
    library = PeftModel.from_pretrained(published, ADAPTERS["base"])
    expected = torch.cat([library(torch.tensor([tokens])).logits for tokens in inputs])
    assert torch.allclose(model.network(ADAPTERS["base"]).logits(inputs), expected, atol=1e-3)


def test_the_packed_embedder_and_ranker_give_the_library_s_scores():
    embedder, ranker, texts = LocalEmbedder(EMBEDDER, FLOATS), LocalRanker(RANKER, FLOATS), [FILLER[:400], "Café rules"]
    assert embedder.embed(texts) == pytest.approx(embedder.library.encode(texts), abs=1e-4)
    pairs = [(query, text) for query in ("parking", "a café", "Tuesday's meeting") for text in texts]
    expected = ranker.library.predict(pairs, activation_fn=lambda logits: logits)
    assert ranker.rank(pairs) == pytest.approx(expected, abs=1e-3)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="int8 runs on x86 alone")
def test_integers_read_as_floats_do_whatever_shares_their_batch():
    claims = ("The tower is made of stone.", "The tower is made of wood.", "Tickets cost five pounds.")
    pairs = [("The tower is built of granite.", claim) for claim in claims]
    floats, integers = (NliModel(READERS["base"], one) for one in (FLOATS, Hardware("int8")))
    together = np.array(integers.read(pairs, None))
    assert together == pytest.approx(np.array(floats.read(pairs, None)), abs=0.05)
    assert together[1] == pytest.approx(integers.read(pairs[1:2], None)[0], abs=0.005)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_device_that_is_not_there_is_named(cli, write):
    assert (
        "finds no cuda device"
        in cli("ingest", write("a.txt", "The gate is shut."), "--device", "CUDA", status=2).stderr
    )


@pytest.mark.parametrize("reader", READERS)
def test_each_adapted_reader_tells_the_three_stances_apart(real, reader):
    claims = ("The tower is made of stone.", "The tower is made of wood.", "Tickets cost five pounds.")
    scores = real.readers[reader].read([("The tower is built of granite.", c) for c in claims], ADAPTERS[reader])
    assert [row.index(max(row)) for row in scores] == [0, 1, 2]


def test_an_adapter_changes_the_reading_and_leaves_no_trace(real):
    base, pair = real.readers["base"], [("Salt may raise blood pressure in mice.", "Salt harms people.")]
    before, adapted, after = (base.read(pair, adapter) for adapter in (None, ADAPTERS["base"], None))
    assert before == after != adapted


def test_text_past_a_window_is_still_read_ranked_and_embedded(real):
    long, claim = f"{FILLER}The mill burned down in 1902.", "The mill was destroyed by fire."
    assert real.readers["base"].read([(long, claim)], None)[0][0] > 0.5
    with_it, without = real.ranker.rank([(claim, long), (claim, FILLER)])
    assert with_it > without
    with_it, without, wanted = real.embedder.embed([long, FILLER, claim])
    assert with_it @ wanted > without @ wanted


def test_a_claim_too_long_for_the_window_is_refused_by_name(harbour):
    with pytest.raises(ClaimcourtError, match=r"starting 'The ferry .* tokens long"):
        harbour.verify("The ferry " + "very " * 400 + "old")


def test_text_that_spells_a_control_token_stays_text(real):
    base = real.readers["base"]
    separator = base.tokenizer.token_to_id("[SEP]")
    assert base.encode("One [SEP] two.", "Three [SEP].").count(separator) == 2


def test_no_host_is_contacted_once_the_models_are_on_disk(harbour, monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("a host was contacted"))
    assert NliModel(READERS["base"], FLOATS).read([("The gate is open.", "The gate is open.")], None)[0][0] > 0.5
    assert harbour.verify(Claim("The gate is open.", context="The gate is locked shut.")).verdict == "REFUTED"
