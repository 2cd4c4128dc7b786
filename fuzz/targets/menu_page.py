"""A web page, from its bytes on."""

from fuzz.dishes import MENU_WORDS, assert_sound
from fuzz.promises import assert_plain
from placescout_websites.reading import Unreadable
from placescout_websites.reading.documents import Document, read_document

SEEDS = [
    """<html lang=de><meta charset=utf-8><title>Grill</title><base href=/de/><h2>Döner</h2>
    <div class=card><h3>Döner</h3><p class=desc>mit Salat</p><span class=price>7<sup>50</sup></span>
    </div><div class=card><h3>Dürüm</h3><del>9 €</del><span class=price>8</span></div>
    <a href=karte.pdf>Karte</a><img srcset="a.jpg 1x, b.jpg 2x" alt=Döner>""",
    """<table><tr><th>Pizza<th>klein<th colspan=2>groß<th>Preis
    <tr><td>1<td><b>Margherita</b> mit Käse
    <td>7,00<td>9,00<tr><td>2<td>Salami<td>8,00<td>10,00</table><pre>Ayran 2,00\nCola 2,50</pre>""",
    """<h2>Alle Pizzen 8 €</h2><ul><li>Funghi<li>Tonno</ul><div><p>Pide<p>Lahmacun</div>
    <div><p>8,00 €<p>6,00 €</div><meta http-equiv=refresh content="0; url=neu.html">""",
]
WORDS = f"""{MENU_WORDS}|<p>|</p>|<div>|</div>|<b>|</b>|<br>|<h1>|<h2>|</h2>|<h3>|<li>|<ul>
|<table>|<tr>|<td>|<th>|<sup>|<pre>|<span>|<a href=@>|</a>| class=price| class=name
|&#0;|&#27;|&euro;|<p>Dish@ 7,50 €|<p>7,50 €|<p>klein|<h2>Part@</h2>|<meta charset=|//|[|../"""


def check(data: bytes) -> None:
    try:
        parsed = read_document(Document(data, "html", "https://shop.test/a/b.html", None))
    except Unreadable as error:
        if error.cause == "damaged":  # HTML has no errors, so this hides a fault of ours.
            raise
        return
    assert_sound(parsed.items)
    assert_plain(parsed.title, parsed.language, *parsed.blocks)
    for link in (*parsed.links, *parsed.pictures):
        assert link.url.startswith(("http://", "https://"))
        assert "#" not in link.url
        assert_plain(link.text)
