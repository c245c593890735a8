"""Reads pages with a parser that is not ours."""

import lxml.html


def parse(html):
    return lxml.html.fromstring(html.decode() if isinstance(html, bytes) else html)


def text_of(html):
    return parse(html).text_content()


def form_of(page, **filled):
    """The action and fields that a browser would send from the page's one form."""
    [form] = parse(page.content).xpath("//form[@method='post']")
    return form.get("action"), dict(form.form_values()) | filled


def sides_of(page):
    document = parse(page.content)
    [a], [b] = (document.xpath(f"//*[@data-side='{side}']") for side in "ab")
    return a.text_content().strip(), b.text_content().strip()


def input_of(page):
    return parse(page.content).xpath("string(//*[@class='context']//*[@class='rich'])").strip()


def is_finished(page):
    return bool(parse(page.content).xpath("//*[@data-finished]"))
