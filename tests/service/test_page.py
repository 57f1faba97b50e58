"""A marketer's week, in a real browser, against the shipped models."""

import os
import shutil
from pathlib import Path

import pytest
import regex
from playwright.sync_api import expect, sync_playwright

from tests.servers import free_port, until

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DRAFT = "Up to 30% off garden furniture until Sunday"
HISTORY = (
    "Kampagne;Subject;Delivered;Clicks\nk;<img src=x onerror=alert(1)>;5.000;90\nk;B;5.000;190"
)


@pytest.fixture
def page(processes, starter):
    starter.load()
    server = processes.serve(free_port(), threads=2)
    [link] = until(lambda: regex.findall(r"http://\S+#code=\S+", server.log()))
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(
            viewport={"width": 1200, "height": 860},
            permissions=["clipboard-read", "clipboard-write"],
        )
        troubles = []
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.on(
            "request",
            lambda r: "//127.0.0.1:" in r.url or r.url[:5] == "data:" or troubles.append(r),
        )
        page.link = link
        page.goto(link)
        yield page
        assert troubles == []


def look(page, name):
    """On a phone nothing sticks out. With SCREENSHOTS set to a folder, it keeps pictures."""
    for width in (375, 1200):
        page.set_viewport_size({"width": width, "height": 860})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)


def visit(page, section):
    page.get_by_role("navigation").get_by_role("link", name=section).click()
    expect(page).to_have_title(f"{section} · copylift")


def test_a_marketers_week(page):
    button = lambda name, within=page: within.get_by_role("button", name=name)  # noqa: E731
    visit(page, "Rules")
    page.get_by_label("Banned words").fill("enjoy\nsave\nhurry")
    button("Save the rules").click()
    expect(page.get_by_text("Rules saved")).to_be_visible()
    visit(page, "Write")
    expect(page.get_by_label("Draft")).to_be_focused()
    page.keyboard.type(DRAFT)
    page.keyboard.press("Enter")
    first, second = (page.get_by_role("article").nth(number) for number in (0, 1))
    expect(first.locator("mark").first).to_be_visible()
    button("Approve", first).press("Enter")
    expect(button("Approved", first)).to_be_focused()
    look(page, "write")
    button("Copy", first).click()
    assert page.evaluate("navigator.clipboard.readText()") == first.locator(".line").inner_text()
    button("Edit", second).click()
    second.get_by_label("Edit the line").fill("30% off garden furniture until Sunday")
    expect(second).to_contain_text("drops 'up to 30%'", ignore_case=True)
    button("Reject", second).click()
    page.get_by_text("other lines were rejected").click()
    expect(page.get_by_text("uses the banned word").first).to_be_visible()

    page.get_by_label("People on the list").fill("3000")
    button("Plan the test").click()
    expect(page.get_by_text("too small")).to_be_visible()
    with page.expect_download() as download:
        button("Download").click()
    assert DRAFT in Path(download.value.path()).read_text(encoding="utf-8")
    for line, clicks in ((1, 20), (2, 70)):
        page.get_by_label(f"recipients of line {line}").fill("1500")
        page.get_by_label(f"clicks of line {line}").fill(str(clicks))
    button("Save and read").click()
    expect(page.get_by_text("won: it is")).to_be_visible()
    look(page, "test")

    visit(page, "History")
    upload = {"name": "old.csv", "mimeType": "text/csv", "buffer": HISTORY.encode()}
    page.get_by_label("File").first.set_input_files(upload)
    expect(page.get_by_role("alert")).to_contain_text("lacks campaign_id")
    page.get_by_role("combobox", name="Campaign").first.select_option("Kampagne")
    expect(button("Import")).to_be_visible()
    look(page, "history")
    button("Import").click()
    page.get_by_role("link", name="<img src=x").click()
    expect(page.get_by_text("“B” won")).to_be_visible()

    visit(page, "Insights")
    expect(page.get_by_text("No report yet")).to_be_visible()
    look(page, "insights")
    visit(page, "Models")
    expect(button("Train now")).to_be_visible()
    look(page, "models")
    visit(page, "Rules")
    page.get_by_label("Schedule").fill("nightly")
    button("Save the settings").click()
    expect(page.get_by_role("alert")).to_contain_text("five cron fields")
    look(page, "rules")
    page.reload()
    expect(page.get_by_label("Banned words")).to_have_value("enjoy\nsave\nhurry")

    with page.expect_navigation():
        button("Sign out").click()
    page.goto(page.link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
