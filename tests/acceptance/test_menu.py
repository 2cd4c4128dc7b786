"""`placescout menu`, on files and on a site."""

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.websites.reading.pdfs import pdf, text

PAGE = """<h2>Döner</h2><p>1. Döner Kebab 7,50 €</p><p>2. Dürüm \x1b[2J 8,- €</p>
    <h2>Pizza</h2><p>Margherita klein 6,00 € normal 8,50 €</p>"""


async def test_a_file_gives_its_items_and_reference_price_without_a_directory(cli):
    (cli.folder / "karte.html").write_text(PAGE, "utf-8")
    result = (await cli.ok("menu", "karte.html", "--json")).json
    assert [item["price"] for item in result["items"]] == [7.5, 8, 6, 8.5]
    assert (result["reference_price"], result["no_price"]) == (7.5, None)
    assert result["reference_item"] == {
        "name": "Döner Kebab",
        "price": 7.5,
        "currency": "EUR",
        "size": None,
        "section": "Döner",
        "source": "karte.html",
    }
    table = await cli.ok("menu", "karte.html", PLACESCOUT_REFERENCE_DISH="Pizza Margherita")
    assert "8.50 EUR (Margherita normal)" in table.out
    assert "\x1b" not in table.out
    assert not (cli.folder / "placescout-data").exists()


async def test_a_folder_is_one_menu_and_a_broken_file_costs_only_itself(cli):
    (site := cli.folder / "site").mkdir()
    (site / "karte.html").write_text(PAGE, "utf-8")
    (site / "old.txt").write_text("Döner Kebab 6,00 €", "utf-8")
    (site / "broken.pdf").write_text("nothing")
    result = await cli.ok("menu", "site", "--json")
    assert (result.json["reference_price"], result.json["no_price"]) == (None, "ambiguous")
    assert "broken.pdf" in result.err


async def test_a_missing_file_is_bad_input(cli):
    result = await cli.run("menu", "www.shop.test")
    assert (result.code, result.out) == (2, "")
    assert "https://" in result.err


async def test_a_site_is_followed_from_its_start_page_to_its_menu(cli):
    async def start(_):
        return web.Response(text='<a href="karte.pdf">Speisekarte</a>', content_type="text/html")

    async def menu(_):
        return web.Response(
            body=pdf([text(20, 50, "Döner 7,00 €")]), content_type="application/pdf"
        )

    app = web.Application()
    app.add_routes([web.get("/", start), web.get("/karte.pdf", menu)])
    async with TestServer(app) as server:
        url = str(server.make_url("/"))
        result = await cli.ok("menu", url, "--json", PLACESCOUT_ALLOW_HOSTS="127.0.0.1")
    assert result.json["reference_price"] == 7
    assert result.json["reference_item"]["source"] == f"{url}karte.pdf"
