import asyncio

from placescout.wiring.classifying import open_classifier
from placescout_common.gallery import correct_photo
from placescout_common.health import Health
from placescout_common.merge import Facts, merge
from placescout_websites.reading import Item, Parsed, Reader
from tests.classifier.kitchen import by_colour, picture
from tests.websites.hosts import menu, page, redirect


def showing(*sources):
    return page(extra="".join(f'<img src="{source}">' for source in sources))


async def classify(town):
    _, worker = await open_classifier(town.wiring, town.directory, None, by_colour(), Health())
    await worker.run(asyncio.Event(), drain=True)
    assert not await town.directory.photo_queue.dead_letters()
    return {p.source_url.rpartition("/")[2]: p for p in (await town.place()).photos}


async def test_a_sites_photos_are_classified_for_free_and_credited(town, serve):
    other = await serve({})
    names = "logo.png", "a.svg", "/privat/b.jpg", f"{other.url}/c.jpg", "essen.png", "klein.png"
    host = await serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /privat",
            "/": showing(*names, "weg.jpg", "gestoert.jpg", "zuviel.jpg"),
            "/essen.png": picture("red"),
            "/klein.png": picture("red", size=(64, 64)),
            "/weg.jpg": redirect("http://inner.invalid/"),
            "/gestoert.jpg": 503,
        }
    )
    await town.add("a", host.url)
    await town.visit()
    place = merge(await town.place(), Facts("a", photos=[]), town.clock())
    assert (len(place.photos), place.pipeline.photos_queued, place.pipeline.photos_taken) == (
        4,
        None,
        None,
    )
    photos = await classify(town)
    states = {name: photo.state for name, photo in photos.items()}
    assert states == {"essen.png": "done", "klein.png": "failed", "weg.jpg": "failed"}
    food = photos["essen.png"]
    assert (food.category, food.attribution.source_uri, other.asked) == ("food", f"{host.url}/", [])
    assert await town.directory.photos.names() == [food.id]

    host.files["/"] = page()
    await town.visit(days=1)
    place = await town.place()
    assert (place.photos, place.best_photos, await town.directory.photos.names()) == ([], None, [])


async def test_a_menu_photo_is_read_once_and_yields_to_a_page(town, serve, monkeypatch):
    scans, read = [], Reader.read

    async def read_with_ocr(reader, data, media_type, *rest):
        if media_type != "image/png":
            return await read(reader, data, media_type, *rest)
        scans.append(data)
        return Parsed(items=[Item("Döner", 5, "EUR")])

    monkeypatch.setattr(Reader, "read", read_with_ocr)
    host = await serve({"/": showing("tafel.png"), "/tafel.png": picture("white")})
    await town.add("a", host.url)
    await town.visit()
    photo = (await classify(town))["tafel.png"]
    assert await town.directory.site_queue.depth() == 1
    assert await town.visit() == {"menu_photos": 1}
    price = (await town.place()).reference_price
    assert (price.amount, price.source_photo_id) == (5, photo.id)

    host.files["/"] += menu(7)
    await town.visit(days=1)
    assert await town.price() == 7
    host.files["/"] = showing("tafel.png")
    await town.visit(days=1)
    assert (await town.price(), len(scans)) == (5, 1)
    await correct_photo(town.directory, "a", photo.id, "food", town.clock())
    await town.visit()
    assert await town.price() == "no_menu"
