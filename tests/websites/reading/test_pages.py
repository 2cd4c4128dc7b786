import json
from urllib.parse import urljoin

import pytest

from placescout_websites.reading import Item, Link
from placescout_websites.reading.pages import read_html, read_text

URL = "https://shop.test/de/start.html?a=b/c"


def test_links_are_absolute_and_come_once_from_every_kind_of_element():
    parsed = read_html(
        """<base href="/shop/"><meta http-equiv="Refresh" content="0; URL='neu.html'">
        <a href="karte.html#pizza"><img src="k.png" alt="Karte"></a><a href="karte.html">Mehr</a>
        <iframe src="//other.test/m"></iframe><embed src="a.pdf"><object data="../b.pdf"></object>
        <a href="mailto:a@b.test">Mail</a><a href="javascript:x()">X</a><a href="#top">Oben</a>
        <a href="http://[broken">Kaputt</a><img src="data:," data-src="late.jpg" alt="Döner">""",
        URL,
    )
    assert parsed.links == [
        Link("https://shop.test/shop/neu.html", ""),
        Link("https://shop.test/shop/karte.html", "Karte"),
        Link("https://other.test/m", ""),
        Link("https://shop.test/shop/a.pdf", ""),
        Link("https://shop.test/b.pdf", ""),
    ]
    assert parsed.pictures == [
        Link("https://shop.test/shop/k.png", "Karte"),
        Link("https://shop.test/shop/late.jpg", "Döner"),
    ]


@pytest.mark.parametrize("base", [URL, "https://shop.test", "http://shop.test:81/a/"])
@pytest.mark.parametrize(
    "target", ["/", "a", "/a/b.html", "a/b/", "../a", "./a", "?p=2", "//x.test/"]
)
def test_a_link_resolves_by_the_standard(base, target):
    assert read_html(f'<a href="{target}">', base).links[0].url == urljoin(base, target)


def test_a_frameset_leads_to_its_frames():
    parsed = read_html('<frameset><frame src="nav.htm"><frame src="karte.htm"></frameset>', URL)
    assert [link.url.rpartition("/")[2] for link in parsed.links] == ["nav.htm", "karte.htm"]


def test_the_head_gives_title_language_and_rules_and_scripts_give_no_text():
    parsed = read_html(
        """<html lang="de-DE"><title> Grill &amp;\n Co </title>
        <meta name="ROBOTS" content="noindex">
        <body><script>var a = "Döner 1,00 €"</script><style>p{}</style>
        <p><b>W</b>ill<u>kom</u>men""",
        URL,
    )
    assert (parsed.title, parsed.language, parsed.blocks) == ("Grill & Co", "de-de", ["Willkommen"])
    assert (parsed.noindex, parsed.nofollow) == (True, False)


def test_json_ld_adds_the_dishes_that_the_page_does_not_show():
    dishes = [
        {"@type": "MenuItem", "name": "Döner", "offers": {"price": "6.00"}},
        {
            "@type": "MenuItem",
            "name": "Dürüm",
            "description": "gerollt",
            "offers": [{"price": 8.5}],
        },
        {"@type": "MenuItem", "name": "Pide", "offers": {"price": None}},
    ]
    section = {"@type": "MenuSection", "name": "Grill", "hasMenuItem": dishes}
    data = json.dumps({"@graph": [{"@type": "Restaurant", "hasMenu": {"hasMenuSection": section}}]})
    script = '<script type="application/ld+json">{}</script>'
    parsed = read_html(script.format("{broken") + script.format(data) + "<p>Döner 7,00 €", URL)
    assert parsed.items == [Item("Döner", 7, "EUR"), Item("Dürüm", 8.5, "EUR", None, "Grill")]
    assert parsed.blocks == ["Döner 7,00 €", "Dürüm gerollt 8.50 EUR"]


def test_control_characters_are_in_no_text_of_a_page():
    dish = {"@type": ["Product"], "name": "Pi\0de\ud83d", "price": 8, "priceCurrency": "978"}
    parsed = read_html(
        f"""<title>Gr\x07ill</title><script type="application/ld+json">{json.dumps(dish)}</script>
        <p>Dö&#1;ner \x1b 7,50 €<p><a href="/a">Kar\x7fte</a>""",
        URL,
    )
    assert parsed.items == [Item("Döner", 7.5, "EUR"), Item("Pide", 8, "EUR")]
    assert (parsed.title, parsed.links[0].text) == ("Grill", "Karte")
    assert parsed.blocks == ["Döner 7,50 € Karte", "Pide 8.00 EUR"]
    assert read_text("\ufeffDö\xadner\x03\x1b[0m 7,50 €").items == parsed.items[:1]


def test_a_link_that_is_left_open_is_labelled_by_its_start():
    parsed = read_html("<a href=/a><b>Unsere</b> Karte" + "<i></i>" * 100 + "Impressum", URL)
    assert parsed.links[0].text == "Unsere Karte"


def test_prices_with_endless_sizes_between_them_are_no_dish():
    text = "Pide 7,00 €\n" + "klein\n" * 100 + "8,00 €\nDöner 7,50 €"
    assert read_text(text).items == [Item("Döner", 7.5, "EUR")]
