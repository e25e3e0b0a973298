"""Starting the Chromium on PATH, for tests, benchmarks and the demo recording."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    """The headless shell draws no toolbar for each new profile, and so is quicker."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)
