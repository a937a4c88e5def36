"""Open the desk in Chromium at a laptop's size and a phone's: to picture it for the manual, and to measure what shows.

Without `--workspace` it draws docs/desk.png and docs/draft.png again, from the example corpus.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from public_sets import rows

from claimcourt import Workspace
from claimcourt.web.desk import Desk
from claimcourt.web.guard import Access
from claimcourt.web.server import Server

ROOT = Path(__file__).parents[1]
SCREENS = {"laptop": (1280, 800), "phone": (390, 664)}  # what a 390 by 844 phone has left under its browser's bars
_PARTS = {
    "claim": "h1",
    "verdict": "#court .lead",
    "deciding words": "#court .why mark, #court:not(:has(.why mark)) .why:first-of-type blockquote",
}
_DRAFT = (
    "Is the trip worth it? The Saltmere ferry runs on batteries. It carries up to 300 passengers.\n\n"
    "The ferry was built in Norway. Dogs are welcome on the open deck."
)


def out_of_sight(page: Page) -> list[str]:
    """What a person must scroll for on a verdict's page. With no words to mark, the whole quotation should show."""
    hidden = [name for name, selector in _PARTS.items() if not shows(page, selector)]
    return hidden + ["the right edge"] * scrolls_sideways(page)


def shows(page: Page, selector: str) -> bool:
    whole = (
        """all => all.map(one => one.getBoundingClientRect()).every(at => at.top >= 0 && at.bottom <= innerHeight)"""
    )
    return bool(page.eval_on_selector_all(selector, whole))


def scrolls_sideways(page: Page) -> bool:
    return bool(page.evaluate("document.documentElement.scrollWidth > innerWidth"))


@contextmanager
def desk_page(folder: Path) -> Iterator[Page]:
    server = Server(Desk(folder), Access(), 0)
    (thread := threading.Thread(target=server.run)).start()
    try:
        with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
            page = browser.new_page(base_url=server.url)
            page.set_default_timeout(120_000)
            yield page
    finally:
        server.stop()
        thread.join()


def resize(page: Page, width: int, height: int) -> None:
    page.set_viewport_size({"width": width, "height": height})


def measure(folder: Path, verdict_ids: list[str], pictures: Path | None) -> None:
    missed = Counter[str]()
    with desk_page(folder) as page:
        for screen, size in SCREENS.items():
            resize(page, *size)
            for verdict_id in verdict_ids:
                page.goto(f"/verdicts/{verdict_id}")
                hidden = out_of_sight(page)
                missed.update(f"{screen}, {one}" for one in hidden)
                if hidden and pictures:
                    page.screenshot(path=pictures / f"{screen}-{verdict_id}.png")
    print(f"{len(verdict_ids)} verdicts. Out of sight:", dict(missed) or "nothing")


def illustrate() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Workspace(folder) as workspace:
            workspace.ingest(ROOT / "examples" / "harbour")
            verdict = workspace.verify("The ferry crossing to Gannet Island takes two hours.")
        with desk_page(Path(folder)) as page:
            resize(page, 900, 370)
            page.goto(f"/verdicts/{verdict.verdict_id}")
            page.screenshot(path=ROOT / "docs" / "desk.png")
            resize(page, 1000, 700)
            page.goto("/drafts")
            page.locator("textarea").fill(_DRAFT)
            page.locator("main form button").first.click()
            page.get_by_role("link", name="Download the marked Word file").wait_for()
            page.screenshot(path=ROOT / "docs" / "draft.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verdicts", nargs="*", type=Path, help="files that benchmark_why.py left in the workspace")
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each page that falls short")
    args = parser.parse_args()
    if args.workspace:
        found = [row["verdict_id"] for path in args.verdicts for row in rows(path)]
        measure(args.workspace, found, args.pictures)
    else:
        illustrate()


if __name__ == "__main__":
    main()
