import pytest

from claimcourt.pipeline.court.challenges import grounds


@pytest.mark.parametrize(
    ("premise", "passage", "ground", "detail"),
    [
        ("The ferry sails to Gannet Island.", "The ferry sails to Puffin Rock.", "entity", "Gannet Island"),
        ("The drug helps patients.", "The drug helps mice.", "population", "patients"),
        ("The tower is 60 metres tall.", "The tower is 31 metres tall.", "figure", "60"),
        ("Landings rose.", "Landings fell.", "direction", "rose"),
        ("Salt harms the heart.", "Salt may harm the heart.", "hedge", "may"),
        ("The port handles only timber.", "The port handles timber.", "overstatement", "only"),
        ("The port handles timber.", "The port handles timber.", "context", ""),
    ],
)
def test_each_kind_of_near_miss_has_its_ground(premise, passage, ground, detail):
    assert grounds(premise, passage, "SUPPORTED") == {ground: detail}


def test_a_different_figure_is_no_ground_against_a_refutation():
    assert "figure" not in grounds("The tower is 60 metres tall.", "The tower is 31 metres tall.", "REFUTED")
