"""Headless Chromium, for the report's tests, figures and picture."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = "chromium"
"""The program's name on the PATH. Debian's package has the same one."""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        # With no graphics card, WebGL runs in software, which Chromium has to be asked for.
        browser = playwright.chromium.launch(
            executable_path=shutil.which(CHROMIUM), args=["--enable-unsafe-swiftshader"]
        )
        with closing(browser):
            yield browser
