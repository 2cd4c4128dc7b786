"""What costs a call, and what does not."""

import base64
import io

import pytest
from PIL import Image

from placescout_common.gallery import correct_photo
from placescout_common.place import Photo, Pipeline
from tests.analyzer.office import menu, photo, price, shop
from tests.places import hours

COMPARING = "Name: {{shop_name}}\nPreis: {{price}}\nVergleich: {{price_vs_district}}"


async def test_an_analysis_says_what_it_was_made_from_and_changes_nothing_else(office):
    await office.add(shop(mine=[1]))
    before = await office.places.get("a")
    assert await office.drain() == 1
    after, analysis = await office.places.get("a"), await office.analysis()
    assert after.model_dump(exclude={"ai_analysis"}) == before.model_dump(exclude={"ai_analysis"})
    assert await office.queue.is_empty()
    assert "Preis: Döner: 7,50 €" in analysis.highlights
    assert (analysis.recipe.model, analysis.recipe.simulated) == ("some-model", False)
    assert (analysis.prompt_version, analysis.recipe.language) == (0, "de")
    assert analysis.inputs == [
        "address",
        "district",
        "opening_hours",
        "price",
        "rating",
        "shop_name",
    ]
    # Were this to change, an upgrade would have every user pay for every shop again.
    assert analysis.input_hash == "10b8d4a31b9a425f8288eb9a"


async def test_a_changed_price_menu_or_week_costs_one_call_and_other_changes_none(office):
    await office.add(shop())
    await office.drain()
    for change, calls in [
        ({"reference_price": price(8)}, 1),
        ({"opening_hours": hours("tu 11:00 tu 22:00")}, 1),
        ({"user_rating_count": 900, "fetched_at": office.clock(), "email": "a@b.de"}, 0),
    ]:
        await office.places.assign(["a"], **change)
        await office.announce("a", "a")
        assert await office.drain() == calls, change
    for dishes, calls in [({"Ayran": 2, "Pide": 9}, 1), ({"Pide": 9, "Ayran": 2}, 0)]:
        await office.desk.menus.upsert(["a"], lambda *_, dishes=dishes: menu("a", **dishes))
        assert await office.drain() == calls


async def test_a_new_neighbour_and_a_year_cost_only_the_neighbours_call(office):
    await office.use(COMPARING + "\n{{directory_shop_count}} {{district_median_price}}")
    await office.add(*(shop(name) for name in "abcdefghi"))
    assert await office.drain() == 9
    await office.add(shop("new", 12))
    office.clock.advance(days=365)
    assert await office.drain() == 1


@pytest.mark.parametrize("template", [COMPARING, "Median: {{district_median_price}}"])
async def test_a_comparison_that_has_become_wrong_is_rewritten_after_two_weeks(office, template):
    await office.use(template)
    await office.add(*(shop(name) for name in "abcde"))
    await office.drain()
    old = await office.analysis()
    await office.places.assign("bcde", reference_price=price(10))
    await office.drain()
    assert await office.analysis() == old
    office.clock.advance(days=14)
    await office.drain()
    assert (await office.analysis()).highlights[-1].endswith(("günstiger als üblich", "10,00 €"))
    office.clock.advance(days=14)
    assert await office.drain() == 0


async def test_a_new_prompt_or_model_costs_nothing_until_analyse_again(office, make_office):
    await office.add(shop("a"), shop("b"))
    await office.drain()
    await office.use("Preis: {{price}}")
    other = await make_office(PLACESCOUT_LLM_MODEL="other", PLACESCOUT_LLM_PHOTOS=2)
    assert await other.drain() == 0
    await other.places.assign(["b"], reference_price=price(9))
    assert await other.drain() == 1
    await other.again()
    assert await other.drain() == 1
    assert (await other.analysis()).prompt_version == 1
    await other.use("Name: {{shop_name}}")
    assert await other.drain() == 0


async def test_shops_that_are_closed_excluded_incomplete_or_anothers_get_no_call(office):
    places = [
        shop("a", status="closed"),
        shop("b", status="temporarily_closed"),
        shop("c", excluded=True),
        shop("d", pipeline=Pipeline(retired=True)),
        shop("e", photos=[Photo(id="p", state="queued")]),
        shop("f", ai_analysis={"summary": "Mine"}),
        shop("g", source="simulator"),
    ]
    await office.add(*places)
    await office.announce(*"abcdefg", "gone")
    assert await office.drain() == 0
    assert [p.model_dump() async for p in office.places.scan()] == [p.model_dump() for p in places]
    assert not await office.queue.dead_letters()


async def test_photos_go_only_to_a_model_that_sees_small_and_best_first(office, make_office):
    photos = [
        photo("p1", 0.5),
        photo("p2", 0.9),
        photo("q2", 0.9, looks_like="p2"),
        photo("p3", 1, "discard"),
    ]
    await office.add(shop(photos=photos))
    await office.drain()
    assert isinstance(office.chat.requests[-1]["messages"][1]["content"], str)
    assert (await office.analysis()).photo_description is None

    seeing = await make_office(PLACESCOUT_LLM_PHOTOS=3)
    await seeing.again()
    await seeing.drain()
    analysis = await seeing.analysis()
    assert (analysis.photo_ids, analysis.photo_description[-2]) == (["p2", "p1"], "2")
    url = office.chat.requests[-1]["messages"][1]["content"][1]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size == (512, 384)


async def test_a_new_best_or_a_withdrawn_photo_costs_a_call_and_a_lesser_one_none(make_office):
    office = await make_office(PLACESCOUT_LLM_PHOTOS=3)
    photos = [photo("p1", 0.6), photo("p2", 0.5), photo("p3", 0.9)]
    await office.add(shop(photos=photos))
    for count, calls in [(1, 1), (2, 0), (3, 1)]:
        now = shop(photos=photos[:count])
        await office.places.assign(["a"], photos=now.photos, best_photos=now.best_photos)
        assert await office.drain() == calls
    await office.desk.directory.photos.delete("p1")
    await correct_photo(office.desk.directory, "a", "p2", "discard", office.clock())
    assert await office.drain() == 1
    assert (await office.analysis()).photo_ids == ["p3"]
    assert await office.drain() == 0


async def test_the_text_is_asked_for_in_the_directorys_language(make_office):
    office = await make_office(PLACESCOUT_LANGUAGE="fr")
    await office.add(shop())
    await office.drain()
    rules, prompt = (message["content"] for message in office.chat.requests[0]["messages"])
    assert 'tag "fr"' in rules
    assert 'Price: "Döner: €7.50"' in prompt
