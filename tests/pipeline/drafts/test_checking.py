import json
from pathlib import Path

import docx
import made_files
import pytest
from lxml import html
from reportlab.pdfgen.canvas import Canvas

from claimcourt import CourtEvaluator, Document

S, R, N, SKIPPED = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "NOT_CHECKED"
DRAFT = "# Notes\r\n\r\nThe tower is granite. It has a lamp.\r\nIs that so?\r\nThe ferry is free.\r\n"
CONTEXT = ["The ferry runs on Sundays. The ferry is not free.", "The tower is granite."]


def summary(check):
    return [(one.line, one.verdict, one.claim) for one in check.findings]


def test_a_draft_s_findings_keep_their_lines_and_audit(town, cli, write):
    check = town.check(write("a.md", DRAFT))
    assert summary(check) == [
        (1, SKIPPED, None),
        (3, S, "The tower is granite."),
        (3, S, "The tower has a lamp."),
        (4, SKIPPED, None),
        (5, R, "The ferry is free."),
    ]
    assert all(check.text[one.start : one.end] == one.text for one in check.findings)
    assert town.audit(check.findings[-1].verdict_id).passed
    assert "a.md:5: REFUTED The ferry is free." in cli("check", "a.md", "-o", "out.jsonl").stdout
    assert [json.loads(row)["line"] for row in Path("out.jsonl").read_text().splitlines()] == [1, 3, 3, 4, 5]


def test_a_page_has_its_lines_links_and_notes_and_a_pdf_its_pages(town, write):
    page = '<h1>Notes</h1>\n<nav>Home</nav>\n<p>The tower is <a href="ferry">granite</a>.</p>\n\n<p>The ferry is free.'
    check = town.check(write("a.html", page + '<sup><a href="#n">1</a></sup></p><ol><li id="n">ferry</li></ol>'))
    assert [(one.line, one.verdict, one.cited) for one in check.findings[1:3]] == [(3, N, ["ferry"]), (5, R, ["ferry"])]
    canvas = Canvas("a.pdf")
    for sentence in ("The tower is granite.", "It has a lamp."):
        canvas.drawString(70, 500, sentence)
        canvas.showPage()
    canvas.save()
    assert [(one.page, one.verdict) for one in town.check("a.pdf").findings] == [(1, S), (2, S)]


@pytest.mark.parametrize(
    ("citation", "finding"),
    [
        ("[^1]", "confirmed"),
        (" (Ruiz 2020)", "confirmed"),
        (" (https://doi.org/10.1000/KEEP)", "confirmed"),
        (" (doi:10.1000/front)", "confirmed"),
        (" [2]", "confirmed"),
        (" ([here](https://example.org/files/keep%20notes.pdf#page=2))", "confirmed"),
        (" ([here](tower))", "in_another_source"),
        (" (Ruiz 2019)", "source_not_in_corpus"),
        (" [3]", "source_not_in_corpus"),
        (" (Ruiz 2020; Li 2001)", "source_not_in_corpus"),
        (" [7]", "source_not_in_corpus"),
    ],
)
def test_a_cited_sentence_is_checked_against_its_source(town, write, citation, finding):
    metadata = {"Authors": ["Ana Ruiz"], "year": 2020, "doi": "10.1000/keep"}
    town.ingest(
        Document("k", "The keep is brick. DOI 10.1000/front", "A survey of the keep", "in/keep notes.pdf", metadata)
    )
    notes = "[^1]: keep%20notes.pdf\n\n## References\n\n[2] Somebody. A Survey of the Keep. 2020."
    notes += "\n[3] The old ferry."
    assert town.check(write("a.md", f"The keep is brick{citation}.\n\n{notes}")).findings[0].citation == finding


def test_a_source_that_is_silent_or_says_otherwise_is_named_as_such(town, write):
    check = town.check(write("a.md", "The [ferry](ferry) is free. The [tower](tower) has a moat."))
    assert [(one.verdict, one.citation) for one in check.findings] == [(v, "not_in_cited_source") for v in (R, N)]


def test_all_of_a_page_s_text_is_listed_at_its_own_line(town, write):
    page = "<p>Tides rise.\nThe tower is granite.</p>\n<article><p>The ferry is free.</p></article>\n<aside>Seals swim."
    assert [(one.line, one.verdict) for one in town.check(write("a.html", page)).findings] == [
        (1, N),
        (2, S),
        (3, R),
        (4, N),
    ]


def test_the_marked_page_keeps_markup_as_text(town, cli, write):
    cli("check", write("a.md", "The ferry is free. Is <script>x</script> \x1b[2J so?"), "-o", "a.html")
    page = html.fromstring(Path("a.html").read_text("utf-8"))
    assert page.xpath("//main/mark/@class") == [R, SKIPPED] and not page.xpath("//script")
    assert "The ferry is not free." in page.get_element_by_id("n1").text


def test_a_word_copy_has_a_comment_on_each_sentence_alone(town, cli):
    draft = docx.Document()
    paragraph = draft.add_paragraph("Is it so? The tower is ")
    paragraph.add_run("granite. The ferry is free.").bold = True
    draft.save("a.docx")
    cli("check", "a.docx", "-o", "b.docx")
    copy = docx.Document("b.docx")
    assert [one.text.split(" ")[0] for one in copy.comments] == [S, R]
    assert copy.paragraphs[0].text == paragraph.text
    last = "//w:t[preceding::w:commentRangeStart[@w:id='1'] and following::w:commentRangeEnd[@w:id='1']]/text()"
    assert (copy.element.xpath(last), copy.paragraphs[0].runs[-2].bold) == (["The ferry is free."], True)


def test_a_word_footnote_is_a_citation_and_any_draft_can_become_a_word_file(town, cli, write):
    cited = [one for one in town.check(made_files.word("a.docx")).findings if one.citation]
    assert [(one.claim, one.citation) for one in cited] == [("The fare is four pounds.", "source_not_in_corpus")]
    cli("check", write("a.md", DRAFT), "-o", "b.docx")
    assert len(docx.Document("b.docx").comments) == 3


@pytest.mark.parametrize(
    ("question", "answer", "verdict", "unsupported"),
    [
        ("When does the ferry run?", "It runs on Sundays. It has a bar.", N, ["It has a bar."]),
        ("When does the ferry run?", "Sundays", S, []),
        ("When does the ferry run?", "Mondays.", N, ["Mondays."]),
        ("Is the ferry free?", "No.", S, []),
        ("Is the ferry free?", "Yes, it is. It runs on Sundays.", R, ["Yes, it is."]),
        ("Does the ferry run on Sundays?", "No\n\nThe tower is granite.", R, ["No"]),
        ("", "The tower is granite. Please note that it leans.", N, ["Please note that it leans."]),
        ("", "The tower is:\n- granite\n- brick", N, ["brick"]),
        ("", "The tower is granite.\n\n| Boat | Fare |\n|-|-|\n| Tern | 9 |", N, ["| Tern | 9 |"]),
        ("Is the ferry free?", "I don't know.", N, []),
        ("True or false: the ferry is free.", "False", S, []),
        ("The ferry is free. True/false?", "That's true.", R, ["That's true."]),
        ("When does the ferry run?", "It runs on Sundays (Passage 1).\n\nThe tower is granite. (Passage 2)", S, []),
        ("", "Here's a summary in 70 words:\n\nThe tower is granite.", S, []),
        ("", "", N, []),
    ],
)
def test_an_answer_is_checked_against_its_context_alone(empty, question, answer, verdict, unsupported):
    check = empty.check_answer(answer, CONTEXT, question=question)
    assert (check.verdict, [answer[one.start : one.end] for one in check.unsupported]) == (verdict, unsupported)


@pytest.mark.parametrize(
    ("answer", "context", "statuses"),
    [
        ("The tower is granite.", CONTEXT, [0, 0, 0]),
        ("The tower has a moat.", CONTEXT, [0, 0, 4]),
        ("Thanks for asking!", CONTEXT, [0, 0, 4]),
        ("The ferry is free.", CONTEXT, [0, 4, 4]),
        ("The tower is granite.", None, [1, 4, 4]),
        ("The tower is granite.", 7, [1, 4, 4]),
    ],
)
def test_a_gate_sets_the_exit_status(models, cli, write, answer, context, statuses):
    write("a.jsonl", [{"Answer": answer, "context": context, "model": "m1"}])
    write("claims.jsonl", [{"claim": answer, "context": context or 7}])
    for gate, status in zip(([], ["--fail-on", "refuted"], ["--fail-on", "unsupported"]), statuses, strict=True):
        assert json.loads(cli("check", "a.jsonl", "--json", *gate, status=status).stdout)["model"] == "m1"
        cli("verify", "claims.jsonl", *gate, status=status)


def test_a_sentence_is_likelier_to_be_sound_in_a_longer_answer_and_still_audits(empty):
    alone, among = (empty.check_answer(f"It has a moat. {more}", CONTEXT).findings[0] for more in ("", CONTEXT[1]))
    assert among.support / (1 - among.support) == pytest.approx(2 * alone.support / (1 - alone.support), rel=0.01)
    assert among.verdict == N and empty.audit(among.verdict_id).passed


def test_a_gate_on_a_draft_or_one_claim(town, cli, write):
    cli("check", write("a.md", DRAFT), "--fail-on", "refuted", status=4)
    cli("check", write("b.md", "# Notes\n\nThe tower is granite."), "--fail-on", "unsupported")
    cli("verify", "--claim", "The ferry is free.", "--fail-on", "refuted", status=4)


@pytest.mark.parametrize(
    ("name", "out", "message"),
    [
        ("a.odt", "a.html", "Can't check a .odt"),
        ("a.md", "a.pdf", "End the name in"),
        ("a.html", "a.html", "overwrite"),
    ],
)
def test_a_bad_file_or_output_is_refused(town, cli, write, name, out, message):
    assert message in cli("check", write(name, DRAFT), "-o", out, status=2).stderr


def test_the_evaluator_passes_only_what_is_supported(empty):
    evaluator = CourtEvaluator(empty)
    good, bad = (evaluator.evaluate("What is the tower?", f"It is {one}.", CONTEXT) for one in ("granite", "brick"))
    assert (good.passing, bad.passing, good.score > bad.score) == (True, False, True)
    assert "The tower is brick." in bad.feedback
    assert evaluator.evaluate("What is it?", "It is granite.", []).invalid_result


@pytest.mark.models
def test_a_fact_at_the_end_of_a_long_context_is_found(harbour):
    filler = "The council met on a wet evening and talked for some hours about the drains of the lower town. " * 1060
    context = f"{filler}The harbour crane was made in Gdansk."
    check = harbour.check_answer("Gdansk", context, question="Where was the harbour crane made?", debate=False)
    assert (len(context.split()) > 20_000, check.verdict) == (True, S)
