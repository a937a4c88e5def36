import json
from pathlib import Path

import pytest
from web_double import HTML, article

from claimcourt import Document
from claimcourt.pipeline.drafts.citations import Citation
from claimcourt.pipeline.drafts.links import addresses_in

FREE = "The ferry is free."
LONG = "The harbour has many boats, and a long wall keeps the sea from them. " * 30
NOT_FREE = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'
PAGES = {
    "says": (article(FREE), "SUPPORTED", "confirmed"),
    "denies": (article("The ferry is not free."), "REFUTED", "not_in_cited_source"),
    "silent": (article("The tower is granite."), "NOT_ENOUGH_INFO", "not_in_cited_source"),
    "banner": (
        f'<body><div class="cookie-banner">We use cookies.</div><main><p>{LONG}</p></main></body>',
        "NOT_ENOUGH_INFO",
        "not_in_cited_source",
    ),
    "gone": ((410, {}, ""), "NOT_ENOUGH_INFO", "dead_link"),
    "soft": (article("Try our search.", "Page not found"), "NOT_ENOUGH_INFO", "dead_link"),
    "moved": ((301, {"Location": "/"}, ""), "NOT_ENOUGH_INFO", "dead_link"),
    "pay": ((402, {}, ""), "NOT_ENOUGH_INFO", "paywall"),
    "teaser": (article("Boats were seen. Subscribe now to continue reading."), "NOT_ENOUGH_INFO", "paywall"),
    "marked": (article(LONG, head=NOT_FREE), "NOT_ENOUGH_INFO", "paywall"),
    "enough": (article(FREE, head=NOT_FREE), "SUPPORTED", "confirmed"),
    "form": (article("Before you continue, accept our cookies."), "NOT_ENOUGH_INFO", "paywall"),
    "sent": ((302, {"Location": "/consent?next=a"}, ""), "NOT_ENOUGH_INFO", "paywall"),
    "shell": (article("You need to enable JavaScript to run this app."), "NOT_ENOUGH_INFO", "link_not_fetched"),
    "down": ((500, {}, ""), "NOT_ENOUGH_INFO", "link_not_fetched"),
    "barred": (article(FREE), "NOT_ENOUGH_INFO", "link_not_fetched"),
}


@pytest.fixture
def check(empty, site, write, configure):
    configure(web=f'doi_resolver = "{site.url}/doi"')

    def run(draft, **flags):
        path = write("draft.md", draft) if isinstance(draft, str) else draft
        findings = empty.check(path, **{"fetch_cited": True, "allow_private": True} | flags).findings
        return [one for one in findings if one.claim]

    return run


@pytest.mark.parametrize("name", PAGES)
def test_a_dead_link_a_wall_and_a_page_that_does_not_say_it_are_told_apart(check, site, name):
    site.pages |= {f"/{name}": PAGES[name][0], "/": article(FREE), "/consent": article("Wählen Sie.")}
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /barred"
    [finding] = check(f"The ferry [is free]({site.url}/{name}).")
    assert (finding.verdict, finding.citation) == PAGES[name][1:]


def test_a_sentence_is_checked_against_its_own_link_and_each_is_fetched_once(check, empty, site, entries):
    site.pages |= {"/a": article(FREE), "/b": article("The tower is granite.")}
    draft = f"{FREE}[^1] {FREE}[^2] The tower is granite.[^2] The beach is safe.\n\n"
    draft += f"[^1]: {site.url}/a\n[^2]: {site.url}/b#x"
    first, second, third, uncited = check(draft)
    assert [one.citation for one in (first, second, third)] == ["confirmed", "not_in_cited_source", "confirmed"]
    assert (uncited.verdict, uncited.verdict_id) == ("NOT_ENOUGH_INFO", None)
    assert len(site.asked("/b")) == 1
    assert entries(empty, first, "source")[0]["fetched"]["url"] == f"{site.url}/a"


def test_the_corpus_stands_in_for_a_dead_link_and_backs_what_a_page_does_not(check, empty, site):
    site.pages["/b"] = article("The beach is safe.")
    empty.ingest([Document("saved", FREE, metadata={"url": f"{site.url}/a"}), Document("t", "The tower is granite.")])
    saved, other = check(f"The ferry [is free]({site.url}/a). The tower [is granite]({site.url}/b).")
    assert (saved.verdict, saved.citation, saved.cited) == ("SUPPORTED", "dead_link", ["saved"])
    assert other.citation == "in_another_source"


def test_a_doi_is_resolved_and_its_papers_full_text_is_read(check, site, other_site):
    full = '<meta name="citation_pdf_url" content="/%s">'
    for name in ("open", "shut"):
        site.pages[f"/doi/10.1000/{name}"] = 302, {"Location": f"{other_site.url}/{name}"}, ""
        other_site.pages[f"/{name}"] = article("An abstract about boats.", head=full % f"{name}.pdf")
    other_site.pages |= {"/open.pdf": (200, HTML, article(FREE)), "/shut.pdf": (403, {}, "")}
    cited = ("doi:10.1000/open", "https://doi.org/10.1000/shut", "doi:10.1000/none", "doi:10.1000/../../x")
    found = check("\n\n".join(f"The ferry is free ({one})." for one in cited))
    assert [one.citation for one in found] == ["confirmed", "paywall", "dead_link", "link_not_fetched"]


def test_links_in_a_word_file_and_its_footnotes_count(check, site):
    import docx
    from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    site.pages |= {"/a": article(FREE), "/b": article("The tower is not granite.")}
    draft, spaces = docx.Document(), nsdecls("w", "r")
    link = draft.part.relate_to(f"{site.url}/a", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    words = f'<w:hyperlink {spaces} r:id="{link}"><w:r><w:t>is free.</w:t></w:r></w:hyperlink>'
    draft.add_paragraph("The ferry ")._p.append(parse_xml(words))
    draft.add_paragraph("The tower is granite.")._p.append(
        parse_xml(f'<w:r {spaces}><w:footnoteReference w:id="1"/></w:r>')
    )
    note = f'<w:footnote w:id="1"><w:p><w:r><w:t>See {site.url}/b.</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {spaces}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, draft.part.package)
    draft.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    draft.save("draft.docx")
    assert [one.verdict for one in check(Path("draft.docx"))] == ["SUPPORTED", "REFUTED"]


@pytest.mark.parametrize("note", ['<a href="{}">Survey</a>', '<p>See <a href="{}">it</a>.</p>', "{}"])
def test_a_web_pages_footnotes_count(check, site, write, note):
    site.pages["/a"], noted = article(FREE), note.format(f"{site.url}/a")
    page = f'<p>{FREE}<sup><a href="#n">1</a></sup></p><h2>Notes</h2><ol><li id="n">{noted}</li></ol>'
    assert [one.citation for one in check(write("draft.html", page))] == ["confirmed"]


def test_a_private_link_is_not_fetched_and_the_finding_says_why(models, site, configure, cli, write):
    configure()
    site.pages["/a"] = article(FREE)
    draft = write("draft.md", f"The ferry [is free]({site.url}/a).")
    said = cli("check", draft, "--fetch-cited", "--fail-on", "unsupported", status=4).output
    assert "--allow-private" in said
    assert not site.seen
    row = json.loads(cli("check", draft, "--fetch-cited", "--allow-private", "--json").stdout)
    assert (row["citation"], row["links"]) == (
        "confirmed",
        [{"address": f"{site.url}/a", "status": "ok", "detail": ""}],
    )


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("[Gandhi](https://w.example/Gandhi_(film)), 1982.", ["https://w.example/Gandhi_(film)"]),
        ("https://w.example/Gandhi_(film", ["https://w.example/Gandhi_(film)"]),
        (r"See <https://a.example/a\_b?x=1&amp;y=2#top>.", ["https://a.example/a_b?x=1&y=2"]),
        ("Lancet. doi:10.1016/S0140-6736(97)11096-0.", ["10.1016/S0140-6736(97)11096-0"]),
        ("http://dx.doi.org/10.1000/a%2Fb; www.a.example/x", ["10.1000/a/b", "https://www.a.example/x"]),
        ("Smith 2020, reports/2020.pdf", []),
    ],
)
def test_addresses_are_found_as_people_write_them(entry, expected):
    assert addresses_in(Citation(0, "", entry)) == expected
