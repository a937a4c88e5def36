from doubles import WordEmbedder, WordRanker

from claimcourt import Document
from claimcourt.retrievers.pool import Pool
from claimcourt.retrievers.progressive import Inquiry


def inquiry(claim, *documents):
    embedder = WordEmbedder()
    return Inquiry(claim, Pool(documents, embedder), embedder, WordRanker())


def test_a_passage_that_differs_by_one_not_is_new():
    search = inquiry("The beach is safe.", Document("a", "The beach is safe."), Document("b", "The beach is not safe."))
    search.open("pro", 1)
    assert [excerpt.document.id for excerpt in search.extend("contra", 1)] == ["b"]


def test_it_stops_when_nothing_is_new():
    search = inquiry("The beach is safe.", Document("a", "The beach is safe."))
    assert len(search.open("pro", 3)) == 1
    assert search.extend("pro", 1) == search.extend("contra", 1) == []


def test_a_name_from_the_first_hop_leads_to_the_second():
    search = inquiry(
        "The yard that built the island ferry closed in winter.",
        Document("ferry", "The island ferry was built at the yard of Northwharf Marine.", "Island ferry"),
        Document("decoy", "A garden yard in winter needs a built fence.", "Gardens"),
        Document("builder", "The firm closed in 1990.", "Northwharf Marine"),
    )
    search.open("pro", 1)
    assert [excerpt.document.id for excerpt in search.extend("pro", 1)] == ["builder"]


def test_an_excerpt_reaches_for_the_part_of_a_claim_that_its_best_sentences_miss():
    text = (
        "The old stone tower stands. " + "".join(f"The old stone tower has room {n}. " for n in range(4)) + "Bats nest."
    )
    [excerpt] = inquiry("The old stone tower houses bats.", Document("a", text)).open("pro", 1)
    assert "Bats nest." in excerpt.text


def test_a_source_that_repeats_the_claim_does_not_hide_a_wordier_one_that_denies_it():
    denial = "Samples taken by the county laboratory show that swimming at the beach is not safe this year."
    filler = "Parking is free. The kiosk sells ice cream. Dogs must be kept on a lead. Buses stop nearby. "
    search = inquiry(
        "The north beach is safe for swimming.",
        Document("echo", "The north beach is safe for swimming."),
        Document("denial", filler + denial),
    )
    assert [excerpt.document.id for excerpt in search.open("pro", 3)] == ["echo", "denial"]


def test_a_reprint_leaves_its_place_to_another_source():
    reprints = [Document(f"copy{n}", "The beach is safe.", "Beach") for n in range(3)]
    search = inquiry("The beach is safe.", *reprints, Document("other", "The beach is safe in June.", "Beach"))
    assert [excerpt.document.id[:4] for excerpt in search.open("pro", 2)] == ["copy", "othe"]
