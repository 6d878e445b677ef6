"""What the tests share: starting flightd, and the steps that a person takes in the console."""

import os
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

REPOSITORY = Path(__file__).resolve().parents[2]
MARKUP = "<img src=x onerror=alert(1)>'\"#%"
ENDLESS = "SELECT max(hash(range)) FROM range(1000000000000000)"


def unpack(case, path):
    with tarfile.open(REPOSITORY / "testdata/cases" / case / "table.tar.gz") as archive:
        archive.extractall(path, filter="data")


@contextmanager
def serving(lake, *flags):
    """Yields the address of the console."""
    command = [os.environ["CONSOLE_FLIGHTD"], "serve", lake, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stdout if line.startswith("Console"))
        finally:
            server.terminate()
    assert server.returncode == 0


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def tables(page):
    return page.get_by_role("navigation", name="Tables").get_by_role("link")


def editor(page):
    return page.get_by_role("textbox", name="SQL")


def cells(page):
    return page.get_by_role("gridcell")


def write(page, sql):
    editor(page).press("Control+a")
    page.keyboard.insert_text(sql)


def run(page, sql):
    write(page, sql)
    page.keyboard.press("Control+Enter")


def sign_in(page, name, password):
    page.get_by_label("User").fill(name)
    page.get_by_label("Password or token").fill(password)
    page.keyboard.press("Enter")


def settle(page):
    expect(page.locator("main h1, form")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def shoot(page, name):
    """Saves a light and a dark picture, if CONSOLE_SCREENSHOTS names a directory."""
    settle(page)
    if folder := os.environ.get("CONSOLE_SCREENSHOTS"):
        for scheme in "dark", "light":
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder, f"{name}-{scheme}.png"))
