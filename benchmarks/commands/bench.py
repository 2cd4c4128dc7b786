"""One directory of a given size, with its simulators and the files that are fed to it."""

import asyncio
import csv
import os
import random
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from placescout_addresses.keeping.shelf import Shelf
from placescout_addresses.open_addresses import IS_OPEN
from placescout_common.directory import Directory
from placescout_common.place import PhotoState
from placescout_common.sources import SIMULATOR
from placescout_common.storage.embedded import open_embedded
from placescout_common.storage.table import batches
from placescout_crawler.definition import Wish
from placescout_crawler.records import Records
from placescout_simulator import Simulator, generate_city
from placescout_simulator.geocoders import Geocoders, House
from placescout_simulator.overpass import OverpassSimulator
from tests.azure.fixtures import Azure
from tests.azure.gate import Gate
from tests.rig import STUTTGART

TOKEN = "the-benchmarks-admin-token"
# One shop in so many has a photo to buy, may have a site, and changes.
PHOTO, SITE, CHANGE = 100, 10, 10
# Of a list's rows, one in so many is no known shop, and has no coordinates.
NEW, OPEN = 4, 10
NO_SITE = {"websiteUri": None}
OUTSKIRTS = 48.7, 9.05
"""Where rows are put. A pin is compared with its neighbours, and the centre grows denser."""
KNOWN_STREET = "Königstraße"


@dataclass
class Bench:
    size: int
    folder: Path
    stack: AsyncExitStack
    simulator: Simulator
    directory: Directory
    env: dict
    azure: Azure | None
    names: dict = field(default_factory=dict)
    """Ids in the directory, by the name of the parameter that takes them."""

    @property
    def elsewhere(self):
        """The settings for a second, empty directory."""
        return (self.azure.second_directory if self.azure else {}) | {"PLACESCOUT_DATA_DIR": "copy"}

    async def counted(self):
        """Settings for one process, and a function that gives its requests to Azure so far."""
        env, gates = self.env, []
        if self.azure:
            services = self.azure.services
            for shared, at in (
                (self.azure.cosmos, services.cosmos),
                (self.azure.blob, services.blob),
            ):
                gate = await self.stack.enter_async_context(aclosing(await Gate(at).open()))
                env = {k: v.replace(f":{shared.port}", f":{gate.port}") for k, v in env.items()}
                gates.append(gate)
        return env, lambda: sum(gate.requests.total() for gate in gates)

    async def change_the_city(self):
        for n, shop in enumerate(list(self.simulator.shops.values())[1::CHANGE]):
            if n % 10:
                self.simulator.put(replace(shop, overrides=shop.overrides | {"rating": 3.3}))
            else:
                self.simulator.close_shop(shop.id)
                new = self.simulator.open_shop()
                self.simulator.put(replace(new, photos=0, overrides=NO_SITE))

    async def copy_photos(self):
        """Gives every shop three food photos, which the model would take an hour for."""
        places = self.directory.places
        done = [p async for place in places.scan() for p in place.photos_in(PhotoState.DONE)]
        done = [photo.model_copy(update={"category": "food"}) for photo in done]
        dice = random.Random(0)

        def add(place):
            for n, photo in enumerate(dice.choices(done, k=3)):
                place.photos.append(photo.model_copy(update={"id": f"{place.id}-{n}"}))
            return place

        shops = await places.update(self.simulator.shops, add)
        for batch in batches(shops, 16):
            put = self.directory.photos.put
            await asyncio.gather(*(put(f"{key}-0", dice.randbytes(2000)) for key in batch))
        priced = next(key for key, shop in shops.items() if shop.reference_price)
        self.names |= {"place_id": priced, "photo_id": f"{priced}-0"}

    async def choose_open_row(self):
        [row] = await (await Shelf.open(self.directory)).rows.first(IS_OPEN)
        self.names["row_id"] = row.id

    def write_files(self):
        shops = list(self.simulator.shops.values())
        for name, rows in ("list.csv", self.size), ("few.csv", 10), ("missed.csv", self.size):
            with (self.folder / name).open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["name", "street", "postcode", "city", "latitude", "longitude"])
                writer.writerows(_rows(name, rows, shops))
        dishes = (f"Teller Nummer {n} mit Reis {5 + n % 9},50 €" for n in range(self.size // 10))
        (self.folder / "menu.txt").write_text("\n".join(["Döner 7,00 €", *dishes]))


def _rows(list_name, count, shops):
    dice = random.Random(list_name)
    for n, own in enumerate(generate_city(count, seed=dice.randrange(1, 1000))):
        name = f"Laden {''.join(dice.choices('aeiklmnorstu', k=8))}"
        if n % OPEN == 1:
            yield name, f"Weg des {name} 1", "70173", "Stuttgart", "", ""
        else:
            shop = shops[n] if n % NEW else replace(own, name=name)
            street = f"{KNOWN_STREET} {n % 99 + 1}"
            yield shop.name, street, "70173", "Stuttgart", shop.latitude + 1e-4, shop.longitude


def _shops(size):
    return [
        replace(shop, photos=int(n % PHOTO == 0), overrides=NO_SITE if n % SITE else {})
        for n, shop in enumerate(generate_city(size))
    ]


@asynccontextmanager
async def open_bench(size, folder, services):
    """`services` are Azure's stand-ins, or None. The directory is defined, but not crawled."""
    async with AsyncExitStack() as stack:
        enter, shops = stack.enter_async_context, _shops(size)
        simulator = await enter(Simulator(shops))
        house = House(KNOWN_STREET, "1", "70173", "Stuttgart", *OUTSKIRTS)
        env = {
            name: os.environ[name] for name in os.environ.keys() & {"HOME", "PLACESCOUT_MODEL_DIR"}
        }
        env |= {
            "GOOGLE_PLACES_API_KEY": simulator.key,
            "GOOGLE_PLACES_BASE_URL": simulator.url,
            "GOOGLE_PLACES_QPM": "1000000",
            "PLACESCOUT_SIMULATOR_URL": simulator.url,
            "PLACESCOUT_OVERPASS_URL": (await enter(OverpassSimulator(shops))).interpreter_url,
            "PLACESCOUT_GEOCODER": "photon",
            "PLACESCOUT_GEOCODER_URL": (await enter(Geocoders([house]))).url,
            # Simulated shops go to a simulated model, whatever this names.
            "PLACESCOUT_LLM_BASE_URL": simulator.url,
            "PLACESCOUT_LLM_MODEL": "simulator",
            "PLACESCOUT_LLM_MONTHLY_CALLS": "10000000",
            "PLACESCOUT_MONTHLY_BUDGET_USD": "100000",
            "PLACESCOUT_PHOTOS_PER_SITE": "0",
            "PLACESCOUT_LEDGER_DIR": "ledger",
            "PLACESCOUT_ADMIN_TOKEN": TOKEN,
            "PLACESCOUT_TILE_URL": "none",
            "PLACESCOUT_PORT": "0",
            "PLACESCOUT_METRICS_PORT": "0",
            "PLACESCOUT_LOG_LEVEL": "error",
        }
        folder.mkdir()
        azure = None
        if services:
            queues = services.unused_queues()
            addresses = services.cosmos, services.service_bus, services.blob
            gates = [await enter(aclosing(await Gate(at).open())) for at in addresses]
            azure = Azure(services, stack, *gates, queues)
            env |= azure.env
        backend = await (
            azure.open() if azure else enter(open_embedded(folder / "placescout-data"))
        )
        directory = await Directory.open(backend)
        await (await Records.open(directory)).define(Wish(SIMULATOR, STUTTGART))
        bench = Bench(size, folder, stack, simulator, directory, env, azure)
        bench.write_files()
        yield bench
