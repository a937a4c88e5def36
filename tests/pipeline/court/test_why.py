import json
from copy import deepcopy

import made_files
import pytest
import stranger

from claimcourt import Claim, Document
from claimcourt.corpora.places import described
from claimcourt.corpora.sections import findable_place
from claimcourt.errors import NewerFormatError
from claimcourt.provenance.reasons import readable
from claimcourt.provenance.why import checked_why

LEASE = """Lease of the quay

1. Term
1.1 The lease runs for ten years.
1.2 It may be renewed
once.

2. Rent
2.1 Rent is due monthly:
(a) in pounds; and
(b) in advance.

Signed at Saltmere.
4.5 Million was paid."""


def words(verdict):
    return verdict.why.claim_words, verdict.why.source_words


def test_support_quotes_the_deciding_sentence_and_no_heading(town, write):
    text = (
        "# Quay\n\n## The crane\n\nGulls nest here. The **crane** lifts\n[timber](http://x.example). Tides are strong."
    )
    town.ingest(write("quay.md", text))
    verdict = town.verify("The crane lifts timber.")
    quote = verdict.to_dict()["why"]["quote"]
    assert quote["text"] == text[quote["start"] : quote["end"]] == "The **crane** lifts\n[timber](http://x.example)."
    assert verdict.reason == 'Quay, under "The crane", supports the claim: "The crane lifts timber."'
    assert (quote["doc_id"], quote["place"], words(verdict)) == ("quay.md", 'under "The crane"', (None, None))


def test_a_refutation_names_the_words_that_differ_as_they_were_typed(town):
    verdict = town.verify("The  ferry is\nfree.")
    assert words(verdict) == ("is\nfree", "is not free")
    assert verdict.reason == 'The claim says "is free"; Ferry, line 1, says "is not free".'


def test_a_claim_of_several_parts_says_which_held(town):
    verdict = town.verify("The tower is granite. The ferry is free.")
    assert verdict.reason.endswith('says "is not free". The part "The tower is granite" is supported.')
    both = town.verify("The tower is granite. The ferry is not free.")
    assert {one.text for one in both.why.passages} == {"The tower is granite.", "The ferry is not free."}


def test_a_dispute_quotes_both_sides(town):
    why = town.verify("The beach is safe.").to_dict()["why"]
    assert (why["quote"]["doc_id"], why["against"]["doc_id"], why["source_words"]) == (
        "council",
        "survey",
        "is not safe",
    )


def test_an_abstention_quotes_the_nearest_passage_and_names_what_is_unstated(town):
    near, far = town.verify_many(["The tower has a lamp from France.", "Walruses fly."])
    assert (near.why.quote.text, words(near)) == ("The tower has a lamp.", ("France", None))
    assert near.reason.startswith('Nothing found states "France". The nearest passage is in Tower, line 1')
    assert (far.why.quote, far.why.claim_words, far.reason) == (
        None,
        "Walruses fly",
        "Nothing found is about the claim.",
    )


def test_a_fast_abstention_names_what_is_unstated_with_no_further_reading(empty):
    claim = Claim("The tall tower has a lamp from France.", context="The tower has a lamp.")
    fast, standard = (empty.verify(claim, effort=effort, debate=False) for effort in ("fast", "standard"))
    assert words(fast) == words(standard) == ("France", None)
    assert fast.cost.reads == 1 < standard.cost.reads


def test_a_sentence_that_cannot_come_first_is_not_read_alone(empty):
    others = "Gulls nest on it. It is tall. Boats pass."
    verdict = empty.verify(Claim("The tower is granite.", context=f"{others} The tower is granite."), debate=False)
    assert verdict.why.quote.text == "The tower is granite."
    assert verdict.cost.reads == 3  # the window, and that sentence to rank it and as the extract


def test_a_row_that_failed_has_an_empty_why(town):
    [row] = town.verify_many(["???"])
    assert row.to_dict()["why"] == {"quote": None, "claim_words": None, "source_words": None}


@pytest.mark.parametrize("asked", ["Is the tower granite?", "The tower is granite?", "is the tower granite", "“Why?”"])
def test_a_question_is_not_taken_for_a_claim(town, asked):
    verdict = town.verify(asked)
    assert verdict.verdict == "NOT_ENOUGH_INFO" and "this is a question" in verdict.reason
    assert "claimcourt decide" in verdict.reason and town.audit(verdict.verdict_id).passed
    assert town.verify(asked).verdict_id == verdict.verdict_id


@pytest.mark.parametrize("said", ['She asked "is it safe?"', "He was in Who Framed Roger Rabbit?", "Will Smith won"])
def test_a_statement_may_look_like_a_question(empty, said):
    assert empty.verify(Claim(said, context=said)).verdict == "SUPPORTED"


def test_an_honest_source_with_the_claim_s_words_raises_no_flag(empty):
    claim = "The harbour bridge carries heavy lorries."
    assert empty.verify(Claim(claim, context=claim)).flags == []
    disputed = empty.verify(Claim(claim, context=[claim, claim.replace("carries", "never carries")]))
    assert (disputed.verdict, disputed.flags) == ("DISPUTED", [])


@pytest.mark.parametrize(
    ("sought", "place"),
    [
        ("Lease of", "line 1"),
        ("once", "section 1.2"),
        ("in advance", "section 2.1(b)"),
        ("Signed", "line 13"),
        ("was paid", "line 14"),
    ],
)
def test_a_place_is_a_numbered_section_or_else_a_line(sought, place):
    assert described(findable_place(Document("lease", LEASE), LEASE.index(sought))) == place


@pytest.mark.parametrize(
    ("sought", "place"), [("were paid", "1.1"), ("SCOPE", "2"), ("no duty", "2.1"), ("no warranty", "2.2")]
)
def test_a_section_may_be_headed_in_capitals_and_a_clause_go_on_from_its_lead_in(sought, place):
    text = "1 FEES\n1.1 In all,\n1.2 million were paid.\n2 SCOPE\nWe agree:\n2.1 no duty; and\n2.2 no warranty."
    assert findable_place(Document("terms", text), text.index(sought)) == {"section": place}


def test_a_pdf_s_place_has_its_page_and_section(empty):
    clauses = [(72, 700, "4.1 The quay is open."), (72, 660, "4.2 The ferry is not free.")]
    empty.ingest(made_files.pdf("terms.pdf", [(72, 500, "These are the terms of carriage.")], clauses))
    assert empty.verify("The ferry is free.").why.quote.place == "page 2, section 4.2"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("> A _wide_\n> `quay`[^1].", "A wide quay."),
        ("| Berth | 12 |", "Berth · 12"),
        ("2 * 3 * 4, snake_case_name and ~~not~~", "2 * 3 * 4, snake_case_name and ~~not~~"),
    ],
)
def test_a_quotation_is_shown_without_markup(written, shown):
    assert readable(written) == shown


def cut_the_not(entries):
    quote = entries[-1]["why"]["quote"]
    quote.update(text=quote["text"][:12], end=quote["start"] + 12)


@pytest.mark.parametrize(
    ("forge", "problem"),
    [
        (lambda entries: entries[-1].update(reason="Ferry supports the claim."), "`reason`"),
        (lambda entries: entries[-1]["why"].update(claim_words="is cheap"), "not in the claim"),
        (lambda entries: entries[-1]["why"].update(source_words="costs a pound"), "not in the quotation"),
        (lambda entries: entries[-1]["why"].update(quote=None), "that the ruling cites"),
        (lambda entries: entries[-1]["why"]["quote"].update(place={"page": 9}), "another place"),
        (lambda entries: entries[-1]["why"]["quote"].update(as_read="It costs a pound."), "other words"),
        (cut_the_not, "not one that was read"),
    ],
)
def test_a_forged_explanation_fails_whoever_signs_it(town, forge, problem):
    bundle = json.loads(town.render(town.verify("The ferry is free.").verdict_id, "bundle"))
    assert checked_why(bundle["entries"], {})[0] == "passed"
    stranger.check_why(bundle["entries"], {})
    forge(forged := deepcopy(bundle["entries"]))
    status, detail = checked_why(forged, {})
    assert status == "failed" and problem in detail
    if problem != "`reason`":
        with pytest.raises(AssertionError, match="why"):
            stranger.check_why(forged, {})


def test_a_newer_explanation_is_not_taken_for_tampering(town):
    entries = town.audit(town.verify("The ferry is free.").verdict_id).entries
    with pytest.raises(NewerFormatError):
        checked_why([entries[0] | {"explanation": 2}, *entries[1:]], {})


def test_the_debate_quotes_the_source_and_the_claim(town):
    said = town.render(town.verify("The ferry is free.").verdict_id, "transcript")
    assert '"The ferry is not free"' in said and '"The ferry is free"' in said and "P1" not in said


def test_check_shows_the_quotation_on_the_terminal(town, cli, write):
    shown = " ".join(cli("check", write("a.md", "The ferry is free.")).stdout.split())
    assert 'says "is not free". “The ferry is not free.” (Ferry, line 1)' in shown


@pytest.mark.parametrize(
    ("claim", "pair"),
    [
        ("The ferry crossing to Gannet Island takes two hours.", ("two hours", "35 minutes")),
        ("Fish landings at Saltmere rose in 2025.", ("rose", "fell")),
        ("The Gannet Island lighthouse was built of brick.", ("brick", "granite")),
    ],
)
def test_real_readers_find_the_words_that_differ(harbour, claim, pair):
    verdict = harbour.verify(claim)
    assert verdict.why.claim_words == pair[0] and pair[1] in verdict.why.source_words
    assert harbour.audit(verdict.verdict_id).passed


def test_real_readers_pair_no_words_that_only_share_a_neighbour(harbour):
    verdict = harbour.verify("The Saltmere ferry still runs on diesel.")
    assert (verdict.verdict, *words(verdict)) == ("REFUTED", None, None)
    assert "powered by batteries" in verdict.reason


@pytest.mark.parametrize(
    ("claim", "source", "pair"),
    [
        ("Backups are kept for 90 days.", "Backups are taken nightly and kept for 35 days.", ("90 days", "35 days")),
        (
            "The divers did not find the wreck.",
            "The divers discovered the wreck in May.",
            ("did not find", "discovered"),
        ),
    ],
)
def test_real_readers_pair_words_of_like_sense(harbour, claim, source, pair):
    assert words(harbour.verify(Claim(claim, context=source))) == pair
