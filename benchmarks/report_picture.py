"""docs/report.png, from the invented example alone: `python -m benchmarks.report_picture`."""

import tempfile
from pathlib import Path

from benchmarks.browser import chromium
from graphkit import Project
from training.corpora import ROOT


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "case")) as case, chromium() as browser:
        case.add(ROOT / "examples" / "town.csv")
        case.export("report", page := Path(scratch, "report.html"))
        tab = browser.new_page(viewport={"width": 1280, "height": 780})
        tab.goto(f"{page.as_uri()}#networks")
        tab.locator("#network-choice").get_by_label("Accounts").check()
        tab.locator("#network-panel").get_by_role("button", name="cllr_quillfeather").click()
        tab.get_by_role("button", name="Show text").first.click()
        tab.screenshot(path=ROOT / "docs" / "report.png")


if __name__ == "__main__":
    main()
