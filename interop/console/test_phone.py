"""The console on a screen that is 390 pixels wide."""

from person import ENDLESS, button, card, run, serving, settle, shoot, sign_in, tables
from playwright.sync_api import expect

# Finds text that is squeezed into a narrow column, and reports that are cut off at the side.
UNREADABLE = """() => [...document.querySelectorAll("main :is(td, pre, p, h1, h2)")].filter((element) => {
  const { width, height, right } = element.getBoundingClientRect();
  return right > 390 || (width < 80 && height > 45);
}).map((element) => element.textContent)"""


def check(page, name):
    settle(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(UNREADABLE) == []
    shoot(page, f"phone-{name}")


def test_every_view_is_readable(phone, lake):
    def go(name):
        button(phone, "Menu").tap()
        phone.get_by_role("link", name=name, exact=True).tap()

    def tab(name, title):
        phone.get_by_role("link", name=name, exact=True).tap()
        expect(card(phone, title)).to_be_visible()
        check(phone, name)

    with serving(lake, "--users", "{ann: {token: anns-token}}") as url:
        phone.goto(url)
        check(phone, "sign-in")
        sign_in(phone, "", "anns-token")
        button(phone, "Menu").tap()
        expect(tables(phone).last).to_be_in_viewport()
        expect(button(phone, "Sign out")).to_be_in_viewport()
        shoot(phone, "phone-menu")
        phone.get_by_role("link", name="trips").tap()
        expect(phone.get_by_role("heading", level=1)).to_have_text("trips")
        tab("overview", "Health")
        first, last = (end.bounding_box() for end in card(phone, "Timeline").locator("time").all())
        assert first["x"] + first["width"] < last["x"]
        tab("schema", "Indexes")
        tab("properties", "Properties")
        tab("commits", "Commits")
        card(phone, "Commits").locator("tr", has_text="upsert").get_by_role("link").tap()
        expect(card(phone, "Changes")).to_be_visible()
        check(phone, "changes")

        go("SQL editor")
        run(phone, "SELECT trip_id, city, fare FROM trips WHERE rider = 'rider-043'")
        expect(card(phone, "Pruning")).to_be_visible()
        check(phone, "editor")

        run(phone, ENDLESS)
        go("Queries")
        running = card(phone, "Running").get_by_role("listitem")
        expect(button(running, "Cancel")).to_be_in_viewport(ratio=1)
        check(phone, "queries")
        # A refresh must leave the button in its place, with the focus.
        cancel, earlier = button(running, "Cancel").element_handle(), running.text_content()
        cancel.focus()
        expect(running).not_to_have_text(earlier)
        assert cancel.evaluate("button => button === document.activeElement")
        cancel.tap()
        expect(phone.get_by_text("No query is running.")).to_be_visible()
