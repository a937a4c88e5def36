import docx
import made_files
from docx.enum.text import WD_BREAK


def test_a_run_that_is_split_keeps_its_page_break_and_tab(town, cli):
    draft = docx.Document()
    run = draft.add_paragraph().add_run("The tower is granite. The ferry is free. ")
    run.add_break(WD_BREAK.PAGE)
    run.add_text("The tower has a lamp.")
    run.add_tab()
    draft.save("a.docx")
    cli("check", "a.docx", "-o", "b.docx")
    copy = docx.Document("b.docx")
    assert len(copy.comments) == 3 and copy.paragraphs[0].text == draft.paragraphs[0].text
    assert copy.element.xpath("//w:br[@w:type='page']/following::w:t/text()") == ["The tower has a lamp."]
    assert len(copy.element.xpath("//w:r/w:tab")) == 1


def test_a_pdf_s_pages_stay_pages(town, cli):
    made_files.pdf("a.pdf", [(72, 500, "The tower is granite.")], [(72, 400, "The ferry is free.")])
    cli("check", "a.pdf", "-o", "b.docx")
    found = [(one.text, one.paragraph_format.page_break_before) for one in docx.Document("b.docx").paragraphs]
    assert found == [("The tower is granite.", None), ("The ferry is free.", True)]


def test_a_comment_leads_with_the_words_that_differ(town, cli, write):
    cli("check", write("a.md", "The ferry is free."), "-o", "b.docx")
    [comment] = docx.Document("b.docx").comments
    assert comment.text.splitlines()[0].endswith('The claim says "is free"; Ferry, line 1, says "is not free".')
