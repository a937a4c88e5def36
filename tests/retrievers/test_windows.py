import json

from hypothesis import given
from hypothesis import strategies as st

from claimcourt import Document
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.retrievers.sentences import reading_text
from claimcourt.retrievers.windows import size, window

FILLER = " ".join(f"Gull number {number} sat on the rail." for number in range(200))


def read(claim, text, best, room):
    document = Document("a", text)
    spans = [span for span in sentence_spans(text) if best in text[slice(*span)]]
    return reading_text(document, window(claim, document, spans, room))


def test_a_short_document_is_read_whole():
    assert read("tolls", "It opened in May. Tolls are low. Cars queue.", "Tolls", 100) == (
        "It opened in May. Tolls are low. Cars queue."
    )


def test_a_window_has_its_heading_its_lead_in_and_the_claim_s_far_words():
    rules = "Guests may not:\n\n- swim\n- smoke\n- light fires"
    text = f"{FILLER}\n\n## Visitors\n\n{FILLER[:200]}. {rules}\n\n{FILLER} Fines are steep."
    seen = read("Lighting fires brings fines.", text, "light fires", 40)
    assert all(part in seen for part in ("Visitors.", "Guests may not:", "light fires", "Fines are steep."))
    assert size(seen) <= 40


def test_a_window_in_a_huge_document_has_the_neighbours():
    text = f"{FILLER * 5} The bridge shut. It was unsafe. {FILLER * 5}"
    assert "The bridge shut. It was unsafe." in read("Was the bridge shut?", text, "bridge", 60)


def test_a_row_is_read_under_its_headers():
    text = "# Fares\n\n| Route | Fare |\n|---|---|\n| North | £4 |\n| South | £6 |\n"
    assert read("south fare", text, "South", 100) == "Fares. Route: North; Fare: £4. Route: South; Fare: £6."


def test_json_is_read_as_words():
    text = json.dumps({"name": "Café Sol", "OutdoorSeating": False, "open_hours": {"Monday": "9-5"}, "Music": None})
    assert read("seating", text, "Outdoor", 100) == (
        "name: Café Sol. Outdoor Seating: no. open hours: (Monday: 9-5). Music: unknown."
    )


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=400),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=8), inner, max_size=4),
)


@given(st.lists(VALUES, max_size=3), st.sampled_from([None, 2]))
def test_any_json_is_cut_into_ordered_pieces_that_can_be_read(value, indent):
    text = json.dumps(value, indent=indent)
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges) and all(start < end <= len(text) for start, end in spans)
    assert "\n" not in reading_text(Document("a", text), spans).encode().decode()


def test_a_reader_is_shown_no_more_and_no_less_of_a_long_cell_than_is_quoted():
    note = "It holds 55 shares. They were issued in 2020. The agent is in Tampa."
    document = Document("notes", f"| Holder | Note | Class |\n|---|---|---|\n| Alder | {note} | B |")
    first, middle = document.text.index("| Alder"), document.text.index("They")
    last = document.text.index("The agent")
    assert reading_text(document, [(first, middle - 1)]) == "Holder: Alder; Note: It holds 55 shares."
    assert reading_text(document, [(last, len(document.text))]) == "Note: The agent is in Tampa.; Class: B."
