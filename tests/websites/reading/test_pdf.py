import random

import pytest

from placescout_websites.reading.pdf import read_pdf
from tests.websites.reading.pdfs import pdf, text

COLUMNS = {
    "Vom Spieß": [("Döner", "7,00"), ("Dürüm", "8,00"), ("Lahmacun", "6,50")],
    "Pizza": [("Margherita", "8,50"), ("Funghi", "9,00"), ("Döner", "10,50")],
    "Salate": [("Hirtensalat", "7,90"), ("Krautsalat", "4,20"), ("Bauernsalat", "6,90")],
}
EXPECTED = [
    (section, name, float(price.replace(",", ".")))
    for section, dishes in COLUMNS.items()
    for name, price in dishes
]
ABOUT = "Frisch gemacht"
LAYOUTS = {
    "price beside the name": [(0, 0, "{name}"), (190, 0, "{price} €"), (0, 11, ABOUT)],
    "price beside the description": [(0, 0, "{name}"), (0, 11, ABOUT), (190, 11, "{price}")],
    "price between the lines": [(0, 0, "{name}"), (0, 12, ABOUT), (190, 6, "{price}")],
    "price a little high": [(0, 0, "{name}"), (190, -6, "{price}")],
    "price below": [(0, 0, "{name}"), (0, 11, ABOUT), (0, 22, "{price} €")],
    "price first": [(0, 0, "{price} €"), (50, 0, "{name}"), (50, 11, ABOUT)],
    "currency apart": [(0, 0, "12."), (25, 0, "{name}"), (175, 0, "€"), (190, 0, "{price}")],
    "dot leaders": [(0, 0, "{name} ............................ {price}")],
    "shadow": [
        (0, 0, "{name}"),
        (0.4, 0.4, "{name}"),
        (190, 0, "{price}"),
        (190.4, 0.4, "{price}"),
    ],
}


def items(*pages):
    return read_pdf(pdf(*pages), with_ocr=False).items


def flyer(layout):
    page = [text(150, 30, "Die Speisekarte vom Grillhaus am Markt", 24)]
    for column, (section, dishes) in enumerate(COLUMNS.items()):
        page.append(text(20 + 250 * column, 80, section, 16, bold=True))
        for row, (name, price) in enumerate(dishes):
            page += [
                text(
                    20 + 250 * column + x, 110 + 45 * row + y, words.format(name=name, price=price)
                )
                for x, y, words in LAYOUTS[layout]
            ]
    random.Random(1).shuffle(page)
    return page


@pytest.mark.parametrize("layout", LAYOUTS)
def test_columns_are_read_one_by_one_whatever_the_order_in_the_file(layout):
    assert [(item.section, item.name, item.price) for item in items(flyer(layout))] == EXPECTED


def test_a_page_that_lies_on_its_side_is_read():
    found = items(["0 1 -1 0 800 0 cm", *flyer("price beside the name")])
    assert [(item.section, item.name, item.price) for item in found] == EXPECTED


def test_sizes_head_their_columns_and_a_section_goes_on_over_the_page():
    first = [text(20, 50, "Pizza", 16), text(300, 50, "26 cm"), text(360, 50, "32 cm")]
    first += [text(20, 80, "Tonno"), text(300, 80, "7,00"), text(360, 80, "9,00")]
    second = [text(20, 50, "Calzone"), text(360, 50, "11,00")]
    assert [(i.section, i.name, i.size, i.price) for i in items(first, second)] == [
        ("Pizza", "Tonno", "26 cm", 7),
        ("Pizza", "Tonno", "32 cm", 9),
        ("Pizza", "Calzone", "32 cm", 11),
    ]


def test_raised_digits_are_cents_after_a_number_and_additives_after_a_name():
    page = [text(20, 50, "Salami"), text(51, 46, "2,10", 6)]
    page += [text(300, 50, "8"), text(306, 46, "50", 6), text(316, 50, "€")]
    assert [(item.name, item.price) for item in items(page)] == [("Salami", 8.5)]
