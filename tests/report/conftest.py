import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    """A page that fails its test on any console error, or any request beyond itself and this machine."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.set_default_timeout(30_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "http://127.0.0.1:")) or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []
