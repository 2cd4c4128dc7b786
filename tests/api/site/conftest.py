"""A visitor whose browser keeps cookies and fills in forms, but runs no script."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

import aiohttp
import pytest
from selectolax.lexbor import LexborHTMLParser
from yarl import URL


@dataclass
class Page:
    http: aiohttp.ClientSession
    response: aiohttp.ClientResponse
    html: LexborHTMLParser

    @classmethod
    async def load(cls, http, method, url, status, **options):
        async with http.request(method, url, **options) as response:
            text = await response.text()
        assert (response.status, response.content_type) == (status, "text/html"), text
        return cls(http, response, LexborHTMLParser(text))

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.html.css(selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def values(self, selector, attribute="href"):
        return [node.attributes[attribute] for node in self.html.css(selector)]

    async def follow(self, selector, label=""):
        link = next(node for node in self.html.css(selector) if label in node.text())
        url = self.response.url.join(URL(link.attributes["href"], encoded=True))
        return await Page.load(self.http, "GET", url, 200)

    async def press(self, label, status=200, /, **entered):
        """Sends the form of the first button with this text. A file is its name and its bytes."""
        form, button = next(
            (form, button)
            for form in self.html.css("form")
            for button in form.css("button")
            if label in button.text()
        )
        fields = [pair for pair in _filled(form, button) if pair[0] not in entered]
        fields += entered.items()
        action = button.attributes.get("formaction") or form.attributes["action"]
        url = self.response.url.join(URL(action))
        if form.attributes.get("method") != "post":
            return await Page.load(self.http, "GET", url.with_query(fields), status)
        data = aiohttp.FormData()
        for name, value in fields:
            filename, content = value if isinstance(value, tuple) else (None, value)
            data.add_field(name, content, filename=filename)
        headers = {"Sec-Fetch-Site": "same-origin"}
        return await Page.load(self.http, "POST", url, status, data=data, headers=headers)


def _filled(form, button):
    for node in [*form.css("input, select, textarea"), button]:
        given = node.attributes
        if "name" not in given or (given.get("type") == "checkbox" and "checked" not in given):
            continue
        shown = node.css_first("[selected]") or node.css_first("option") or node
        yield given["name"], shown.attributes.get("value") or ""


@pytest.fixture
async def make_visitor():
    async with AsyncExitStack() as stack:

        async def make(api):
            jar = aiohttp.CookieJar(unsafe=True)
            http = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=jar))

            async def visit(path, status=200, **options):
                return await Page.load(http, "GET", api.url + path, status, **options)

            return visit

        yield make


@pytest.fixture
async def visit(api, make_visitor):
    return await make_visitor(api)


@pytest.fixture
async def operate(api, make_visitor):
    """Like `visit`, but signed in."""
    visit = await make_visitor(api)
    await visit(f"/admin/sign-in?token={api.token}")
    return visit
