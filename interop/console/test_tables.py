"""Finding a table, and reading its pages."""

import re
import shutil
from urllib.parse import quote

from person import MARKUP, button, card, cells, editor, follow, serving, settle, shoot, tables, unpack
from playwright.sync_api import expect


def test_browsing(page, console):
    page.goto(console)
    follow(page, "trips")
    expect(page.get_by_text("merge-on-read", exact=True)).to_be_visible()
    expect(card(page, "Partitions").locator("td.name")).to_have_count(4)
    expect(card(page, "Health").get_by_role("listitem").first).to_be_visible()
    follow(page, "properties")
    page.reload()
    expect(card(page, "Properties").get_by_role("row", name="hoodie.table.name")).to_contain_text("trips")

    follow(page, "orders")
    expect(card(page, "Timeline")).to_contain_text("Compaction")
    shoot(page, "overview")
    follow(page, "events")
    expect(page.get_by_role("heading", level=1)).to_have_text("telemetry.events")
    button(page, "Stalest").click()
    button(page, "To scale").click()
    expect(card(page, "Partitions").last).to_contain_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d"))
    follow(page, "sessions")
    expect(card(page, "Timeline").locator(".pending")).to_have_count(1)
    follow(page, "broken")
    expect(page.get_by_role("alert").first).to_contain_text("z.broken")


def test_the_schema_marks_keys_and_partitions(page, console):
    page.goto(f"{console}/#/table/Main.TRIPS/schema")
    row = card(page, "Columns").get_by_role("row")
    expect(row.filter(has_text="trip_id").locator(".badge")).to_have_text("key")
    expect(row.filter(has_text="city").locator(".badge")).to_have_text("partition")
    expect(row.locator(".badge")).to_have_count(2)
    expect(row.filter(has_text="fare")).to_contain_text("DECIMAL(7,2)")
    expect(card(page, "Indexes")).to_contain_text("by_rider")
    shoot(page, "schema")


def test_the_last_commit_is_the_completion_of_a_write(page, console, lake):
    def completions(table, action):
        return sorted(path.stem.split("_")[1] for path in (lake / table / ".hoodie/timeline").glob(f"*_*.{action}"))

    assert completions("z/compacted", "commit")[-1][:14] > completions("z/compacted", "deltacommit")[-1][:14], "a compaction must be last"
    for table in "trips", "z/compacted":
        last = completions(table, "deltacommit")[-1]
        page.goto(f"{console}/#/table/{table.replace('/', '.')}")
        expect(card(page, "Last commit")).to_contain_text(f"completed {last[8:10]}:{last[10:12]}:{last[12:14]}")


def test_what_an_upsert_changed(page, console):
    page.goto(f"{console}/#/table/trips/commits")
    upsert = card(page, "Commits").get_by_role("row", name="upsert")
    expect(upsert.locator(".number")).to_have_text(["4", "4", "0", "2", "3.3 KiB"])
    expect(card(page, "Commits").get_by_role("link")).to_have_count(5)
    shoot(page, "commits")
    upsert.get_by_role("link").click()
    expect(card(page, "Updated").locator("strong")).to_have_text("4")
    expect(card(page, "Inserted").locator("strong")).to_have_text("0")
    expect(page.get_by_role("columnheader").locator("b").nth(2)).to_have_text("tip")
    change = page.get_by_role("row").filter(has=cells(page).get_by_text("811", exact=True))
    expect(change.locator("del")).to_have_text("null")
    expect(change.locator("ins")).to_have_text("5.00")
    shoot(page, "changes")
    button(page, "Deleted").click()
    expect(card(page, "Changes")).to_contain_text("None.")

    button(page, "Query the changes").click()
    expect(page.get_by_role("status")).to_contain_text(re.compile("^4 rows"))
    page.go_back()
    button(page, "Query the table after it").click()
    expect(editor(page)).to_contain_text("hudi_query('trips', 'snapshot', '20261226044734513')")
    expect(page.get_by_role("status")).to_contain_text("100 rows")


def test_commits_from_the_timeline_in_old_and_new_tables(page, console):
    # The two tables took the same writes. Version 9 orders them by completion, and version 6 by request.
    found = []
    for table, version in ("sales.orders", "version 9"), (f"z.{MARKUP}", "version 6"):
        found.append([])
        for commit in 0, 1, 2:
            page.goto(f"{console}/#/table/{quote(table)}")
            expect(page.get_by_text(version, exact=True)).to_be_visible()
            card(page, "Timeline").get_by_role("link").nth(commit).click()
            expect(cells(page).first).to_be_visible()
            found[-1].append([int(card(page, kind).locator("strong").inner_text()) for kind in ("Inserted", "Updated", "Deleted")])
    assert found[0] == found[1]
    assert found[0][0][0] > 0 and found[0][1][1] > 0 and found[0][2][2] > 0


def test_a_view(page, console):
    page.goto(console)
    follow(page, "big_trips view")
    expect(page.get_by_role("main")).to_contain_text("Trips that cost over 30")
    expect(card(page, "Columns").locator("td.name")).to_have_text(["trip_id", "fare"])
    expect(card(page, "Definition")).to_contain_text("fare > 30")
    shoot(page, "view")
    button(page, "Query").click()
    expect(page.get_by_role("columnheader").locator("b")).to_have_text(["trip_id", "fare"])


def test_a_new_table_appears_at_its_address(page, tmp_path):
    (tmp_path / "lake").mkdir()
    unpack("life_cow_h12", tmp_path / "fresh")
    with serving(tmp_path / "lake") as url:
        page.goto(url)
        expect(page.get_by_text("There are no tables yet.")).to_be_visible()
        page.goto(f"{url}/#/table/fresh")
        expect(page.get_by_text("There is no such table.")).to_be_visible()
        shoot(page, "missing")
        (tmp_path / "fresh").rename(tmp_path / "lake/fresh")
        expect(card(page, "Size")).to_be_visible()
        expect(tables(page)).to_have_text(["fresh"])


def test_reaching_a_table_among_153_by_keyboard(page, tmp_path):
    unpack("life_cow_h12", tmp_path / "wanted")
    for n in range(152):
        (tmp_path / f"t{n:03}/.hoodie/timeline").mkdir(parents=True)
        shutil.copy(tmp_path / "wanted/.hoodie/hoodie.properties", tmp_path / f"t{n:03}/.hoodie")
    heading, press = page.get_by_role("heading", level=1), page.keyboard.press
    with serving(tmp_path) as url:
        page.goto(url)
        expect(tables(page)).to_have_count(153)
        page.keyboard.type("/wan\n")
        expect(heading).to_have_text("wanted")
        expect(heading).to_be_focused()

        for key in "Tab", "Tab", "Tab", "Enter":
            press(key)
        expect(card(page, "Commits")).to_be_visible()
        expect(page.get_by_role("link", name="commits")).to_be_focused()

        # The whole list is one stop.
        press("Control+k")
        press("Tab")
        expect(tables(page).last).to_be_focused()
        press("Tab")
        expect(button(page, "Query")).to_be_focused()
        for key in "Shift+Tab", "Home", "ArrowDown", "Enter":
            press(key)
        expect(heading).to_have_text("t001")

        follow(page, "SQL editor")
        expect(editor(page)).to_be_focused()
        page.keyboard.type("1/2")
        expect(editor(page)).to_have_text("1/2")
        press("Control+k")
        expect(page.get_by_label("Find a table")).to_be_focused()
        settle(page)
