"""The list with its map, and a page for each place."""

from functools import partial

from fastapi import APIRouter, Response

from placescout_api.routes.places import existing
from placescout_api.site import prices
from placescout_api.site.analyses import shown_analysis
from placescout_api.site.filters import Filters
from placescout_api.site.history import differences, headline
from placescout_api.site.queries import page_or_first, read_query, status_of
from placescout_api.site.shops import Shop
from placescout_api.site.visit import Visiting
from placescout_catalog.read_model.changes import find_changes
from placescout_catalog.read_model.places import find_place, find_places
from placescout_catalog.read_model.prices import find_menu
from placescout_catalog.selection import ChangeSelection, Selection

CARDS = 25
EVENTS = 20

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"])
async def show_list(visit: Visiting) -> Response:
    selection, refused = read_query(Selection, visit.params)
    find = partial(visit.context.readers.ask, find_places, selection, visit.now, CARDS)
    page = await page_or_first(find, visit.params, refused)
    choices = await visit.context.choices()
    currency = selection.currency or choices.prices.currency
    return visit.page(
        "list.html",
        status_of(refused),
        refused=refused,
        filters=Filters(selection, visit.say, currency),
        choices=choices,
        bands=prices.bands(choices.prices, visit.say)
        if currency == choices.prices.currency
        else [],
        page=page,
        shops=[Shop(hit, selection.moment(visit.now), visit.say) for hit in page.hits],
    )


@router.get("/places/{place_id}")
async def show_place(visit: Visiting, place_id: str) -> Response:
    ask, refused = visit.context.readers.ask, list[str]()
    shop = Shop(existing(visit.context, place_id), visit.now, visit.say)
    own = ChangeSelection(place_id=place_id)
    find = partial(ask, find_changes, own, Selection(), visit.now, EVENTS)
    history = await page_or_first(find, visit.params, refused)
    moved_to = shop.place.moved_to
    menu = await ask(find_menu, shop.place)
    return visit.page(
        "place.html",
        status_of(refused),
        refused=refused,
        shop=shop,
        analysis=await shown_analysis(visit, shop.place),
        successor=await ask(find_place, moved_to) if moved_to else None,
        history=history,
        events=[(c, headline(c, visit.say), differences(c, visit.say)) for c in history.changes],
        directory_has_prices=bool((await visit.context.choices()).prices.shops),
        price_steps=prices.steps(menu.price_history, visit.say),
        sections=prices.sections(menu.items),
        menu_sources=prices.newest_of_each_source(menu.items),
    )
