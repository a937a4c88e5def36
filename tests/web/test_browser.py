import csv
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from visiting import Page

from claimcourt import Claim, Document
from claimcourt.pipeline.run.jobs import Jobs

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=alert(1)>"
TREES = "oak ash elm yew fir pine teak larch beech birch cedar maple"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=120_000)


@pytest.fixture
def browsing():
    """A page on which no script fails, and nothing goes against the content security policy."""

    @contextmanager
    def start(client, width=1280):
        problems = []
        with sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
            page = browser.new_page(base_url=str(client.base_url), viewport={"width": width, "height": 800})
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda said: problems.append(said.text) if "Security Policy" in said.text else None)
            yield page
        assert problems == []

    return start


@pytest.mark.models
def test_upload_verify_open_overrule_and_download(serving, browsing, root, write):
    claims = write("claims.csv", "Claim;Desk\nThe Saltmere ferry still runs on diesel.;=travel\n")
    with serving() as client, browsing(client) as page:
        page.goto("/")
        page.get_by_label("Files").set_input_files(list((root / "examples" / "harbour").iterdir()))
        page.get_by_role("button", name="Add").click()
        expect(page.get_by_role("status")).to_contain_text("6 added")
        page.get_by_role("link", name="Check a claim").click()
        page.locator("[name=file]").set_input_files(claims)
        page.get_by_role("button", name="See how it is read").click()
        page.get_by_role("button", name="Read it again").click()
        expect(page.locator("#reading")).to_contain_text("Taken as your notes, and given back unread: “Desk”")
        page.get_by_role("button", name="Check them all").click()
        expect(page.get_by_role("status")).to_contain_text("All 1 checked")
        batch = page.url
        page.get_by_role("link", name="still runs on diesel").click()
        expect(page.locator("#court")).to_contain_text("Refuted")
        expect(page.locator(".exhibit.REFUTED").first).to_contain_text("diesel")
        page.wait_for_load_state()
        page.keyboard.press("o")
        for typed, key in (("Disputed", "Tab"), ("", "Tab"), ("The spare boat does.", "Tab"), ("Night desk", "Enter")):
            page.keyboard.type(typed)
            page.keyboard.press(key)
        expect(page.locator("#human")).to_contain_text("Night desk overruled the court with DISPUTED")
        expect(page.locator("#court")).to_contain_text("Refuted")
        page.goto(batch)
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        [row] = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert (row["verdict"], row["human_verdict"], row["Desk"]) == ("REFUTED", "DISPUTED", "'=travel")


def test_markup_stays_text_and_every_page_fits_a_phone(client, browsing, town):
    town.ingest(Document(f"{MARKUP}{'x' * 200}", f"The quay {MARKUP} is closed.", MARKUP))
    batch = client.post("/batches", files={"file": (f"{MARKUP}.txt", f"The quay {MARKUP} is closed.")}).headers[
        "location"
    ]
    waiting = client.post(
        "/claim-files", files={"file": ("a.csv", f"claim,{MARKUP},b,c\nIt is {MARKUP}.,{MARKUP},b,c")}
    )
    with browsing(client, width=375) as page:
        page.goto("/")
        page.locator("textarea").fill(f"The quay {MARKUP} is closed.")
        page.get_by_role("button", name="Check", exact=True).click()
        expect(page.locator("h1")).to_have_text(f"The quay {MARKUP} is closed.")
        for path in (
            page.url,
            f"{page.url}/exhibits/E1",
            batch,
            waiting.headers["location"],
            "/",
            "/verdicts",
            "/queue",
            "/documents",
            Page(client, "/documents").link("img"),
            "/recheck",
            f"/verdicts/{MARKUP}",
        ):
            page.goto(path)
            assert page.locator("img").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, path


def test_a_table_is_filtered_and_sorted_and_a_second_reviewer_is_told(client, browsing, town):
    _, beach, _ = town.verify_many(["The tower is granite.", "The beach is safe.", "The ferry is free."])
    with browsing(client) as page:
        page.goto("/verdicts")
        page.get_by_role("link", name="Verdict", exact=True).click()
        expect(page.locator("tbody .verdict")).to_contain_text(["Disputed", "Refuted", "Supported"])
        page.locator("[name=verdict]").select_option("DISPUTED")
        page.get_by_role("button", name="Filter").click()
        expect(page.locator("tbody tr")).to_have_count(1)
        page.locator("tbody a").click()
        page.get_by_label("Reason").fill("Both are old.")
        town.review(beach.verdict_id, reviewer="Day desk", reason="Seen.")
        page.get_by_label("Your name").fill("Night desk")
        page.get_by_role("button", name="Sign").click()
        expect(page.get_by_role("alert")).to_contain_text("Day desk has already confirmed")
        page.get_by_role("button", name="Sign").click()
        expect(page.locator("#human")).to_contain_text("Night desk confirmed DISPUTED: “Both are old.”")


def test_back_and_reload_send_nothing_again_and_a_batch_s_page_notices_a_stopped_server(town, serving, browsing):
    def add(text):
        page.get_by_label("Files").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": text})
        page.get_by_role("button", name="Add").click()

    with ExitStack() as running:
        client = running.enter_context(serving())
        with browsing(client) as page:
            page.goto("/documents")
            add(b"The gate is open.")
            expect(page.get_by_role("status")).to_contain_text("1 added")
            add(b"The gate is shut.")
            page.get_by_role("button", name="Replace").click()
            expect(page.get_by_role("status")).to_contain_text("1 changed")
            page.go_back(), page.go_back(), page.reload()
            expect(page.get_by_role("status")).to_contain_text("1 added")
            assert town.document("uploads/a.txt").text == "The gate is shut."

            job = Jobs(town._resources).add("Left", "default", None, [Claim("The gate is shut.")])
            page.goto(f"/batches/{job.id}")
            running.close()
            expect(page.get_by_role("alert")).to_contain_text("The server is not answering")


def test_the_claim_the_verdict_and_the_deciding_words_are_on_the_first_screen(client, browsing, town):
    goods = ", ".join(f"{one} timber" for one in TREES.split())
    clause = f"Whatever else these terms may say of {goods}, or of {goods}, the north quay is not open."
    town.ingest(Document("terms", f"{'Gulls nest on the roof. ' * 200}\n\n{clause}\n\n{'Tides rise. ' * 200}", "Terms"))
    long = f"The quay is not open, whatever these terms say of {goods}."
    claims = ["The north quay is open.", long, "The beach is safe.", "The tower has a red lamp."]
    verdicts = list(town.verify_many(claims))
    assert [one.verdict for one in verdicts] == ["REFUTED", "SUPPORTED", "DISPUTED", "NOT_ENOUGH_INFO"]
    with browsing(client) as page:
        for width, height in ((1280, 800), (390, 664)):
            page.set_viewport_size({"width": width, "height": height})
            for verdict in verdicts:
                page.goto(f"/verdicts/{verdict.verdict_id}")
                for part in page.locator("h1, #court .lead, #court blockquote").all():
                    expect(part).to_be_in_viewport(ratio=1, timeout=1000)
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            page.goto(f"/verdicts/{verdicts[0].verdict_id}")
            page.locator("#court figcaption a").click()
            expect(page.locator(".source mark.words")).to_be_in_viewport(ratio=1, timeout=5000)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
