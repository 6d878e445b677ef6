"""Lakes, servers and pages for the tests, which use the web console as a person would, in Chromium. run.sh runs them."""

import re
import shutil
import zipfile
from contextlib import ExitStack

import pytest
from person import MARKUP, REPOSITORY, serving, unpack
from playwright.sync_api import expect, sync_playwright

CASES = {
    "sales/orders": "life_mor_h12",
    "sales/refunds": "cleaned_h12",
    "telemetry/events": "freshness_watermarks_h12",
    "telemetry/sessions": "pending_compaction_h12",
    "z/broken": "future_version_h12",
    "z/compacted": "overtaken_compaction_h12",
    f"z/{MARKUP}": "life_cow_h015",
}
VIEWS = "{sales.big_trips: {sql: 'SELECT trip_id, fare FROM main.trips WHERE fare > 30', comment: Trips that cost over 30}}"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
LOCAL = re.compile(r"(blob:)?https?://(127\.0\.0\.1|rebound\.test):")
# In milliseconds. Only a failing test waits this long.
PATIENCE = 120_000

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    root = tmp_path_factory.mktemp("lake", numbered=False)
    with zipfile.ZipFile(REPOSITORY / "cmd/flightd/internal/demo/lake.zip") as demo:
        demo.extractall(root)
    for path, case in CASES.items():
        unpack(case, root / path)
    return root


@pytest.fixture(scope="session")
def console(lake):
    with serving(lake, "--views", VIEWS) as url:
        yield url


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--host-resolver-rules=MAP rebound.test 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def new_page(browser):
    """Opens pages that must not throw, break their content policy, open a dialog or ask another machine for anything."""
    faults = []
    with ExitStack() as contexts:

        def open_page(**options):
            context = contexts.enter_context(browser.new_context(**{"viewport": {"width": 1360, "height": 860}, **options}))
            context.set_default_timeout(PATIENCE)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("dialog", lambda dialog: (faults.append(dialog), dialog.accept()))
            context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
            context.on("request", lambda request: LOCAL.match(request.url) or faults.append(request.url))
            return context.new_page()

        yield open_page
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sql(page, console):
    """A page that shows the editor."""
    page.goto(f"{console}/#/sql")
    return page


@pytest.fixture
def phone(new_page):
    return new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
