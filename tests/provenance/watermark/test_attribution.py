import json
import random
import re
import subprocess
import sys
import textwrap
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt import ClaimcourtError, Workspace
from claimcourt.provenance.watermark import choice, keys, words
from claimcourt.provenance.watermark.attribution import Attribution, spans

KEYS = keys.derive(b"secret", "nonce", ["ann", "bob", "cy"])
LETTER = "Dear all, I hope that the move went well. Here is the part that I mentioned over lunch on Tuesday."


@pytest.fixture
def debate(town, entries):
    verdict = town.verify("The beach is safe.", protocol="panel", seats=3)
    return verdict.verdict_id, entries(town, verdict, "move")


def run_together(moves):
    return " ".join(move["text"] for move in moves)


def share_right(result, moves):
    """Of the words, which must be the moves' in order."""
    truth = [move["seat"] for move in moves for _ in words.split(move["text"])]
    given = [span.seat for span in result.spans for _ in words.WORD.findall(result.text[span.start : span.end])]
    return sum(one == other for one, other in zip(truth, given, strict=True)) / len(truth)


def marked(seat, length, seed):
    """Each word is the best of eight."""
    chance = random.Random(seed)
    slots = ("{" + "|".join("".join(chance.choices("abcdefgh", k=5)) for _ in range(8)) + "}" for _ in range(length))
    return choice.favoured([choice.parse(" ".join(slots), {})], KEYS[seat])[0]


@pytest.mark.parametrize("method", ["auto", "index", "sentences"])
def test_a_transcript_without_names_or_breaks_goes_to_its_seats(town, debate, method):
    name, moves = debate
    result = town.attribute(run_together(moves), name, method=method)
    assert share_right(result, moves) > (0.8 if method == "index" else 0.92)
    assert all((span.p_value is None) == (span.method == "index" or not span.seat) for span in result.spans)
    assert {span.method for span in result.spans} <= ({"index", "sentences"} if method == "auto" else {method})


def test_a_turn_that_breaks_off_without_a_stop_ends_where_the_next_opens():
    first, second = marked("ann", 40, 1), f"We {marked('bob', 40, 2)}."
    found = spans(f"{first} {second}", [], KEYS, "sentences")
    assert [(span.seat, span.start) for span in found] == [("ann", 0), ("bob", len(first) + 1)]


def test_the_order_of_speakers_is_rebuilt(town, debate):
    name, moves = debate
    result = town.attribute(run_together(moves), name)
    assert result.order == [seat for seat, _ in groupby(move["seat"] for move in moves)]
    assert {"seat": "scholar", "after": "scout", "times": result.order.count("scout")} in result.follows


def test_the_marks_outlast_a_change_to_every_tenth_word(town, debate):
    name, moves = debate
    chance = random.Random(1)
    edited = words.WORD.sub(lambda word: "thing" if chance.random() < 0.1 else word[0], run_together(moves))
    result = town.attribute(edited, name, method="sentences")
    assert share_right(result, moves) > 0.85
    assert len({span.seat for span in result.spans if span.seat and span.p_value < 0.01}) > 1


def test_a_wrapped_and_quoted_email_finds_its_verdict_and_leaves_the_letter_alone(town, debate, cli, write):
    name, moves = debate
    town.verify("The tower is granite.")
    pasted = textwrap.fill(
        re.sub('"(.*?)"', r"“\1”", run_together(moves[2:9])), 60, initial_indent="> ", subsequent_indent="> "
    )
    write("email.txt", f"\ufeff{LETTER}\n\n{pasted}\n".replace("\n", "\r\n"))
    found = json.loads(cli("attribute", "email.txt", "--json").stdout)
    assert found["verdict_id"] == name
    # The sentence next to the quotation may look marked by chance. The next test bounds how often.
    letter = [span for span in found["spans"] if span["start"] < len(LETTER)]
    assert (letter[0]["seat"], letter[-1]["end"]) == (None, len(LETTER))
    assert all(span["method"] != "index" for span in letter)
    assert found["order"] == [seat for seat, _ in groupby(move["seat"] for move in moves[2:9])]
    assert "[no mark] Dear all" in cli("attribute", "email.txt").stdout


def test_the_sentences_around_a_quoted_transcript_are_nobody_s(town):
    letter, sign_off = "I think the court got this one badly wrong.", "Please call me tomorrow about the lawyers."
    named = 0
    for number in range(20):
        name = town.verify(f"The beach has {number} lifeguards.", seats=3).verdict_id
        quoted = textwrap.indent(town.render(name, "transcript", names=False), "> ", lambda _: True)
        found = town.attribute(f"{letter}\n{quoted}\n{sign_off}", name).spans
        named += bool(found[0].seat) + bool(found[-1].seat)
    assert named <= 6  # of 40. By chance, one in 18 looks like its neighbour's.


def test_words_put_before_a_recorded_sentence_are_no_exact_match(town, debate):
    name, moves = debate
    label, match = town.attribute(f"I was bribed, and this is a lie: {moves[0]['text']}", name).spans
    assert (label.seat, label.end, match.seat, match.method) == (None, 32, "scout", "index")


def test_text_without_punctuation_goes_by_windows():
    text = " ".join(marked(seat, 160, seed) for seed, seat in enumerate(["ann", "cy", "bob"]))
    result = Attribution(text, None, spans(text, [], KEYS))
    assert [(span.seat, span.method) for span in result.spans] == [(seat, "window") for seat in ("ann", "cy", "bob")]
    assert result.spans[1].start == pytest.approx(len(text) / 3, abs=16 * 6)


def test_code_is_cut_at_its_lines():
    lines = [f"    x_{n} = {marked(seat, 12, n)}" for n, seat in enumerate(["ann", "ann", "bob", "bob"])]
    found = spans("\n".join(lines), [], KEYS)
    assert [(span.seat, span.end) for span in found] == [
        ("ann", len("\n".join(lines[:2]))),
        ("bob", len("\n".join(lines))),
    ]


@pytest.mark.parametrize("method", ["window", "sentences"])
def test_a_debate_under_other_keys_is_seldom_given_a_seat(debate, method):
    text = run_together(debate[1])
    named = [
        any(span.seat for span in spans(text, [], keys.derive(b"other", str(n), KEYS), method)) for n in range(100)
    ]
    assert sum(named) <= 2


@given(
    st.text(alphabet='ab Z.!"“”(\n>:_é\ud800', max_size=80), st.sampled_from(["auto", "index", "window", "sentences"])
)
def test_spans_hold_every_word_in_order_and_never_overlap(noise, method):
    text = f"{noise[:40]} {marked('ann', 30, 1)}. {noise[40:]}"
    found = spans(text, [], KEYS, method)
    edges = [edge for span in found for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert [word for span in found for word in words.WORD.findall(text[span.start : span.end])] == words.WORD.findall(
        text
    )


@pytest.mark.parametrize("text", [LETTER, "", "?!"])
def test_text_with_no_mark_is_no_error(debate, cli, write, text):
    for chosen in ([], ["--verdict", debate[0]]):
        found = json.loads(cli("attribute", write("text.txt", text), "--json", *chosen).stdout)
        assert (found["ranges"], [span["seat"] for span in found["spans"]]) == ({}, [None] * (text == LETTER))


def test_verdicts_that_hold_a_text_equally_are_named(town):
    names = [town.verify("The tower is granite.", watermark=False, cache=False).verdict_id for _ in range(2)]
    with pytest.raises(ClaimcourtError, match=f"{min(names)}, {max(names)}.*--verdict"):
        town.attribute(town.render(names[0], "transcript"))


def test_a_bundle_attributes_by_marks_only_if_it_reveals_them(town, debate, monkeypatch):
    name, moves = debate
    town.export(name, "plain.json")
    town.export(name, "revealing.json", reveal_marks=True)
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    stranger, text = Workspace("elsewhere"), run_together(moves)
    assert share_right(stranger.attribute(text, "revealing.json", method="sentences"), moves) > 0.92
    assert {span.method for span in stranger.attribute(text, "plain.json").spans} == {"index"}
    with pytest.raises(ClaimcourtError, match="--reveal-marks"):
        stranger.attribute(text, "plain.json", method="window")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"caf\xe9", "not UTF-8"), (b"a " * 500_001, "1,000,000 characters")],
    ids=["latin", "long"],
)
def test_unreadable_text_is_refused_with_its_cause(debate, cli, tmp_path, content, cause):
    (tmp_path / "text").write_bytes(content)
    assert cause in cli("attribute", "text", "--verdict", debate[0], status=2).stderr


def test_the_command_reads_standard_input_and_imports_no_numerical_library(debate):
    script = "from claimcourt.cli import main; main(['attribute', '-'], standalone_mode=False)"
    script += "; import sys; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], input=run_together(debate[1]), encoding="utf-8")
    assert "[scholar]" in printed
    assert not {"torch", "numpy", "faiss", "networkx"} & set(printed.split())
