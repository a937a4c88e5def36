import socket

import pytest
import torch

from claimcourt import Claim, ClaimcourtError
from claimcourt.pipeline.calibration import SHIPPED
from claimcourt.pipeline.models.hub import READERS
from claimcourt.pipeline.models.nli import NliModel
from claimcourt.pipeline.models.precision import best_precision
from claimcourt.pipeline.models.runtime import local_models

pytestmark = pytest.mark.models

FILLER = "The committee met on a Tuesday and discussed the parking rules at length. " * 60


@pytest.fixture
def real():
    return local_models(best_precision())


def test_the_packed_forward_pass_gives_the_library_s_logits():
    model = NliModel(READERS["base"], "float32")
    inputs = [model.encode("The gate is shut.", "The gate is open."), model.encode(FILLER[:1500], "They met.")]
    packed = model.network.logits(inputs)
    library = model.classifier.float()
    expected = torch.cat([library(torch.tensor([tokens])).logits for tokens in inputs])
    assert torch.allclose(packed, expected, atol=1e-3)


@pytest.mark.parametrize("reader", READERS)
def test_each_adapted_reader_tells_the_three_stances_apart(real, reader):
    claims = ("The tower is made of stone.", "The tower is made of wood.", "Tickets cost five pounds.")
    scores = real.readers[reader].read([("The tower is built of granite.", c) for c in claims], SHIPPED / reader)
    assert [row.index(max(row)) for row in scores] == [0, 1, 2]


def test_an_adapter_changes_the_reading_and_leaves_no_trace(real):
    base, pair = real.readers["base"], [("Salt may raise blood pressure in mice.", "Salt harms people.")]
    before, adapted, after = (base.read(pair, adapter) for adapter in (None, SHIPPED / "base", None))
    assert before == after != adapted


def test_text_past_a_window_is_still_read_ranked_and_embedded(real):
    long, claim = f"{FILLER}The mill burned down in 1902.", "The mill was destroyed by fire."
    assert real.readers["base"].read([(long, claim)], None)[0][0] > 0.5
    with_it, without = real.ranker.rank(claim, [long, FILLER])
    assert with_it > without
    with_it, without, wanted = real.embedder.embed([long, FILLER, claim])
    assert with_it @ wanted > without @ wanted


def test_a_claim_too_long_for_the_window_is_refused_by_name(harbour):
    with pytest.raises(ClaimcourtError, match=r"starting 'The ferry .* tokens long"):
        harbour.verify("The ferry " + "very " * 400 + "old")


def test_text_that_spells_a_control_token_stays_text(real):
    base = real.readers["base"]
    separator = base.tokenizer.convert_tokens_to_ids("[SEP]")
    assert base.encode("One [SEP] two.", "Three [SEP].").count(separator) == 2


def test_no_host_is_contacted_once_the_models_are_on_disk(harbour, monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("a host was contacted"))
    assert NliModel(READERS["base"], "float32").read([("The gate is open.", "The gate is open.")], None)[0][0] > 0.5
    assert harbour.verify(Claim("The gate is open.", context="The gate is locked shut.")).verdict == "REFUTED"
