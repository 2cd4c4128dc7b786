import pytest
from prometheus_client import REGISTRY

from tests.websites.fixtures import OWN_HOSTS, make_town, serve
from tests.websites.hosts import menu, page, redirect, shop_site

__all__ = ["make_town", "serve"]

RUNS = "/api/crawler/runs"
URL = "https://ali.invalid/karte"
COLLECTION = "0b9f0a52-6f0e-4d0b-9c55-0d6f3c1a7e11"


@pytest.fixture
async def api(make_api):
    return await make_api(**OWN_HOSTS)


@pytest.fixture
async def town(api, make_town):
    return await make_town(api.wiring)


@pytest.fixture
def post(api):
    async def send(body, path=RUNS, status=202):
        response = await api.request("POST", path, json=body, headers=api.operator)
        assert response.status == status, response.body
        return await response.json()

    return send


@pytest.fixture
def run(api, town, post):
    """Requests a run, lets the service do it, and gives its first origin with the run's path."""

    async def do(**body):
        path = f"{RUNS}/{(await post(body))['id']}"
        await town.visit()
        return (await api.get(path, headers=api.operator))["origins"][0] | {"path": path}

    return do


def outcome(origin):
    decision = origin["decision"]
    return origin["state"], decision["problem"] or decision["delta"], decision["action"]


async def test_only_the_operator_may_ask(api):
    assert (await api.request("POST", RUNS, json={"origin_url": URL})).status == 401
    await api.get(RUNS, 401)


async def test_each_fault_has_its_code_and_stores_nothing(api, post):
    faults = [
        ("missing_origins", {"origin_url": " ", "origins": []}),
        ("invalid_manual_mode", {"mode": "manual"}),
        ("invalid_manual_mode", {"mode": "manual", "content": "x", "fetch": True}),
        ("content_required_when_fetch_disabled", {"mode": "manual", "fetch": False}),
        (
            "content_required_when_fetch_disabled",
            {"origins": [{"origin_url": URL, "fetch": False}]},
        ),
        ("invalid_origin_url", {"origin_url": "ftp://ali.invalid/"}),
        ("invalid_origin_url", {"origins": [{"title": "no address"}]}),
        ("invalid_origins", {"origins": [URL] * 51}),
        ("invalid_origins", {"origins": [3]}),
        ("invalid_mode", {"mode": "later"}),
        ("invalid_max_document_bytes", {"max_document_bytes": 0}),
        ("invalid_max_document_bytes", {"limits": {"max_document_bytes": True}}),
        ("invalid_limits", {"limits": 5}),
        ("invalid_snapshot", {"snapshot": "sometimes"}),
        ("invalid_snapshot_label", {"snapshot": {"enabled": True, "label": 7}}),
        ("invalid_collection_id", {"collection_id": "7"}),
        ("invalid_tags", {"tags": [1]}),
        ("invalid_review", {"review": "maybe"}),
        ("invalid_content_type", {"content_type": "html"}),
        ("invalid_content", {"content": "ü" * 300_000, "origins": [URL + "/2"]}),
        ("invalid_dry_run", {"dry_run": "perhaps"}),
        ("invalid_place_id", {"place_id": "nobody"}),
    ]
    for code, body in faults:
        refusal = await post({"origin_url": URL} | body, status=422)
        assert (refusal["code"], refusal["detail"][0]["type"]) == (code, code)
    assert (await post([], status=422))["code"] == "invalid_request"
    assert (await api.get(RUNS, headers=api.operator))["items"] == []


async def test_defaults_are_copied_trimmed_and_overridden(post):
    own = {"origin_url": f" {URL}/2 ", "tags": ["c"], "snapshot": False, "max_document_bytes": 7}
    defaults = {"tags": " a, b,,a", "provider": " web ", "limits": {"max_document_bytes": 9}}
    accepted = await post(defaults | {"snapshot": {"label": "x"}, "origins": [URL, own], "what": 1})
    names = "origin_url", "tags", "provider", "max_document_bytes", "snapshot", "fetch"
    assert [[origin["options"][name] for name in names] for origin in accepted["origins"]] == [
        [URL, ["a", "b"], "web", 9, {"enabled": True, "label": "x"}, True],
        [f"{URL}/2", ["c"], "web", 7, {"enabled": False, "label": None}, True],
    ]


async def test_a_document_is_stored_skipped_read_anew_and_retired(town, run):
    body = {
        "origin_url": URL,
        "mode": "manual",
        "fetch": False,
        "content": page(),
        "title": "Hallo",
    }
    body |= {"document_id": "d", "collection_id": COLLECTION, "tags": "a", "language": "de"}
    assert outcome(await run(**body)) == ("done", "new", "upsert")
    stored = (await town.pages())[URL]
    assert (stored.title, stored.place_id, stored.labels.collection_id) == (
        "Hallo",
        None,
        COLLECTION,
    )
    assert outcome(await run(**body)) == ("done", "skip", "skip")
    assert outcome(await run(**body, recompute_delta=True)) == ("done", "changed", "upsert")
    moved = body | {"origin_url": f"{URL}/2"}
    assert outcome(await run(**moved)) == ("done", "changed", "upsert")
    assert await town.searchable() == {f"{URL}/2"}
    assert outcome(await run(**moved, force_retire=True)) == ("done", None, "retire")
    assert not await town.searchable()


async def test_an_origin_on_a_shops_site_feeds_it_until_it_is_retired(town, run, serve):
    host = await serve({"/": page(), "/versteckt": menu(7)})
    await town.add("a", host.url)
    assert (await run(origin_url=f"{host.url}/versteckt"))["placeIds"] == ["a"]
    assert await town.price() == 7
    host.files |= {"/": page("/versteckt"), "/versteckt": menu(8)}
    await town.visit(everything=True)
    assert await town.price() == 8
    await run(origin_url=f"{host.url}/versteckt", force_retire=True)
    await town.visit(everything=True)
    assert await town.price() == "no_menu"


async def test_a_shops_start_page_brings_its_whole_site(town, run, serve):
    host = await serve(shop_site())
    await town.add("a", host.url)
    await town.visit()
    host.files["/speisekarte"] = menu(9)
    await run(origin_url=host.url)
    assert await town.price() == 9


async def test_a_typed_menu_prices_a_shop_without_a_site(town, run):
    await town.add("a", None)
    origin = await run(
        origin_url=URL, place_id="a", content="Döner 6,50 €", content_type="text/plain"
    )
    assert origin["dishes"] == [{"name": "Döner", "size": None, "price": 6.5, "currency": "EUR"}]
    await town.visit(everything=True)
    assert await town.price() == 6.5


@pytest.mark.parametrize(("verdict", "price"), [("approved", 7), ("rejected", "no_website")])
async def test_a_held_result_waits_for_its_review(api, town, run, post, serve, verdict, price):
    host = await serve({"/": menu(7)})
    await town.add("a", None)
    origin = await run(origin_url=host.url, place_id="a", review="required")
    assert (origin["state"], await town.price(), await town.pages()) == ("held", "no_website", {})
    host.files["/"] = menu(1)
    await post({"review": verdict}, f"{origin['path']}/review", 200)
    await town.visit()
    assert await town.price() == price
    assert (await api.get(origin["path"], headers=api.operator))["state"] == "done"
    await post({"review": "approved"}, f"{origin['path']}/review", 409)
    await api.get(f"{origin['path']}/origins/0/snapshot", 404, headers=api.operator)
    assert await town.stores.raw_pages.names() == []


async def test_a_requested_address_that_leads_to_someone_else_gives_no_price(town, run, serve):
    other = await serve({"/": menu(3, title="Veli")})
    host = await serve({"/": page(), "/karte": menu(7), "/alt": redirect(other.url)})
    await town.add("a", host.url)
    assert outcome(await run(origin_url=f"{host.url}/alt")) == ("failed", "policy_deny", "skip")
    await run(origin_url=f"{host.url}/karte")
    assert await town.price() == 7
    host.files["/karte"] = redirect(other.url)
    await town.visit(everything=True)
    assert await town.price() == "no_menu"


@pytest.mark.parametrize("option", ["dry_run", "shadow_mode"])
async def test_a_trial_stores_nothing_and_only_a_shadow_is_counted(town, run, option):
    def counted():
        labels = {"action": "upsert", "problem": "none"}
        return REGISTRY.get_sample_value("websites_documents_total", labels) or 0

    before = counted()
    origin = await run(origin_url=URL, content=menu(7), snapshot=True, **{option: True})
    assert (outcome(origin), len(origin["dishes"])) == (("done", "new", "upsert"), 5)
    assert (await town.pages(), await town.stores.raw_pages.names()) == ({}, [])
    assert counted() - before == (option == "shadow_mode")


async def test_a_failure_is_told_in_the_shared_vocabulary(run, serve):
    host = await serve({"/": menu(7), "/robots.txt": "User-agent: *\nDisallow: /x"})
    for problem, body in {
        "too_large": {"origin_url": host.url, "max_document_bytes": 10},
        "gone": {"origin_url": f"{host.url}/y"},
        "robots_deny": {"origin_url": f"{host.url}/x"},
        "policy_deny": {"origin_url": URL},
        "unsupported_media": {"origin_url": URL, "content": "x", "content_type": "video/mp4"},
    }.items():
        assert outcome(await run(**body)) == ("failed", problem, "skip")


async def test_runs_are_listed_newest_first_and_go_with_their_snapshots(api, town, run):
    first = await run(origin_url=URL, content="<p>eins</p>", snapshot=True)
    second = await run(origin_url=URL, content="<p>zwei</p>")
    assert await api.get(first["snapshot"], headers=api.operator) == "<p>eins</p>"
    newest = await api.get(RUNS, headers=api.operator, limit=1)
    oldest = await api.get(newest["next"], headers=api.operator)
    paths = [f"{RUNS}/{one['id']}" for one in newest["items"] + oldest["items"]]
    assert (paths, second["snapshot"], oldest["next"]) == (
        [second["path"], first["path"]],
        None,
        None,
    )
    await town.visit(days=31)
    await api.get(first["path"], 404, headers=api.operator)
    assert await town.stores.raw_pages.names() == []


async def test_runs_do_not_pile_up_without_a_service(post):
    for _ in range(100):
        await post({"origin_url": URL})
    await post({"origin_url": URL}, status=429)


async def test_a_dead_letter_of_websites_is_listed_and_requeued(api, town, post, serve):
    await town.add("a", (await serve(shop_site())).url)
    await town.visit()
    queue = api.directory.site_queue
    await queue.send(['{"storeId": "a"}'])
    [delivery] = await queue.receive(1)
    await town.service.give_up(delivery, "internal: broken")
    await queue.dead_letter(delivery, "internal: broken")
    [letter] = await api.get("/api/admin/dead-letters", headers=api.operator)
    assert (letter["queue"], await post({}, "/api/admin/dead-letters/requeue", 200)) == (
        "websites",
        [letter],
    )
    assert (await town.visit())["sites"] == 1
