"""An analyzer as the command line wires it, with a simulated endpoint and a clock to move."""

import asyncio
import io
from dataclasses import dataclass

from PIL import Image

from placescout.wiring import Wiring
from placescout.wiring.analyzing import open_service
from placescout_analyzer.service import Service
from placescout_common.analysis import analysis_of
from placescout_common.gallery import arrange
from placescout_common.health import Health
from placescout_common.menu import Menu, MenuItem
from placescout_common.messages import ShopMessage
from placescout_common.place import Photo, ReferencePrice, Traits
from placescout_simulator.chat import ChatSimulator
from tests.places import FIRST_SEEN, hours, make_place

KEY = "sk-a-key-for-the-analyzers-tests"


def endpoint_settings(chat):
    return {
        "PLACESCOUT_LLM_BASE_URL": chat.base_url,
        "PLACESCOUT_LLM_MODEL": "some-model",
        "PLACESCOUT_LLM_API_KEY": chat.key,
    }


def price(amount):
    return ReferencePrice(amount=amount, currency="EUR", item="Döner", since=FIRST_SEEN)


def menu(place_id, **prices):
    items = [MenuItem(name=n, price=p, currency="EUR", since=FIRST_SEEN) for n, p in prices.items()]
    return Menu(id=place_id, items=items, changed_at=FIRST_SEEN)


def shop(place_id="a", amount=7.5, **fields):
    defaults = {
        "name": f"Efes {place_id}",
        "district": "Süd",
        "rating": 4.4,
        "reference_price": price(amount),
        "opening_hours": hours("mo 11:00 mo 22:00"),
    }
    place = make_place(place_id, **defaults | fields)
    arrange(place)
    return place


def photo(photo_id, merit, category="food", looks_like=None):
    mark = (looks_like or photo_id)[-1]
    fingerprint = {"1": "A", "2": "/", "3": "V", "4": "q"}[mark] * 40
    traits = Traits(digest=photo_id, fingerprint=fingerprint, pixels=9, food={"food": merit})
    return Photo(id=photo_id, state="done", category=category, confidence=1, traits=traits)


def picture():
    data = io.BytesIO()
    Image.new("RGB", (1600, 1200), "brown").save(data, "JPEG")
    return data.getvalue()


@dataclass
class Office:
    wiring: Wiring
    chat: ChatSimulator
    clock: object
    service: Service = None

    async def restart(self):
        self.health = Health()
        self.service = await open_service(self.wiring, self.health, self.clock)
        return self.service

    @property
    def desk(self):
        return self.service.analyzer.desk

    @property
    def places(self):
        return self.desk.directory.places

    @property
    def queue(self):
        return self.desk.directory.shop_queue

    @property
    def trouble(self):
        return self.service.analyzer.halt.trouble

    async def add(self, *places):
        await self.places.add(places)
        for each in (each for place in places for each in place.photos):
            await self.desk.directory.photos.put(each.id, picture())

    async def announce(self, *ids):
        await self.queue.send([ShopMessage(store_id=i, revision=1).model_dump_json() for i in ids])

    async def drain(self, service=None):
        """Gives the number of calls that were billed."""
        before = self.chat.replies[200]
        await (service or self.service).drain(asyncio.Event())
        return self.chat.replies[200] - before

    async def analysis(self, place_id="a"):
        return analysis_of(await self.places.get(place_id))

    async def use(self, template):
        await self.desk.prompts.save(template, self.clock())

    async def again(self):
        order = await self.desk.order(self.service.analyzer.author)
        await self.desk.prompts.ask_again(order.recipe)

    async def booked(self):
        return (
            self.wiring.settings.llm_per_month - await self.service.analyzer.chat.cap.calls_left()
        )
