"""A run's report in headless Chromium. `open_report` also fails a test on any request or console message."""

from tests.support.browser import get_horizontal_overflow
from tests.support.reports import SHORT_SPECIAL_NAMES, SPECIAL_NAMES


def get_tooltip_text(page, element):
    element.scroll_into_view_if_needed()
    element.hover(force=True)
    return page.locator(".hovertext").first.text_content()


def test_every_chart_renders_within_desktop_and_mobile_viewports(shop_output, open_report):
    page = open_report(shop_output / "report.html").page
    plots = page.locator(".plot:visible").all()
    assert len(plots) == 6
    for width in (1360, 360):
        page.set_viewport_size({"width": width, "height": 850})
        for plot in plots:
            plot.locator(f".main-svg[width='{plot.evaluate('plot => plot.clientWidth')}']").first.wait_for()
            assert plot.locator(".point, .sankey-link").count() >= 10
        assert get_horizontal_overflow(page) <= 0

    page.locator("section", has=page.get_by_role("heading", name="Trend")).get_by_role("button", name="Share").click()
    share_figure = page.locator("figure:visible", has=page.get_by_role("button", name="Affiliates"))
    share_figure.locator(".ytick", has_text="100%").wait_for()
    share_figure.get_by_role("button", name="Email").click()
    assert share_figure.locator(".trace.bars").count() == 9


def test_special_names_are_escaped_in_tables_labels_and_tooltips(special_names_output, open_report):
    page = open_report(special_names_output / "report.html", width=360).page
    assert get_horizontal_overflow(page) <= 0
    assert set(SPECIAL_NAMES) <= set(
        page.locator("td").evaluate_all("cells => cells.map(td => td.title || td.textContent)")
    )
    assert page.locator("main a, main i, main script:not([type])").count() == 0

    gap_plot = page.locator(".plot").first
    labels = gap_plot.locator(".ytick").all_text_contents()
    assert set(SHORT_SPECIAL_NAMES) <= set(labels)
    assert len(set(labels)) == len(SPECIAL_NAMES)
    returns_figure = page.locator("figure", has_text="per unit of spend")
    bar = returns_figure.locator(".point").nth(sorted([*SPECIAL_NAMES, "<i>unseen</i>"]).index("<b>bold</b><br>"))
    assert get_tooltip_text(page, bar).startswith("<b>bold</b><br>Shapley: ")

    page.mouse.move(0, 0)
    page.locator(".hovertext").wait_for(state="detached")
    nodes = page.locator(".sankey-node")
    assert set(SHORT_SPECIAL_NAMES) <= {label.rsplit(" ", 1)[0] for label in nodes.locator("text").all_text_contents()}
    assert "{{ x }} %{x} &lt;" in get_tooltip_text(page, nodes.filter(has_text="{{ x }}").first.locator(".node-rect"))


def test_content_security_policy_blocks_an_added_script(shop_output, open_report):
    tab = open_report(shop_output / "report.html")
    tab.page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))"
    )
    assert tab.page.title().startswith("Attribution report")
    assert "Content Security Policy" in tab.console_messages.pop()
    assert tab.page.locator("meta[http-equiv]").get_attribute("content").startswith("default-src 'none';")
