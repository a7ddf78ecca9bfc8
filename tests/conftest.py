import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run this test")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def human_data():
    """The folder of published stimuli and measurements."""
    return _folder("LEXPECT_DATA")


@pytest.fixture(scope="session")
def treebanks():
    return _folder("LEXPECT_TREEBANKS")


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in the test's own folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "lexpect", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)

    return run


@pytest.fixture
def open_page():
    """Opens a file in headless Chromium; fails on any console error or network request."""
    browser_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser_path is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path, args=["--disable-quic"])

        def open_(path):
            page = browser.new_context(offline=True).new_page()
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.on("pageerror", problems.append)
            page.on("request", lambda sent: sent.url.startswith("http") and problems.append(sent))
            page.goto(Path(path).resolve().as_uri())
            return page

        yield open_
        browser.close()
    assert not problems
