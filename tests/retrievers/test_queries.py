import pytest

from claimcourt.retrievers.pool import SmallBM25
from claimcourt.retrievers.queries import side_queries, uncovered_words
from claimcourt.retrievers.vocabulary import figures, names


@pytest.mark.parametrize(
    ("claim", "query"),
    [
        ("Salt increases blood pressure.", "Salt decreases blood pressure."),
        ("The beach is safe.", "The beach is not safe."),
        ("The ferry does not run.", "The ferry does run."),
        ("The tower stands 31 metres tall.", "The tower stands metres tall."),
    ],
)
def test_contra_asks_what_would_be_written_if_the_claim_were_false(claim, query):
    assert query in side_queries(claim, "contra")
    assert claim not in side_queries(claim, "contra")


def test_digits_in_names_are_not_figures():
    assert figures("COVID-19 and p53 affected 1,200 of 3.5 million") == {"1200", "3.5"}


def test_a_first_word_alone_is_not_a_name():
    assert names("Ferries sail to Gannet Island's quay.") == ["Gannet Island"]


def test_a_word_is_covered_in_any_form():
    assert uncovered_words("Ferries sailed on Sundays", ["The ferry sails."]) == ["Sundays"]


def test_a_common_term_still_counts_in_a_small_pool():
    with_it, also_with_it, without = SmallBM25(["tide high", "tide low", "wind calm"]).scores("tide")
    assert with_it == also_with_it > without
