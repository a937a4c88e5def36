import runpy
from pathlib import Path

import pytest

MANUAL = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "manual.py"))


@pytest.mark.models
@pytest.mark.parametrize("page", MANUAL["pages"](), ids=lambda page: page.name)
def test_each_command_prints_what_its_page_shows(page):
    shown, printed = (MANUAL["comparable"](text) for text in (page.read_text("utf-8"), MANUAL["rerun"](page)))
    assert printed == shown, f"Run `python scripts/manual.py {page}`, and read the page again."
