from hypothesis import given
from hypothesis import strategies as st

from claimcourt import Document
from claimcourt.corpora.splitting import PASSAGE_CHARS, SENTENCE_CHARS, passages, sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


def test_abbreviations_and_wrapped_lines_do_not_end_a_sentence():
    assert sentences("It is 3.5 m tall, e.g. a\nmast. Next one.") == ["It is 3.5 m tall, e.g. a\nmast.", "Next one."]


def test_an_exclamation_inside_a_sentence_does_not_end_it():
    said = ['It was an "a-ha!" moment.', "Yahoo! was sold.", "She asked “why?” and left.", "Stop!", "It did."]
    assert sentences(" ".join(said)) == said


def test_headings_and_list_items_stand_alone_without_their_marks():
    assert sentences("# Fares\nAdults pay.\n- Dogs go free\n- Cats too") == [
        "Fares",
        "Adults pay.",
        "Dogs go free",
        "Cats too",
    ]


def test_an_unpaired_quotation_mark_does_not_swallow_what_follows():
    assert len(sentences('It said "stop. The boat left. The tide fell. Night came.')) == 4


def test_a_long_unbroken_text_still_splits_into_its_sentences():
    assert set(sentences("The tide is high today. " * 3000)) == {"The tide is high today."}


@given(st.lists(st.sampled_from(["Word", "ü", "潮", "😀", ". ", "? ", " ", "\n", "\n\n", '"', "x" * 400]), max_size=60))
def test_sentences_are_ordered_bounded_and_lose_no_letter(pieces):
    text = "".join(pieces)
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(0 < end - start <= SENTENCE_CHARS for start, end in spans)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_passages_cover_a_document_along_sentence_boundaries():
    text = " ".join(f"Sentence number {n} is here." for n in range(200))
    cut = passages(Document("d", text))
    assert " ".join(passage.text for passage in cut) == text
    assert all(passage.text.endswith("here.") and len(passage.text) <= PASSAGE_CHARS for passage in cut)
