from pathlib import Path
from types import SimpleNamespace

import pytest

from claimcourt.errors import ModelError
from claimcourt.pipeline.models import deberta
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.models.nli import Adapter, NliModel
from claimcourt.pipeline.models.precision import Hardware

FOLDER, WEIGHTS = Path("tunings/1/base"), Path("tunings/1/base/adapter_model.safetensors")


@pytest.fixture
def reader(monkeypatch):
    """Its network is just the weights that were loaded."""
    monkeypatch.setattr(deberta, "PackedDeberta", lambda layers: layers)
    model = NliModel(PROFILES["english"].readers["base"], Hardware("float32"))
    model._layers = SimpleNamespace(adapted=lambda _: WEIGHTS.read_text())
    return model


def test_a_tuning_that_takes_an_undone_one_s_folder_runs_its_own_weights(reader, write):
    for weights in ("first", "second"):
        write(WEIGHTS, weights)
        assert reader.network(FOLDER) == reader.network(Adapter.at(FOLDER)) == weights


def test_weights_that_change_between_the_header_and_the_reading_are_refused(reader, write):
    stated = Adapter.at(write(WEIGHTS, "first").parent)
    write(WEIGHTS, "second")
    with pytest.raises(ModelError, match="changed while this ran"):
        reader.network(stated)
