"""The HTML page, in a real browser."""

import re

from playwright.sync_api import sync_playwright

from skillhone.transcripts.page import to_html
from support import tools
from support.transcripts import report_on, unpack_samples


def test_the_page_says_what_happened_and_reads_on_a_phone(tmp_path):
    messy = unpack_samples(tmp_path) / "messy"
    html = to_html(report_on(next(messy.glob("projects/*/*.jsonl")), messy / "project"))
    chromium = tools.find("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(html)
        assert page.inner_text("h1") == "/shop-ship checkout rounding"
        assert page.inner_text("h1 + p").startswith("7 subagents ran, and the session cost $2.49. 4 checks")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("#G1 .detail").bounding_box()["width"] > 300
        assert {len(cents) for cents in re.findall(r"\$\d+\.(\d+)", page.inner_text(".agents"))} == {2}
