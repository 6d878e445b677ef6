"""Reading a result."""

import re

from person import button, card, cells, run, shoot
from playwright.sync_api import expect

VALUES = """SELECT 'short' AS short, repeat('long ', 2000) || 'end' AS long, 'one' || chr(10) || 'two' AS lines,
  {'id': 9007199254740993, 'tags': ['a, b', '{']} AS nested, repeat('x', 2000000) AS huge"""
NESTED = """{
  "id": 9007199254740993,
  "tags": [
    "a, b",
    "{"
  ]
}"""


def test_opening_a_value_by_keyboard(sql):
    run(sql, VALUES)
    expect(cells(sql).first).to_have_text("short")
    expect(sql.locator("[role=gridcell].more")).to_have_count(4)
    expect(cells(sql).first).not_to_have_class(re.compile("more"))
    shoot(sql, "values")
    grid, dialog = sql.get_by_role("grid"), sql.get_by_role("dialog")
    grid.focus()
    for name, whole in ("long", "long " * 2000 + "end"), ("lines", "one\ntwo"), ("nested", NESTED):
        sql.keyboard.press("ArrowRight")
        sql.keyboard.press("Enter")
        expect(dialog).to_have_accessible_name(name)
        assert dialog.locator("pre").text_content() == whole
        expect(dialog).not_to_contain_text("only the first")
        if name == "nested":
            shoot(sql, "cell")
        sql.keyboard.press("Escape")
        expect(dialog).to_have_count(0)
        expect(grid).to_be_focused()
    sql.keyboard.press("End")
    sql.keyboard.press("Enter")
    expect(dialog.locator(".sides .note")).to_contain_text("only the first 1,048,576 characters")


def test_opening_a_value_by_touch(phone, console):
    phone.goto(f"{console}/#/sql")
    run(phone, "SELECT {'id': 9007199254740993, 'tags': ['a, b', '{']} AS nested")
    cells(phone).tap()
    assert phone.get_by_role("dialog").locator("pre").text_content() == NESTED
    shoot(phone, "phone-cell")
    button(phone, "Close").tap()
    expect(phone.get_by_role("dialog")).to_have_count(0)


def test_select_star_begins_with_the_tables_own_columns(sql):
    first = sql.get_by_role("columnheader").locator("b").first
    run(sql, "SELECT * FROM trips")
    expect(first).to_have_text("trip_id")
    expect(first).to_be_in_viewport()
    shoot(sql, "star")
    sql.get_by_label("Meta columns").check()
    expect(first).to_have_text("_hoodie_commit_time")
    run(sql, "SELECT _hoodie_file_name, trip_id FROM trips LIMIT 0")
    expect(first).to_have_text("_hoodie_file_name")
    expect(card(sql, "Result")).to_contain_text("No rows.")


def test_300_columns_by_1000_rows_are_drawn_only_where_they_show(sql):
    run(sql, f"SELECT {', '.join(f'9007199254000000 + range * 1000 + {n} AS c{n}' for n in range(300))} FROM range(5000)")
    expect(sql.get_by_role("status")).to_contain_text("The first 1,000 rows")
    expect(cells(sql).first).to_have_text("9007199254000000")
    assert cells(sql).count() < 1500
    sql.get_by_role("grid").press("Control+End")
    expect(sql.locator(".active")).to_have_text("9007199254999299")
    expect(sql.locator(".active")).to_be_in_viewport()
    expect(sql.get_by_role("columnheader", name="c299")).to_be_in_viewport()
    assert cells(sql).count() < 1500
    shoot(sql, "wide")
    sql.get_by_role("grid").evaluate("grid => grid.scrollTo(0, grid.scrollHeight / 2)")
    expect(cells(sql).get_by_text("9007199254505000")).to_be_in_viewport()
