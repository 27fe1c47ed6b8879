"""The system's Chromium, as the explorer's benchmark, tests and screenshot drive it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
# The last thing that the explorer draws when it opens.
READY = "#overlay .cursor"


@contextmanager
def chromium():
    if CHROMIUM is None:
        raise FileNotFoundError("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
