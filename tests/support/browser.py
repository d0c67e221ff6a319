"""Fixtures that open a report in headless Chromium, with every network request blocked."""

import shutil
from dataclasses import dataclass, field

import pytest


@dataclass
class BrowserTab:
    page: object
    url: str
    requested_urls: list = field(default_factory=list)
    console_messages: list = field(default_factory=list)


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if executable is None:
        pytest.skip("no Chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def open_report(browser):
    """Return a function that opens a report. Teardown fails on any other request, console message or script error."""
    tabs = []

    def open_tab(report, width=1360):
        page = browser.new_page(viewport={"width": width, "height": 850})
        tabs.append(tab := BrowserTab(page, report.as_uri()))
        page.set_default_timeout(120_000)  # milliseconds; tolerates a loaded machine
        page.route(lambda url: url != tab.url, lambda route: route.abort())
        page.on("request", lambda request: tab.requested_urls.append(request.url))
        page.on("console", lambda message: tab.console_messages.append(message.text))
        page.on("pageerror", lambda error: tab.console_messages.append(str(error)))
        page.goto(tab.url)
        for plot in page.locator(".plot:visible").all():
            plot.locator(".main-svg").first.wait_for()
        return tab

    yield open_tab
    for tab in tabs:
        tab.page.close()
        assert (tab.requested_urls, tab.console_messages) == ([tab.url], [])


def get_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")
