"""Writing and running SQL."""

import csv
import re

from person import ENDLESS, MARKUP, button, card, cells, editor, follow, run, shoot, write
from playwright.sync_api import expect


def hold(page, path, text):
    """Keeps back the page's request that holds a text. Returns the function that lets it through."""
    held = []
    page.route(f"**/api/{path}?*", lambda route: held.append(route) if text in route.request.post_data and not held else route.continue_())

    def release():
        while not held:
            page.evaluate("0")  # Playwright runs handlers only within its calls.
        held[0].continue_()

    return release


def test_a_query_goes_on_while_the_user_is_elsewhere(sql):
    release = hold(sql, "query", "'slow'")
    run(sql, "SELECT 'slow' AS answer")
    follow(sql, "trips")
    expect(card(sql, "Size")).to_be_visible()
    link = sql.get_by_role("link", name="SQL editor")
    expect(link).to_have_class("busy")
    release()
    expect(link).not_to_have_class("busy")
    for _ in range(2):
        follow(sql, "Queries")
        expect(card(sql, "Recent")).to_contain_text("SELECT 'slow' AS answer")
        link.click()
        expect(cells(sql)).to_have_text(["slow"])


def test_a_download_goes_on_while_the_user_is_elsewhere(sql):
    release = hold(sql, "csv", "trips")
    write(sql, "SELECT count(*) AS n FROM drivers WHERE 'trips' <> ''")
    button(sql, "Download CSV").click()
    follow(sql, "Queries")
    expect(card(sql, "Recent")).to_be_visible()
    with sql.expect_download() as download:
        release()
    assert re.fullmatch(r"n\n\d+\n", download.value.path().read_text())
    follow(sql, "SQL editor")
    expect(sql.get_by_role("status")).to_have_text("Saved as result.csv.")


def test_cancelling_and_recent_queries(sql):
    run(sql, ENDLESS)
    follow(sql, "Queries")
    running = card(sql, "Running").get_by_role("listitem").filter(has_text=ENDLESS)
    expect(running).to_contain_text("running")
    shoot(sql, "queries")
    button(running, "Cancel").click()
    recent = card(sql, "Recent").get_by_role("listitem").filter(has_text=ENDLESS).first
    expect(recent).to_contain_text("cancelled")
    button(recent, "Edit").click()
    expect(sql.get_by_role("alert")).to_contain_text("stopped the query")

    button(sql, "Run").click()
    button(sql, "Stop").click()
    expect(sql.get_by_role("status")).to_have_text("Stopped.")
    follow(sql, "trips")
    expect(card(sql, "Size")).to_be_visible()
    follow(sql, "Queries")
    expect(sql.get_by_text("No query is running.")).to_be_visible()
    expect(card(sql, "Recent")).not_to_contain_text("hudi_partitions")
    sql.get_by_label("Show the console's own").check()
    expect(card(sql, "Recent")).to_contain_text("hudi_partitions")


def test_sql_can_be_had_back(sql):
    run(sql, "SELECT 'earlier'")
    write(sql, "SELECT 'unfinished")
    follow(sql, "trips")
    button(sql, "Query").click()
    expect(editor(sql)).to_contain_text("FROM trips")
    expect(sql.get_by_role("status")).to_contain_text("100 rows")
    button(sql, "Query 1").click()
    expect(editor(sql)).to_have_text("SELECT 'unfinished")
    expect(cells(sql)).to_have_text(["earlier"])
    sql.reload()
    expect(editor(sql)).to_have_text("SELECT 'unfinished")

    button(sql, "Close Query 1").click()
    expect(editor(sql)).to_contain_text("FROM trips")
    button(sql, "History").click()
    expect(sql.get_by_role("dialog").locator("code")).to_have_text(["SELECT 'unfinished", "SELECT * FROM trips LIMIT 100", "SELECT 'earlier'"])
    shoot(sql, "history")
    sql.get_by_role("dialog").get_by_text("earlier").click()
    expect(editor(sql)).to_have_text("SELECT 'earlier'")


def test_a_failed_download_is_forgotten_after_a_good_one(sql):
    run(sql, "SELECT 'kept'")
    expect(cells(sql)).to_have_text(["kept"])
    write(sql, "FROM tripz")
    button(sql, "Download CSV").click()
    expect(sql.get_by_role("alert")).to_contain_text(re.compile("Nothing was saved.*tripz"))
    shoot(sql, "error")
    write(sql, "FROM drivers")
    with sql.expect_download():
        button(sql, "Download CSV").click()
    expect(sql.get_by_role("alert")).to_have_count(0)
    expect(cells(sql)).to_have_text(["kept"])


def test_highlighting_and_completion(sql):
    options = sql.get_by_role("listbox").locator(".cm-completionLabel")

    def complete(typed, offered):
        sql.keyboard.type(typed)
        expect(options.first).to_have_text(offered)
        expect(sql.locator(".cm-tooltip-autocomplete-disabled")).to_have_count(0)
        sql.keyboard.press("Tab")

    expect(editor(sql)).to_be_focused()
    complete("FROM tri", "trips")
    sql.keyboard.type(" t")
    expect(options.first).to_be_visible()
    complete("\nJOIN sales.ref", "refunds")
    complete(" ON t.star", "started_at")
    sql.keyboard.type(" > '2025' AND ri")
    expect(options.first).to_have_text("rider")
    shoot(sql, "completion")
    options.first.click()
    expect(editor(sql).locator(".cm-line")).to_have_text(["FROM trips t", "JOIN sales.refunds ON t.started_at > '2025' AND rider"])
    colours = {editor(sql).get_by_text(text).evaluate("element => getComputedStyle(element).color") for text in ("JOIN", "'2025'", "refunds")}
    assert len(colours) == 3

    for dialect, quoted in ("DuckDB", '"' + MARKUP.replace('"', '""') + '"'), ("Spark", f"`{MARKUP}`"):
        sql.get_by_label("Dialect").select_option(label=dialect)
        write(sql, "SELECT count(*) FROM z")
        sql.keyboard.type(".")
        options.get_by_text(MARKUP).click()
        expect(editor(sql)).to_have_text(f"SELECT count(*) FROM z.{quoted}")
        button(sql, "Run").click()
        expect(sql.get_by_role("status")).to_contain_text("1 row")


def test_each_tab_keeps_its_settings(sql):
    run(sql, "SET dialect = spark")
    expect(sql.get_by_label("Dialect")).to_have_value("spark")
    run(sql, "SET TIME ZONE 'Asia/Tokyo'")
    expect(sql.get_by_text("main · Asia/Tokyo")).to_be_visible()
    run(sql, """SELECT timestamp_seconds(0) FROM trips WHERE rider = "rider-008" AND city <> 'it\\'s'""")
    expect(cells(sql).first).to_have_text("1970-01-01T09:00:00+09:00")
    expect(card(sql, "Pruning")).to_contain_text("secondary")
    run(sql, "USE sales")
    expect(sql.get_by_text("sales · Asia/Tokyo")).to_be_visible()

    follow(sql, "trips")
    card(sql, "Timeline").get_by_role("link", name="upsert").click()
    button(sql, "Query the changes").click()
    expect(editor(sql)).to_contain_text("hudi_changes('main.trips'")
    expect(sql.get_by_role("status")).to_contain_text("4 rows")
    sql.get_by_label("Dialect").select_option(label="DuckDB")
    button(sql, "Query 1").click()
    expect(sql.get_by_label("Dialect")).to_have_value("spark")


def test_pruning_has_a_total_and_the_filter_as_typed(sql):
    for condition, total in [
        ("fare > 1000", "12 of 12 files ruled out"),
        ("started_at < TIMESTAMPTZ '2025-03-02 00:00:00+00'", "8 of 12 files ruled out"),
        ("rider = 'rider-043'", "10 of 12 files ruled out"),
    ]:
        run(sql, f"SELECT trip_id, city, rider, started_at, km, fare, tip\nFROM trips\nWHERE {condition};")
        expect(card(sql, "Pruning")).to_contain_text(f"filter: {condition};")
        expect(card(sql, "Pruning")).to_contain_text(total)
    shoot(sql, "editor")


def test_names_and_values_stay_text(page, console):
    page.goto(console)
    follow(page, MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"z.{MARKUP}")
    expect(card(page, "Partitions").locator("td").first).to_be_visible()
    button(page, "Query").click()
    expect(card(page, "Result")).to_be_visible()

    run(page, f"""SELECT $${MARKUP}$$ AS "=<i>", '=1+1' AS formula, -5 AS number, 'a,"b' || chr(10) AS awkward FROM range(3000)""")
    expect(cells(page).first).to_have_text(MARKUP)
    page.get_by_role("grid").press("Enter")
    expect(page.get_by_role("dialog", name="=<i>").locator("pre")).to_have_text(MARKUP)
    expect(page.locator("main img, dialog img, dialog i, [role=grid] i")).to_have_count(0)
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    with open(download.value.path(), newline="") as file:
        assert list(csv.reader(file)) == [["'=<i>", "formula", "number", "awkward"], *[[MARKUP, "'=1+1", "-5", 'a,"b\n']] * 3000]
