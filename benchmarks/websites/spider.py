"""Scrapy on the addresses in a file, with placescout's extraction and its choice of links."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess

from placescout_websites.frontier import priority
from placescout_websites.reading import reference_item
from placescout_websites.reading.documents import identify, read_document

PAGES_PER_SITE = 12
SETTINGS = {
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": 0,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "FEEDS": {"pages.jsonl": {"format": "jsonlines"}},
}


class Shops(scrapy.Spider):
    name = "shops"
    start_urls = Path(sys.argv[1]).read_text().split()
    seen, requested = set(start_urls), Counter()

    def parse(self, response):
        page = read_document(identify(response.body, "text/html", response.url, None))
        items = [asdict(item) for item in page.items]
        price = getattr(reference_item(page.items, "Döner"), "price", None) if items else None
        yield {"url": response.url, "blocks": page.blocks, "items": items, "price": price}
        host = urlsplit(response.url).netloc
        for link in page.links:
            if link.url in self.seen or (parts := urlsplit(link.url)).netloc != host:
                continue
            self.seen.add(link.url)
            rank = priority(parts.path, link.text)
            if rank is not None and self.requested[host] < PAGES_PER_SITE - 1:
                self.requested[host] += 1
                yield scrapy.Request(link.url, priority=rank)


process = CrawlerProcess(SETTINGS)
process.crawl(Shops)
process.start()
