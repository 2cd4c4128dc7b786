"""Serves many sites, each on a loopback address of its own. Linux only."""

import mimetypes
import resource
import zlib
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from aiohttp import web

from placescout_simulator.websites_pages import ShopSite
from tests.rig import SAMPLE_DATA

ROBOTS = b"User-agent: *\nDisallow: /intern/\n"
PATHS = ("/", "/kontakt", "/speisekarte", "/menu.html", "/karte/")


def generated(count):
    """The simulator's sites, of one to three small pages."""
    sites = (ShopSite(f"shop-{n}", datetime(2027, 1, 1, tzinfo=UTC)) for n in range(count))
    return [{path: page.encode() for path in PATHS if (page := s.page(path))} for s in sites]


def real(suffixes=None):
    """The sample sites' files by their paths, by the sites' folders."""
    return {
        folder: {
            f"/{file.relative_to(folder).as_posix()}": file.read_bytes()
            for file in folder.rglob("*.*")
            if file.name != "labels.json" and (suffixes is None or file.suffix in suffixes)
        }
        for folder in sorted((SAMPLE_DATA / "sites").glob("*/"))
    }


class Served:
    def __init__(self, sites):
        self.sites = {f"127.0.{1 + n // 250}.{1 + n % 250}": s for n, s in enumerate(sites)}
        self.urls = []
        self.pages = 0

    async def answer(self, request):
        site, path = self.sites[request.url.host], request.path
        if path == "/robots.txt":
            return web.Response(body=site.get(path, ROBOTS), content_type="text/plain")
        path = path if path in site else f"{path.rstrip('/')}/index.html"
        if path not in site:
            return web.Response(status=404)
        etag = f'"{zlib.crc32(site[path])}"'
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304)
        self.pages += 1
        kind = mimetypes.guess_type(path)[0] or "text/html"
        return web.Response(body=site[path], content_type=kind, headers={"ETag": etag})


@asynccontextmanager
async def serving(sites):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    served = Served(sites)
    runner = web.ServerRunner(web.Server(served.answer, access_log=None))
    await runner.setup()
    try:
        for address in served.sites:
            await web.TCPSite(runner, address, 0).start()
        served.urls = [f"http://{host}:{port}/" for host, port in runner.addresses]
        yield served
    finally:
        await runner.cleanup()
