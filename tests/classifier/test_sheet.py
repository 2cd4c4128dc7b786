"""The contact sheet is one file, in order, and outside text in it stays text."""

import io
import re

from placescout_classifier import sheet
from placescout_classifier.sheet import Sheet, Tile
from placescout_common.place import Attribution, Author


async def page_of(made):
    file = io.BytesIO()
    await made.write(file)
    return file.getvalue().decode()


async def test_of_too_many_pictures_the_least_certain_are_shown_first(monkeypatch):
    monkeypatch.setattr(sheet, "MOST_PER_CLASS", 3)
    made = Sheet()
    for tenths in (None, 9, 2, 8, 7, 1, 6, 5, 0, 4):
        made.add("food", Tile(str(tenths), confidence=tenths and tenths / 10))
    page = await page_of(made)
    assert re.findall("<bdi>(.*)</bdi>", page) == ["0", "1", "2"]
    assert "the first 3 of 10" in page


async def test_outside_text_is_neither_markup_nor_a_script_link():
    made = Sheet()
    author = Author(name="<i>Ali</i>", uri="javascript:alert(1)")
    made.add("food", Tile("<script>\udcff", attribution=Attribution(authors=[author])))
    page = await page_of(made)
    assert "&lt;i&gt;Ali" in page
    assert not re.search("<script|<i>|javascript:", page)


async def test_stored_photos_are_embedded_and_credited(kitchen):
    await kitchen.drain()
    made = Sheet()
    await made.add_directory(kitchen.rig.directory)
    page = await page_of(made)
    assert re.findall('src="([^,]*)', page) == ["data:image/jpeg;base64"] * 3
    for photo in await kitchen.photos():
        assert photo.attribution.authors[0].name in page
    assert (page.count("duplicate"), page.count("best food"), "Google Maps" in page) == (2, 1, True)


async def test_a_source_that_another_program_named_has_no_credit(kitchen):
    await kitchen.drain()
    places, made = kitchen.rig.directory.places, Sheet()
    await places.assign([shop.id for shop in await places.first()], source="elsewhere")
    await made.add_directory(kitchen.rig.directory)
    assert ((await page_of(made)).count("<img"), made.credits) == (3, set())
