import pytest

from placescout_common.place import NoPrice
from placescout_websites.reading import Item, reference_item


def item(text, price=7.0):
    """From "section: name / size"."""
    section, _, rest = text.rpartition(": ")
    name, _, size = rest.partition(" / ")
    return Item(name, price, "EUR", size or None, section or None)


def price(menu, dish="Döner"):
    found = reference_item([item(*pair) for pair in menu.items()], dish)
    return found.price if isinstance(found, Item) else found


@pytest.mark.parametrize(
    "text",
    [
        "Döner",
        "DOENER KEBAB",
        "Kebap im Fladenbrot",
        "Kebap im Taschenbrot",
        "Dönertasche",
        "Döner-Sandwich (Kalb)",
        "Hähnchendöner",
        "Kalbfleisch-Drehspieß im Brot",
        "Drehspießtasche mit Salat und Soße",
        "Döner mit Salat, Tomaten, Zwiebeln und Knoblauchsoße",
        "Döner mit Hähnchen- oder Kalbfleisch",
        "Fladenbrot mit Dönerfleisch",
        "Dönerfleisch im Brot",
        "Chicken Gemüse Kebap",
        "Döner / normal",
        "Döner / im Brot",
        "Döner / Kalb",
        "Ali's Döner",
        "Döner & Dürüm: Döner",
        "Döner, Dürüm & Teller: Im Brot",
        "Döner Kebap: Im Fladenbrot",
        "Döner-Spezialitäten: Hähnchen Tasche",
        "Vom Drehspieß: Kalb",
        "Döner: Classic",
        "Türkische Spezialitäten: Döner",
        "Warme Speisen & Salate: Döner",
        "Pizza & mehr: Döner",
        "Pizza: Döner im Brot",
        "Snacks: Döner",
        "Vom Grill: Döner Kebab",
        "Super Döner Haus: Döner",
        "Pizza Kebap Haus Antalya: Döner",
        "Döner Gerichte: Hähnchen",
        "Döner (Salat, Soße)",
        "Döner – Kalbfleisch, Salat, scharfe Soße",
        "Döner oder Dürüm",
        "Döner / einzeln",
        "Steak Döner",
        "Tasche mit Dönerfleisch",
        "Specials: Döner-Tasche",
        "Hauptmenü: Döner",
        "Jeden Tag frisch: Döner",
        "Dönner",
        "Poulet Kebab",
        "Döner Kebap vom Grill",
        "Döner mit Grillgemüse",
        "Ekmek Arası Tavuk Döner",
    ],
)
def test_the_plain_doener_is_known_by_its_many_names(text):
    assert price({text: 7, "Ayran": 2}) == 7


@pytest.mark.parametrize(
    "text",
    [
        "Dürüm Döner",
        "Yufka Kebap",
        "Dönerteller",
        "Döner Box",
        "Pizza Döner",
        "Pomm-Döner",
        "Lahmacun mit Dönerfleisch",
        "Pide Kebap",
        "Seele Kebap",
        "Mini Döner",
        "Kinderdöner",
        "Schüler-Döner",
        "Döner für Schüler",
        "Kl. Döner",
        "Döner XXL",
        "Big Döner",
        "Döner / groß",
        "Döner / Dürüm",
        "Vegetarischer Döner",
        "Veggie-Döner",
        "Gemüsedöner",
        "Salat Döner",
        "Falafel Döner",
        "Döner mit Käse",
        "Döner m. Weichkäse",
        "Döner mit extra Fleisch",
        "Döner mit Pommes",
        "Döner ohne Fleisch",
        "Döner Menü",
        "Döner + Ayran",
        "Döner inkl. Getränk",
        "2 Döner",
        "Dönerfleisch",
        "Dönersoße",
        "Salat mit Dönerfleisch",
        "Adana Kebap",
        "Iskender Kebap",
        "Patlican Kebap",
        "Pizza: Döner",
        "Pizzen: Kebap",
        "Salate: Döner",
        "Döner Teller: Kalb",
        "Extras: Fladenbrot",
        "Döner › Vegetarisch: Im Fladenbrot",
        "Döner › Dürüm: Hähnchen",
        "Angebote: Döner",
        "Angebote › Döner: Döner im Brot",
        "Dienstag ist Dönertag: Döner",
        "Sparmenüs: Döner-Tasche",
        "Menüs: Döner",
        "Für Kinder: Döner",
        "Für unsere kleinen Gäste: Döner",
        "Gyros: Im Brot",
        "Döner (Dürüm)",
        "Döner, vegetarisch",
        "Döner / Menü",
        "Döner: Pommes mit Fleisch",
        "Döner: Hähnchen im Yufka",
        "Döner & Burger: Classic",
        "Döner oder Dürüm mit Käse",
        "Pilav Üstü Döner",
        "Döner Lavaş",
        "Yarım Döner",
        "Döner Seele",
        "Croques: Döner",
        "Dönerspieß 10 kg",
        "Döner: Fladenbrot mit Salat",
        "Döner: Fleisch",
        "Donnerstag: Döner",
    ],
)
def test_its_relatives_are_not_taken_for_it(text):
    assert price({text: 6}) == NoPrice.NO_REFERENCE_DISH
    assert price({text: 6, "Döner: Döner Kebab": 7}) == 7


@pytest.mark.parametrize(
    ("menu", "expected"),
    [
        ({}, NoPrice.NO_MENU),
        ({"Döner Kalb": 8, "Döner Hähnchen": 7.5}, 7.5),
        ({"Kalb: Döner": 8, "Hähnchen: Döner": 7.5}, 7.5),
        ({"Döner / klein": 5, "Döner / normal": 7, "Döner / groß": 9}, 7),
        ({"Döner": 7, "Döner groß": 9}, 7),
        ({"Döner / klein": 5, "Döner / groß": 7}, NoPrice.AMBIGUOUS),
        ({"Beliebt: Döner": 6.5, "Döner: Döner": 7}, NoPrice.AMBIGUOUS),
        ({"Beliebt: Döner": 7, "Döner: Döner": 7}, 7),
        ({"Beliebt: Döner / ab": 5, "Döner: Im Brot": 7}, 7),
        ({"Döner / ab": 5, "Pizza / ab": 7}, NoPrice.AMBIGUOUS),
        ({"Döner / ab": 5} | {f"Pide {number}": 8 for number in range(9)}, 5),
        ({"Döner / Abholung": 7, "Döner / Lieferung": 8}, 7),
        ({"Saray Döner": 9, "Berliner Döner": 10}, 9),
        ({"Saray Döner": 9, "Knirps Döner": 5}, NoPrice.AMBIGUOUS),
        ({"Döner": 7, "Knirps Döner": 5}, 7),
        ({"Margherita": 7, "Funghi": 8, "Döner": 9.5, "Hawaii": 9}, NoPrice.NO_REFERENCE_DISH),
        ({"Specials: Kebab": 5, "Döner": 7}, 7),
        ({"Döner: Fladenbrot": 3, "Döner: Kalb": 7}, 7),
        ({"Döner mit Gemüse": 6, "Döner": 7}, 7),
        ({"Kebab": 17.5}, NoPrice.NO_REFERENCE_DISH),
        ({"Dönerbrot": 1.5}, NoPrice.NO_REFERENCE_DISH),
    ],
)
def test_among_several_only_a_clear_one_gives_the_price(menu, expected):
    assert price(menu) == expected


@pytest.mark.parametrize(
    ("menu", "expected"),
    [
        ({"Pizza Margherita": 8, "Pizza Salami": 7}, 8),
        ({"Pizzen: Margherita": 8, "Pizzen: Margherita Bufala": 7}, 8),
        ({"Margherita": 8}, 8),
        ({"Cocktails: Margherita": 8}, NoPrice.NO_REFERENCE_DISH),
        ({"Pizza Margherita mit Tomaten und Käse": 8, "Pizza Margherita mit Ei": 7}, 8),
        ({"Kinder Pizza Margherita": 5, "Pizza Margherita": 8}, 8),
        ({"Pizza: Margherita / 24 cm": 6, "Pizza: Margherita / Ø 30cm": 8}, 8),
        ({"Pizza: Margherita / klein 24 cm": 6, "Pizza: Margherita / groß 32 cm": 8}, 8),
        ({"Pizza: Margherita / 60 x 40 cm": 22}, NoPrice.NO_REFERENCE_DISH),
        ({"Pizza klein: Margherita": 6, "Pizza: Margherita": 8}, 8),
        ({"Mittagsangebot: Pizza Margherita": 6, "Pizza Margherita": 8}, 8),
    ],
)
def test_any_other_dish_is_found_by_its_name(menu, expected):
    assert price(menu, "Pizza Margherita") == expected
