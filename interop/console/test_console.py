"""Uses the web console as a person would, in Chromium. run.sh runs it."""

import csv
import http.server
import os
import re
import shutil
import subprocess
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

REPOSITORY = Path(__file__).resolve().parents[2]
MARKUP = "<img src=x onerror=alert(1)>'\"#%"
CASES = {
    "sales/orders": "life_mor_h12",
    "sales/refunds": "cleaned_h12",
    "telemetry/events": "freshness_watermarks_h12",
    "telemetry/sessions": "pending_compaction_h12",
    "z/broken": "future_version_h12",
    f"z/{MARKUP}": "life_cow_h015",
}
ENDLESS = "SELECT max(hash(range)) FROM range(1000000000000000)"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    root = tmp_path_factory.mktemp("lake", numbered=False)
    with zipfile.ZipFile(REPOSITORY / "cmd/flightd/internal/demo/lake.zip") as demo:
        demo.extractall(root)
    for path, case in CASES.items():
        with tarfile.open(REPOSITORY / "testdata/cases" / case / "table.tar.gz") as archive:
            archive.extractall(root / path, filter="data")
    return root


@contextmanager
def serving(lake, *flags):
    command = [os.environ["CONSOLE_FLIGHTD"], "serve", lake, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stdout if line.startswith("Console"))
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(scope="module")
def console(lake):
    with serving(lake) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--host-resolver-rules=MAP rebound.test 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def page(browser):
    """A page that must not throw, break its content policy, open a dialog or ask another machine for anything."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", faults.append)
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        context.on("request", lambda request: re.match(r"(blob:)?http://(127\.0\.0\.1|rebound\.test):", request.url) or faults.append(request.url))
        yield context.new_page()
    assert not faults


def card(page, title):
    return page.get_by_role("region", name=title)


def shoot(page, name):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.screenshot(path=Path(os.environ["CONSOLE_SCREENSHOTS"], f"{name}.png"))


def run(page, sql):
    page.get_by_role("link", name="SQL editor").click()
    page.get_by_role("textbox", name="SQL").fill(sql)
    page.keyboard.press("Control+Enter")


def test_browsing(page, console):
    page.goto(console)
    page.get_by_role("link", name="trips").click()
    expect(page.get_by_text("merge-on-read", exact=True)).to_be_visible()
    expect(card(page, "Partitions").locator("td.name")).to_have_count(4)
    expect(card(page, "Health").get_by_role("listitem").first).to_be_visible()
    shoot(page, "trips")
    page.get_by_role("link", name="schema").click()
    expect(card(page, "Columns").get_by_role("row", name="fare")).to_contain_text("DECIMAL(7,2)")
    expect(card(page, "Indexes")).to_contain_text("by_rider")
    shoot(page, "schema")
    page.get_by_role("link", name="properties").click()
    page.reload()
    expect(card(page, "Properties").get_by_role("row", name="hoodie.table.name")).to_contain_text("trips")

    page.get_by_role("link", name="orders").click()
    expect(card(page, "Timeline")).to_contain_text("Compaction")
    shoot(page, "orders")
    page.get_by_role("link", name="events").click()
    page.get_by_role("button", name="Stalest").click()
    page.get_by_role("button", name="To scale").click()
    expect(card(page, "Partitions")).to_contain_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d"))
    page.emulate_media(color_scheme="dark")
    shoot(page, "dark")
    page.get_by_role("link", name="sessions").click()
    expect(card(page, "Timeline").locator(".pending")).to_have_count(1)
    page.set_viewport_size({"width": 420, "height": 1400})
    shoot(page, "narrow")
    assert page.evaluate("document.documentElement.scrollWidth") <= 420

    page.get_by_label("Filter tables").fill("BROK")
    page.get_by_role("navigation", name="Tables").get_by_role("link").click()
    expect(page.get_by_role("alert").first).to_contain_text("z.broken")


def test_time_travel_from_the_timeline(page, console):
    page.goto(f"{console}/#/table/trips")
    card(page, "Timeline").get_by_role("link", name="deltacommit").first.click()
    expect(page.get_by_role("textbox", name="SQL")).to_have_value(re.compile(r"AT \(VERSION => '\d{17}'\)"))
    expect(page.get_by_role("status")).to_contain_text("100 rows")


def test_the_editor_keeps_its_session(page, console):
    page.goto(console)
    run(page, "SET dialect = spark")
    expect(page.get_by_label("Dialect")).to_have_value("spark")
    run(page, "SET TIME ZONE 'Asia/Tokyo'")
    expect(page.get_by_text("main · Asia/Tokyo")).to_be_visible()
    run(page, """SELECT timestamp_seconds(0) FROM trips WHERE rider = "rider-008" AND city <> 'it\\'s'""")
    expect(card(page, "Result").locator("td").first).to_have_text("1970-01-01T09:00:00+09:00")
    expect(card(page, "Pruning")).to_contain_text("secondary")
    shoot(page, "spark")
    page.get_by_role("link", name="trips").click()
    card(page, "Timeline").get_by_role("link", name="deltacommit").first.click()
    expect(page.get_by_role("textbox", name="SQL")).to_have_value(re.compile(r"`trips` TIMESTAMP AS OF '\d{17}'"))
    expect(page.get_by_role("status")).to_contain_text("100 rows")


def test_results_and_the_funnel(page, console):
    page.goto(console)
    run(page, "SELECT trip_id, city, rider, started_at, km, fare, tip\nFROM trips\nWHERE rider = 'rider-008';")
    expect(card(page, "Result").get_by_role("cell", name="rider-008").first).to_be_visible()
    expect(card(page, "Pruning")).to_contain_text("secondary")
    shoot(page, "editor")
    run(page, "SELECT 9007199254740993 + range AS n FROM range(5000)")
    expect(page.get_by_role("status")).to_contain_text("The first 1,000 rows")
    expect(card(page, "Result").locator("td").first).to_have_text("9007199254740993")
    run(page, "FROM tripz")
    expect(page.get_by_role("alert")).to_contain_text("tripz")
    shoot(page, "error")


def test_names_and_values_stay_text(page, console):
    page.goto(console)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"z.{MARKUP}")
    expect(card(page, "Partitions").locator("td").first).to_be_visible()
    page.get_by_role("button", name="Query").click()
    expect(card(page, "Result")).to_be_visible()

    run(page, f"""SELECT $${MARKUP}$$ AS "=<b>", '=1+1' AS formula, -5 AS number, 'a,"b' || chr(10) AS awkward FROM range(3000)""")
    expect(card(page, "Result").locator("td").first).to_have_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with open(download.value.path(), newline="") as file:
        assert list(csv.reader(file)) == [["'=<b>", "formula", "number", "awkward"], *[[MARKUP, "'=1+1", "-5", 'a,"b\n']] * 3000]


def test_cancelling(page, console):
    watcher = page.context.new_page()
    watcher.goto(f"{console}/#/queries")
    page.goto(console)
    run(page, ENDLESS)
    expect(watcher.get_by_role("row", name=ENDLESS)).to_contain_text("running")
    shoot(watcher, "running")
    watcher.get_by_role("row", name=ENDLESS).get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("stopped the query")

    run(page, ENDLESS)
    expect(watcher.get_by_role("row", name=ENDLESS)).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(watcher.get_by_text("No query is running.")).to_be_visible()


def test_signing_in(page, lake):
    hashed = subprocess.check_output([os.environ["CONSOLE_FLIGHTD"], "hash-password"], input="pässword\n", text=True).strip()
    with serving(lake, "--users", f"{{ann: {{password_hash: '{hashed}', tables: [sales.*]}}}}") as url:
        page.goto(url)
        page.get_by_label("User").fill("ann")
        page.get_by_label("Password or token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("wrong user name")
        shoot(page, "sign-in")
        page.get_by_label("Password or token").fill("pässword")
        page.keyboard.press("Enter")
        tables = page.get_by_role("navigation", name="Tables").get_by_role("link")
        expect(tables).to_have_text(["orders", "refunds"])
        page.reload()
        run(page, "FROM trips")
        expect(page.get_by_role("alert")).to_contain_text("trips")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_another_site_cannot_drive_it(page, console, tmp_path):
    (tmp_path / "index.html").write_text(f"<form method=post enctype=text/plain action={console}/api/query><button name='SELECT 1' value=1>Go")
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: http.server.SimpleHTTPRequestHandler(*request, directory=tmp_path))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{site.server_port}")
    with page.expect_response(f"{console}/api/query") as response:
        page.get_by_role("button").click()
    assert response.value.status == 403
    site.shutdown()

    page.goto(console.replace("127.0.0.1", "rebound.test"))
    expect(page.get_by_role("alert")).to_contain_text("console_hosts")
