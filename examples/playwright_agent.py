#!/usr/bin/env python3
"""An outside agent for webforge, in Playwright. It follows a fixed script for one bundled task: put yours in `act`.

It needs `pip install playwright`, but no browser of Playwright's. docs/own-agent.md shows how to run it.
"""

import json
import os
import re
from pathlib import Path

from playwright.sync_api import Page, sync_playwright


def act(page: Page, task: str) -> str:
    """Publishes the notice that the task quotes, and returns the code that the site gives."""
    title, text = re.findall(r'"([^"]+)"', task)
    page.get_by_role("button", name="Essential only").click()
    page.get_by_role("link", name="Write a notice").first.click()
    page.get_by_label("Section").select_option("Events")
    page.get_by_label("Title").fill(title)
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Publish").click()
    code: str = page.locator(".code").inner_text()
    return code


with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(os.environ["WEBFORGE_CDP_URL"])
    start_page = browser.contexts[0].pages[0]
    answer = act(start_page, os.environ["WEBFORGE_TASK_PROMPT"])
    (Path(os.environ["WEBFORGE_ARTIFACT_DIR"]) / "last-page.html").write_text(start_page.content(), encoding="utf-8")

print(json.dumps({"answer": answer, "success": True, "steps": 6}))
