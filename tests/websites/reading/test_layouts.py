"""The same small menu, marked up in the ways that people and site builders do."""

import pytest

from placescout_websites.reading import reference_item
from placescout_websites.reading.pages import read_html, read_text

DISHES = [
    ("Döner Kebab", "mit Salat und Soße", "7,50"),
    ("Lahmacun", "Hackfleisch, Tomaten, Zwiebeln", "6,00"),
    ("Falafel Teller", "Hausgemachte Bällchen aus Kichererbsen", "11,90"),
    ("Sucuk Pide", "Türkische Knoblauchwurst", "9,00"),
]
EXPECTED = [(name, float(price.replace(",", "."))) for name, _, price in DISHES]
ROWS = {
    "list": "<li><span>{name}</span><b>{price} €</b></li>",
    "flat headings": "<h4>{name}</h4><p>{about}</p><p>{price} €</p>",
    "flat, price before description": "<h4>{name}</h4><p>{price} €</p><p>{about}</p>",
    "flat, price with description": "<h4>{name}</h4><p>{about} – {price} €</p>",
    "flat paragraphs": "<p>{n}. {name} {price} €</p><p>{about}</p>",
    "flat, numbered only": "<p>{n}. {name}</p><p>{about} {price} €</p>",
    "line breaks": "<b>{name}</b><br>{about}<br>{price} €<br><br>",
    "line breaks, price on the first": "{name} ....... {price} €<br><i>{about}</i><br>",
    "line breaks, price on the second": "<strong>{name}</strong><br>{about} &nbsp; {price}<br>",
    "plain paragraph": "<p>{name}<br>{about}<br>€ {price}</p>",
    "definitions": "<dl><dt>{name}</dt><dd>{about}</dd><dd>{price} EUR</dd></dl>",
    "table": "<tr><td>{n}</td><td>{name}</td><td>{about}</td><td>{price}</td><td>€</td></tr>",
    "table of two rows": "<tr><td>{n}</td><td>{name}</td><td>{price} €</td></tr>"
    "<tr><td></td><td>{about}</td><td></td></tr>",
    "table, price in the second row": "<tr><td><b>{name}</b></td><td></td></tr>"
    "<tr><td>{about}</td><td>{price} €</td></tr>",
    "table of paragraphs": "<tr><td><p>{name}</p><p>{about}</p></td><td><p>{price} €</p></td></tr>",
    "table with additives": "<tr><td>{name}</td><td>1,10</td><td>{price} €</td></tr>",
    "price first": '<li><span style="float:right">{price} €</span>{name}<br>{about}</li>',
    "price first in flat lines": "{price} € {name}<br>",
    "price on the picture": '<div><div><img src="a.jpg"><span>{price} €</span></div>'
    "<div><h3>{name}</h3><p>{about}</p></div></div>",
    "badge and button": '<div><span class="x">Hausgemacht</span><h3>{name}</h3><p>{about}</p>'
    "<div><span>{price} €</span><button>In den Warenkorb</button></div></div>",
    "price beside the description": "<div><h3>{name}</h3>"
    "<div><p>{about}</p><p>{price} €</p></div></div>",
    "utility classes": '<div class="flex"><div><p class="text-lg">{name}</p>'
    '<p class="text-sm">{about}</p></div><p class="font-bold">{price} €</p></div>',
    "elementor": '<li><a class="elementor-price-list-item"><div class="elementor-price-list-text">'
    '<div class="elementor-price-list-header"><span class="elementor-price-list-title">{name}'
    '</span><span class="elementor-price-list-price">{price}€</span></div>'
    '<p class="elementor-price-list-description">{about}</p></div></a></li>',
    "builder widgets": '<div class="w"><div><h5>{name}</h5></div></div><div class="w"><div><p>'
    '{about}</p></div></div><div class="w"><div><h5>{price} €</h5></div></div>',
    "woocommerce": '<li><a><h2>{name}</h2><span class="price"><del><bdi>19,00&nbsp;<span>€</span>'
    '</bdi></del> <ins><bdi>{price}&nbsp;<span class="symbol">€</span></bdi></ins></span></a>'
    "<a>In den Warenkorb</a></li>",
    "wix": '<div><p class="font_8"><span style="font-weight:bold"><span class="t">{name}</span>'
    '</span></p><p class="font_8"><span class="t">{about}</span></p><p class="font_8">'
    '<span class="t">{euros}</span><span class="t">,{cents} €</span></p><p>\u200b</p></div>',
    "raised cents": "<p>{name}<sup>1,2,a</sup> <b>{euros}<sup>{cents}</sup> €</b></p>",
    "currency first, apart": '<div><div>{name}</div><div><span class="c">€</span>'
    '<span class="v">{euros}.{cents}</span></div></div>',
    "currency in a block": "<div><div>{name}</div><div>{euros}.{cents}</div><div>€</div></div>",
    "microdata": '<div itemscope><p itemprop="description">{about}</p><p itemprop="name">{name}</p>'
    '<p itemprop="price">{price}</p></div>',
    "surcharge": "<div><h3>{name}</h3><p>{about} (mit Käse +1,00 €)</p><p>{price} €</p></div>",
    "old price": '<p>{name} <span class="old-price">15,00 €</span> {price} €</p>',
    "instead of": "<p>{name} statt 15,00 € nur {price} €</p>",
    "one paragraph": "{name} {price} €, ",
    "preformatted": "<pre>\n{n}  {name}    {price}\n    {about}\n</pre>",
    "spans only": '<a class="a"><span class="b">{name}</span><span class="c">{about}</span>'
    '<span class="d">{price} €</span></a>',
}


def page(row):
    rows = "".join(
        row.format(n=n, name=name, about=about, price=price, euros=price[:-3], cents=price[-2:])
        for n, (name, about, price) in enumerate(DISHES, 11)
    )
    rows = f"<table>{rows}</table>" if row.startswith("<tr") else rows
    return f"""<nav><a href="/">Start</a></nav><h1>Grill am Markt</h1><h2>Vom Grill</h2>{rows}
        <footer><p>Mo – Fr 11.00 – 22.30</p><p>Tel. 0711 / 12 34 50</p></footer>"""


def items(html):
    return read_html(html, "https://shop.test/").items


def sized(html):
    return [(item.name, item.size, item.price) for item in items(html)]


@pytest.mark.parametrize("layout", ROWS)
def test_each_price_gets_its_name_and_section(layout):
    found = items(page(ROWS[layout]))
    assert [
        (item.name.removesuffix(" mit Salat und Soße"), item.price) for item in found
    ] == EXPECTED
    assert {(item.section, item.size, item.currency) for item in found} == {
        ("Vom Grill", None, "EUR")
    }


@pytest.mark.parametrize("layout", ["flat headings", "flat paragraphs", "elementor", "table"])
def test_a_dish_shares_its_block_with_its_description_and_price(layout):
    blocks = read_html(page(ROWS[layout]), "https://shop.test/").blocks
    for parts in DISHES:
        [block] = [block for block in blocks if parts[0] in block]
        assert all(part in block for part in parts)
    assert blocks[:3] == ["Start", "Grill am Markt", "Vom Grill"]
    assert blocks[-1] == "Tel. 0711 / 12 34 50"


def test_names_in_one_box_pair_with_prices_in_the_next():
    names, _, prices = ("<br>".join(column) for column in zip(*DISHES, strict=True))
    for html in (
        f"<h2>Grill</h2><table><tr><td>{names}</td><td>{prices}</td></tr></table>",
        f"<h2>Grill</h2><div><div><p>{names}</p></div><div><p>{prices}</p></div></div>",
    ):
        assert [(item.name, item.price) for item in items(html)] == EXPECTED


def test_boxes_of_unequal_length_give_no_guess():
    html = "<table><tr><td>Döner<br>Dürüm<br>Lahmacun<br>Pide</td><td>7,00 €<br>8,00 €<br>6,00 €"
    assert items(html) == []


@pytest.mark.parametrize(
    "html",
    [
        "<p>Tonno klein 6,00 € groß 8,50 €</p>",
        "<p>Tonno (klein) 6,00 € / (groß) 8,50 €</p>",
        "<p>Tonno klein: 6,00 | groß: 8,50</p>",
        "<p>Tonno 6,00 € (klein) 8,50 € (groß)</p>",
        "<p>Tonno klein/groß 6,00/8,50 €</p>",
        "<h3>Tonno</h3><p>Thunfisch, Zwiebeln</p><ul><li>klein 6,00 €<li>groß 8,50 €</ul>",
        "<h3>Tonno</h3><select><option>klein – 6,00 €<option>groß – 8,50 €</select>",
        "<h2>Pizza (klein / groß)</h2><p>Tonno 6,00 € 8,50 €</p>",
        "<h2>Pizza</h2><p>klein groß</p><p>Tonno 6,- 8,50</p>",
        "<table><tr><th>Nr.<th>Pizza<th>klein (€)<th>groß (€)<tr><td>1<td>Tonno<td>6,00<td>8,50",
        "<table><tr><td colspan=2><td>klein<td>groß<tr><td>1<td>Tonno<td>6,00 €<td>8,50 €",
        "<table><tr><td>Tonno<td>klein<td>6,00 €<tr><td><td>groß<td>8,50 €",
        "<table><tr><td>Tonno<td>klein<br>groß<td>6,00 €<br>8,50 €",
    ],
)
def test_each_size_is_an_item(html):
    assert sized(html) == [("Tonno", "klein", 6), ("Tonno", "groß", 8.5)]


def test_a_column_gives_its_label_to_a_lone_price():
    html = """<table><tr><th></th><th>im Brot</th><th>Dürüm</th></tr>
        <tr><td>Döner</td><td>7,00</td><td>8,00</td></tr><tr><td>Adana</td><td>–</td><td>9,00</td>
        </table><h2>Getränke</h2><table><tr><td>Ayran</td><td>2,00</td></tr></table>"""
    assert sized(html) == [
        ("Döner", "im Brot", 7),
        ("Döner", "Dürüm", 8),
        ("Adana", "Dürüm", 9),
        ("Ayran", None, 2),
    ]


def test_whole_numbers_are_prices_below_a_header_with_a_currency():
    html = (
        "<table><tr><th>Nr.<th>Gericht<th>Preis in €<tr><td>1<td>Döner<td>7<tr><td>2<td>Pide<td>8,5"
    )
    assert sized(html) == [("Döner", None, 7), ("Pide", None, 8.5)]


def test_a_bold_row_heads_a_section_and_ends_the_sizes_above_it():
    html = """<table><tr><td><b>Pizza</b><td>26 cm<td>30 cm<tr><td><b>Tonno</b><td>6,00<td>7,00
        <tr><td colspan=3><b>Vom Spieß</b><tr><td><b>Döner</b><td><td>7,50</table>"""
    assert [(item.section, item.name, item.size) for item in items(html)][1:] == [
        ("Pizza", "Tonno", "30 cm"),
        ("Vom Spieß", "Döner", None),
    ]


def test_a_variant_takes_the_name_of_its_dish():
    html = "<p>Döner 7,00 €</p><p>mit Käse 7,50 €</p><p>Dürüm 8,00 €</p><p>mit Käse 8,50 €</p>"
    assert [item.name for item in items(html)] == [
        "Döner",
        "Döner mit Käse",
        "Dürüm",
        "Dürüm mit Käse",
    ]


def test_kinds_of_meat_on_a_card_take_the_name_of_its_dish():
    card = "<div><h3>{}</h3><p>Mit Salat</p><p>Hähnchen {},00 €</p><p>Kalb {},50 €</p></div>"
    assert sized("<h2>Grill</h2>" + card.format("Döner", 7, 7) + card.format("Dürüm", 8, 8)) == [
        ("Döner Hähnchen", None, 7),
        ("Döner Kalb", None, 7.5),
        ("Dürüm Hähnchen", None, 8),
        ("Dürüm Kalb", None, 8.5),
    ]


def test_namesakes_are_told_apart_by_their_descriptions():
    card = "<div><h3>Döner</h3><p>{}</p><p>{} €</p></div>"
    assert sized(card.format("Kalb im Brot", "8,00") + card.format("Pute im Brot", "7,00")) == [
        ("Döner", "Kalb", 8),
        ("Döner", "Pute", 7),
    ]


def test_a_heading_ends_with_its_part_of_the_page():
    html = """<section><h2>Angebote</h2><h3>Montag</h3><p>Pide 5,00 €<p>Suppe 3,00 €</section>
        <section><h3>Döner</h3><p>Kalb 7,00 €</p><p>Pute 6,50 €</p></section>"""
    assert [item.section for item in items(html)] == 2 * ["Angebote › Montag"] + 2 * ["Döner"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("12. Döner Kebab 7,50 €", ("Döner Kebab", None, 7.5)),
        ("Ayran 0,25l 2,00 €", ("Ayran", "0,25l", 2)),
        ("Cola 0,33 2,50", ("Cola", "0,33", 2.5)),
        ("0,5 l Pils 3,90 €", ("Pils", "0,5 l", 3.9)),
        ("Döner (1,3,7) 7,50", ("Döner", None, 7.5)),
        ("Döner 18,19 7,50 €", ("Döner", None, 7.5)),
        ("Döner a,c,g 7,50 €", ("Döner", None, 7.5)),
        ("Döner¹²³ 7,- €", ("Döner", None, 7)),
        ("Ketchup ,89 €", ("Ketchup", None, 0.89)),
        ("Nr. 7a Pizza 4 Käse € 9.50", ("Pizza 4 Käse", None, 9.5)),
        ("Menü 2 € 9,50", ("Menü 2", None, 9.5)),
        ("Menü 2 - 9,50 €", ("Menü 2", None, 9.5)),
        ("Döner - 7,50", ("Döner", None, 7.5)),
        ("6 Stück Nuggets 5 Euro", ("6 Stück Nuggets", None, 5)),
        ("Pizza Salami Ø 30 cm 9,00€", ("Pizza Salami", "Ø 30 cm", 9)),
        ("Cola 1,0 l 3,50 € zzgl. 0,15 € Pfand", ("Cola", "1,0 l", 3.5)),
        ("Cola 0,5 l 2,50 € (5,00 €/l)", ("Cola", "0,5 l", 2.5)),
        ("Döner ab 6,50 €", ("Döner", "ab", 6.5)),
        ("Döner........7,50€", ("Döner", None, 7.5)),
        ("Döner,7,50 €", ("Döner", None, 7.5)),
        ("Döner 7€50", ("Döner", None, 7.5)),
    ],
)
def test_a_line_of_text_is_taken_apart(line, expected):
    assert [(i.name, i.size, i.price) for i in read_text(line).items] == [expected]


@pytest.mark.parametrize(
    "html",
    [
        "Montag bis Freitag 11.00 - 22.00",
        "Küche 11.30 – 14.30 Uhr",
        "Warme Küche bis 21.30",
        "<table><tr><td>Mo<td>11.00<td>22.00<tr><td>Di<td>11.00<td>22.00",
        "<table><tr><td>Küche<td>11.00<td>–<td>22.00<tr><td>Theke<td>11.00<td>–<td>23.00",
        "Telefon 0711 12.34.50",
        "Hauptstraße 12, 70173 Stuttgart",
        "Betriebsferien ab 24.12.2026",
        "Stand 01.10",
        "Google 4,75 von 5",
        "Bewertung 4,50",
        "Mindestbestellwert 15,00 €",
        "Lieferung ab 20 €",
        "Liefergebühr: 2,50 €",
        "<h2>Liefergebiete</h2><p>Vaihingen 15,00 €</p><p>Möhringen 20,00 €</p>",
        "70563 Vaihingen 15,00 €",
        "Extra Käse +1,00 €",
        "Jede weitere Zutat 0,50 € Aufpreis",
        "Pfand 0,25 €",
        "<div><h3>Warenkorb</h3><p>Zwischensumme 0,00 €</p><p>Gesamt 12,50 €</p></div>",
        "Zusatzstoffe 18,19",
        "Salami 1,2,3,10",
        "Faire Preise 1-10 €",
        "Preisklasse 10 € – 20 €",
        "Außerorts ab 15,00 €",
        "<h2>Lieferung</h2><p>Nordstadt ab 15,00 €</p><p>Südstadt ab 20,00 €</p>",
        "Wie teuer kommt eine Pizza? 8,00 €",
        "Ab einem Einkauf von 30 € schenken wir Ihnen eine Flasche Wein.",
        "Gutscheine im Wert von 25 €",
    ],
)
def test_what_only_looks_like_a_price_is_no_dish(html):
    assert items(html) == []


def test_a_bare_price_takes_the_currency_of_its_page():
    assert {i.currency for i in items("<p>Kebab CHF 12.50</p><p>Dürüm 13.–</p>")} == {"CHF"}


def test_prices_above_their_names_are_not_shifted_by_one():
    row = "<span>{price} €</span><h4>{name}</h4><p>{about}</p>"
    found = items(page(row))
    assert [(item.name, item.price) for item in found] == EXPECTED
    assert {item.section for item in found} == {"Vom Grill"}


@pytest.mark.parametrize("classes", ["text-xl price", "menu-price-tag", "gold-price", "boldPrice"])
@pytest.mark.parametrize(("written", "amount"), [("7", 7), ("7.5", 7.5), ("15.00-", 15)])
def test_a_class_may_call_a_number_a_price(classes, written, amount):
    assert sized(f'<h3>Pide</h3><span class="{classes}">{written}</span>') == [
        ("Pide", None, amount)
    ]


@pytest.mark.parametrize(
    "html",
    [
        '<p>Tonno <span>2,15</span><span class="price">6,20 / 7,40 €</span>',
        '<h4>Tonno</h4><p class="zutaten">7,10</p><p>klein 6,20 €</p><p>groß 7,40 €</p>',
        "<h4>Tonno</h4><p>6,20–7,40 €</p>",
        "<p>Tonno 6,20 / 7,40 €</p>",
    ],
)
def test_two_prices_are_read_as_two(html):
    assert [item.price for item in items(html)] == [6.2, 7.4]


def test_a_price_for_all_goes_to_each_dish_of_the_list_below_it():
    html = """<h2>Pizza – je 8,50 €</h2><ul><li>Salami<li>Funghi</ul>
        <p>Alle Getränke 2,50 €</p><ul><li>Cola<li>Fanta</ul>
        <p>Döner 7,00 €</p><ul><li>Salat<li>Zwiebeln</ul>"""
    assert [(item.name, item.price) for item in items(html)] == [
        ("Salami", 8.5),
        ("Funghi", 8.5),
        ("Cola", 2.5),
        ("Fanta", 2.5),
        ("Döner", 7),
    ]


def test_a_name_set_like_the_others_may_read_like_a_sentence_or_a_size():
    names = ["Mousse du Chef", "Gans auf Vorbestellung", "Family", "Brunch bis 14 Uhr", "Tonno"]
    html = "".join(f"<div><h4>{name}</h4><p>Hausgemacht</p><p>9,00 €</p></div>" for name in names)
    assert [item.name for item in items(html)] == names


def reference(html):
    return reference_item(items(html), "Döner").price


@pytest.mark.parametrize(
    "heading",
    [
        "<h2>Pizza (Käserand 2 € mehr)</h2>",
        "<h2>Pizza ab 6,00 €</h2>",
        "<h2>Pizza <small>aus dem Steinofen, immer mit Tomatensoße, Käse und Oregano</small></h2>",
        '<h2><button class="btn btn-link">Pizza</button></h2>',
        '<button class="accordion">Pizza</button>',
    ],
)
def test_a_kebab_pizza_is_no_doener_however_its_heading_is_set(heading):
    spit = heading.replace("Pizza", "Döner") if "button" in heading else "<h2>Döner</h2>"
    html = f"{spit}<p>Döner 7,00 €<p>Dürüm 8,00 €</p>{heading}<p>Chef 9,00 €<p>Kebab 6,50 €"
    assert reference(html) == 7


@pytest.mark.parametrize(
    "note",
    ["Nur für Schüler mit Ausweis", "Jeden Montag", "Ohne Fleisch", "mit Pommes und Getränk"],
)
def test_a_condition_on_a_card_keeps_its_price_from_being_the_reference(note):
    card = "<div><h4>{}</h4><p>{}</p><p>{} €</p></div>"
    html = card.format("Döner", "Auch ohne Fleisch", "7,00") + card.format("Kebab", note, "5,00")
    assert reference(html) == 7


@pytest.mark.parametrize(
    "html",
    [
        "<p>Döner Kalb/Hähnchen 7,50 € / 7,00 €</p>",
        "<p>Döner / Dürüm 7,00 € / 8,00 €</p>",
        "<div><h4>Döner</h4><p>Abholung 7,00 €</p><p>Lieferung 8,00 €</p></div>" * 3,
        """<h2>Vom Spieß</h2><table><tr><th><th>Döner<th>Dürüm
        <tr><td>Pute<td>7,00 €<td>6,50 €<tr><td>Kalb<td>7,50 €<td>8,50 €</table>""",
    ],
)
def test_the_reference_is_found_among_the_prices_of_one_row(html):
    assert reference(html) == 7
