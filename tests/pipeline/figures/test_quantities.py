from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.pipeline.figures.parts import parts_of
from claimcourt.pipeline.figures.periods import Period, periods
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.figures.units import stated_unit
from claimcourt.provenance.rulings.current import is_within


@pytest.mark.parametrize(
    ("text", "value", "currency", "measure"),
    [
        ("€1.2bn", "1.2e9", "EUR", None),
        ("USD 1,240 million", "1.24e9", "USD", None),
        ("3.2 million pounds", "3.2e6", "GBP", None),
        ("£95k", "95000", "GBP", None),
        ("minus 4.5%", "-4.5", None, "percent"),
        ("2 percentage points", "2", None, "points"),
        ("50 basis points", "0.5", None, "points"),
        ("two thirds", "66.67", None, "percent"),
        ("two and a half hours", "2.5", None, "hour"),
        ("half a million", "5e5", None, None),
        ("1 240 500 tonnes", "1240500", None, "tonne"),
        ("3 degrees below zero", "-3", None, "degC"),
    ],
)
def test_a_quantity_has_its_scale_sign_and_unit(text, value, currency, measure):
    [found] = quantities(f"In 2024 it came to {text} in all.")
    assert (found.text, found.value, found.unit.currency, found.unit.measure) == (
        text,
        Decimal(value),
        currency,
        measure,
    )


@pytest.mark.parametrize("text", ["COVID-19 hit Route 66 on 3 May 2020.", "It is one of its five lines in FY24."])
def test_names_and_dates_are_no_quantities(text):
    assert quantities(text) == []


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        ("about 1.2 billion", "1.24e9", "1.31e9"),
        ("1.24 billion", "1.2449e9", "1.246e9"),
        ("1,240", "1240", "1244"),
        ("1 billion", "1.04e9", "1.4e9"),
        ("more than 500", "501", "500"),
        ("at least 500", "500", "499"),
        ("nearly 500", "488", "503"),
        ("just over 500", "509", "700"),
        ("2%", "2.4", "2.6"),
        ("between 10 and 15 million", "1.2e7", "12"),
        ("10%-15%", "12", "-12"),
    ],
)
def test_a_figure_is_as_exact_as_it_is_written(text, true, false):
    [found] = quantities(text)
    assert [is_within(Decimal(value), found.bounds()) for value in (true, false)] == [True, False]


@pytest.mark.parametrize(
    ("label", "unit"),
    [
        ("Income (EUR thousands)", "thousand EUR"),
        ("£'000", "thousand GBP"),
        ("Sales, $m", "million dollars"),
        ("In millions of US dollars", "million USD"),
        ("Height (m)", "m"),
        ("Model B", ""),
        ("Opening times", ""),
    ],
)
def test_a_label_states_its_unit(label, unit):
    assert str(stated_unit(label)[0]) == unit


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("FY24", Period(2024, fiscal=True)),
        ("the twelve months ended 31 March 2025", Period(2025, fiscal=True)),
        ("2023/24", Period(2024, split=True)),
        ("the third quarter of 2024", Period(2024, ("Q", 3))),
        ("March 3, 2024", Period(2024, ("M", 3), 3)),
        ("2024-03-03", Period(2024, ("M", 3), 3)),
    ],
)
def test_a_period_is_read_whole(text, period):
    assert [found for _, _, found in periods(text)] == [period]


PIECES = "rose fell by to from than and of the 0 5 1,200 % € m billion twice half 2024 Q3 May highest no total , . - ("


@given(st.lists(st.sampled_from(PIECES.split()), max_size=12), st.sampled_from([" ", ""]))
def test_any_jumble_has_a_part_for_each_of_its_figures(pieces, space):
    parts = parts_of(claim := space.join(pieces))
    assert all(part.quantity.text in claim for part in parts if part.quantity)
    assert all(len(parts) == max(len(part.outline.quantities), 1) for part in parts)
