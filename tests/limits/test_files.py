"""The stated limits on menus, regions, tags and the classes file: at each, and just over it."""

import json

import pytest

from placescout_classifier.classes import read_classes
from placescout_common.errors import BadInput
from placescout_crawler.osm.hours import weekly_hours
from placescout_crawler.osm.selection import checked_tags
from placescout_crawler.region_input import read_region
from placescout_websites.reading import Unreadable
from placescout_websites.reading.documents import identify, read_document
from tests.websites.reading.pdfs import pdf, text


def menu(data, media_type=None):
    return read_document(identify(data, media_type, "https://shop.test/", None))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "file").write_text(content, "utf-8")
        return path

    return save


@pytest.mark.parametrize(
    ("media_type", "megabytes"),
    [("text/html", 20), ("text/plain", 5), ("application/pdf", 100), ("image/png", 30)],
)
def test_the_size_of_a_menu(media_type, megabytes):
    assert identify(bytes(megabytes * 10**6), media_type, "", None)
    with pytest.raises(Unreadable, match=f"limit of {megabytes} MB"):
        identify(bytes(megabytes * 10**6 + 1), media_type, "", None)


def test_a_pdf_has_200_pages():
    last = [text(20, 50, "Döner 7,50 €")]
    assert menu(pdf(*[[]] * 199, last)).items
    with pytest.raises(Unreadable, match="more than 200 pages"):
        menu(pdf(*[[]] * 200, last))


def test_the_first_5000_links_are_kept():
    links = menu("".join(f"<a href=/{n}></a>" for n in range(1, 5002)).encode()).links
    assert (len(links), links[-1].url) == (5000, "https://shop.test/5000")


def test_prices_that_json_ld_declares_count_towards_the_20000():
    def page(count):
        offers = [{"price": f"{1 + n // 100}.{n % 100:02}"} for n in range(count)]
        dish = json.dumps({"@type": "MenuItem", "name": "Pide", "offers": offers})
        return f'<script type="application/ld+json">{dish}</script><p>Döner 7,50 €'.encode()

    assert len(menu(page(19_999)).items) == 20_000
    with pytest.raises(Unreadable, match="more than 20,000 prices"):
        menu(page(20_000))


def test_a_region_file_has_50_mb(saved):
    triangle = '{"type": "Polygon", "coordinates": [[[9, 48], [10, 48], [9, 49]]]}'
    assert read_region(str(saved(triangle.ljust(50_000_000)))).contains(48.1, 9.1)
    with pytest.raises(BadInput, match="larger than 50 MB"):
        read_region(str(saved(triangle.ljust(50_000_001))))


def test_a_polygon_may_cross_itself_2000_times(saved):
    def braid(crossings):
        there = [[9 + n / 10_000, 48 + n % 2] for n in range(crossings + 1)]
        back = [[x, 97 - y] for x, y in reversed(there)]
        return str(saved(json.dumps({"type": "Polygon", "coordinates": [there + back]})))

    assert read_region(braid(2000)).geometry.area == pytest.approx(0.1)
    with pytest.raises(BadInput, match="itself more than 2,000 times"):
        read_region(braid(2001))


def test_a_box_across_the_antimeridian_is_90_degrees_wide():
    assert read_region("135,0,-135,1").contains(0.5, 180)
    with pytest.raises(BadInput, match="swapped corners"):
        read_region("134.9,0,-135,1")


def test_a_directory_has_20_tags_of_200_characters():
    tags = [f"name={number}".ljust(200, "x") for number in range(21)]
    assert checked_tags(tags[:20]) == tags[:20]
    with pytest.raises(BadInput, match="at most 20 tags"):
        checked_tags(tags)
    with pytest.raises(BadInput, match="200 characters"):
        checked_tags([f"{tags[0]}x"])


def test_dates_of_up_to_21_days_leave_the_week_as_it_is():
    assert weekly_hours("Mo 10:00-22:00; Aug 01-21 off", 2027)
    assert weekly_hours("Mo 10:00-22:00; Aug 01-22 off", 2027) is None


def test_a_classes_file_has_1000_prompts_of_200_characters_and_1_mb(saved):
    def classes(count=1000, length=200, size=1_000_000):
        prompts = [str(number).ljust(length, "x") for number in range(count - 1)]
        toml = f"[classes.a]\nprompts = {prompts}\n[classes.b]\nprompts = ['b']\n"
        return read_classes(saved(toml.ljust(size)), "prompts")

    assert len(classes().cues.classes) == 1000
    for over, cause in [
        ({"count": 1001}, "the limit is 1,000"),
        ({"length": 201}, "over 200 characters"),
        ({"size": 1_000_001}, "limit of 1,000,000 bytes"),
    ]:
        with pytest.raises(BadInput, match=cause):
            classes(**over)
