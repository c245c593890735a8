"""Steps that a reviewer takes in a browser."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


def press_start(page, shown="Pair"):
    page.get_by_role("button", name="Start").click()
    await_pair(page, 1, shown)
    return page


def await_pair(page, position, shown="Pair"):
    """Wait until that pair is shown and takes votes."""
    expect(page).to_have_title(f"{shown} {position} · Evenhand")
    expect(page.locator(".now, #choice:not([hidden]) .choices")).to_have_css("pointer-events", "auto")
    page.wait_for_timeout(100)
