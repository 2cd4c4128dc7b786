import pytest

from placescout_api.routes import runs
from tests.places import make_place
from tests.websites.fixtures import OWN_HOSTS, make_town, serve
from tests.websites.hosts import menu

__all__ = ["make_town", "serve"]

URL = "https://ali.invalid/karte"
CONTENT = "Döner Kebab 7,50 €\nPide <b>Ali</b> 9,00 €\nLahmacun 6,00 €\nAyran 2,00 €\nCola 2,50 €"


@pytest.fixture
async def api(make_api):
    return await make_api(**OWN_HOSTS)


@pytest.fixture
async def town(api, make_town):
    await api.store(make_place("a", "Ali"))
    return await make_town(api.wiring)


@pytest.mark.parametrize(
    ("verdict", "state", "prices"), [("Approve", "Done", ["€7.50"]), ("Reject", "Rejected", [])]
)
async def test_pasted_content_is_held_for_a_verdict(api, town, operate, verdict, state, prices):
    form = await operate("/admin/runs?place_id=a")
    page = await form.press("Request", origins=URL, content=CONTENT, review="required")
    assert page.texts(".origin .badge") == ["Queued"]
    await town.visit()
    held = await page.follow("a.button", "Check again")
    assert held.texts(".origin tr")[0] == "Döner Kebab €7.50"
    assert held.texts(".origin b") == []
    await held.press(verdict)
    assert "decided already" in (await held.press(verdict, 409)).text("h1")
    await town.visit()
    await api.catch_up()
    assert (await operate("/admin/runs")).texts(".origin .badge") == [state]
    assert (await operate("/places/a")).texts("#price .figure") == prices


async def test_each_address_is_fetched_and_shows_its_own_result(town, serve, operate):
    host = await serve({"/karte": menu(7.5)})
    origins = f"{host.url}/karte\r\n\r\n{host.url}/gone"
    await (await operate("/admin/runs")).press("Request", origins=origins, snapshot="true")
    await town.visit()
    page = await operate("/admin/runs")
    assert page.texts(".origin .badge") == ["Done", "Failed"]
    assert page.texts(".origin code") == ["gone"]
    assert len(page.values(".origin a[href$=snapshot]")) == 1


async def test_a_fault_is_named_at_its_field_and_what_was_entered_stays(operate, visit):
    await visit("/admin/runs", 401)
    form = await operate("/admin/runs")
    for code, field, value in [
        ("missing_origins", "origins", ""),
        ("invalid_origin_url", "origins", "ftp://ali.invalid/"),
        ("invalid_place_id", "place_id", "<b>"),
        ("invalid_language", "language", "Deutsch"),
        ("invalid_max_document_bytes", "max_document_bytes", "-1"),
    ]:
        entered = {"origins": URL, "content": "</textarea>", "dry_run": "true", field: value}
        page = await form.press("Request", 422, **entered)
        assert page.text("#problem code") == code
        assert page.values("[aria-invalid]", "name") == [field]
        assert page.text("[name=content]") == "</textarea>"
        assert (page.values("[checked]", "name"), page.texts(".run")) == (["dry_run"], [])


async def test_too_much_content_and_too_many_runs_are_explained(operate, monkeypatch):
    form = await operate("/admin/runs")
    page = await form.press("Request", 422, origins=URL, content="x" * 1_000_001)
    assert page.text("#problem strong") == "The content is too long."
    monkeypatch.setattr(runs, "MOST_WAITING", 0)
    assert (await form.press("Request", 429, origins=URL)).text("h1") == "Too many runs are waiting"


async def test_the_overview_has_the_queue_of_websites_and_its_dead_letters(api, operate):
    queue = api.directory.site_queue
    await queue.send(["1"])
    (delivery,) = await queue.receive(1)
    await queue.dead_letter(delivery, "internal")
    page = await operate("/admin")
    assert page.texts(".rows p") == ["Websites to read internal"]
    assert "Websites to read websites1" in (await page.press("Try again")).texts("tr")
