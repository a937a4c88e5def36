from pathlib import Path

import lxml.html
import pytest

from claimcourt import Document

MARKUP = "<script>alert(1)</script><img src=x>"


def report(cli, target):
    cli("report", target, "-o", "report.html")
    page = lxml.html.fromstring(Path("report.html").read_text("utf-8"))
    assert not page.xpath("//script | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    return page


def test_a_verdict_s_report_stands_alone_and_keeps_markup_as_text(town, cli):
    town.ingest(Document(MARKUP, f"{MARKUP} here. The quay is closed. " + "Gulls sit. " * 50, MARKUP))
    name = town.verify("The quay is closed.").verdict_id
    town.review(name, reviewer=MARKUP, reason=MARKUP, overrule="REFUTED")
    page = report(cli, name)
    assert "The quay is closed." in page.xpath("//mark/text()")
    assert all(words in page.text_content() for words in (MARKUP, "Refuted", "Supported", "Audit: passed"))


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx"])
def test_a_batch_s_report_is_made_from_its_output(town, cli, write, kind):
    cli(
        "verify",
        write("c.txt", "The beach is safe.\n???\nIl faro è di granito e non è molto alto.\n"),
        "-o",
        f"v.{kind}",
        status=1,
    )
    cases = [case.text_content() for case in report(cli, f"v.{kind}").find_class("case")]
    assert [word in case for case, word in zip(cases, ("Disputed", "empty", "not in English"), strict=True)] == [
        True
    ] * 3


def test_a_file_that_verify_did_not_write_is_refused(town, cli, write):
    assert "no `verdict_id`" in cli("report", write("c.csv", "claim\nThe beach is safe.\n"), status=2).stderr
