"""A host's robots.txt, read as RFC 9309 asks."""

import re
from dataclasses import dataclass

from protego import Protego

from placescout_common.web.problems import NotRead, Problem

MOST_BYTES = 512_000
LONGEST_DELAY_SECONDS = 86_400
UNAVAILABLE = (Problem.GONE, Problem.FORBIDDEN, Problem.REDIRECT_LOOP)
"""These mean that there are no rules. After any other failure nothing may be fetched."""


@dataclass(frozen=True)
class Robots:
    rules: Protego
    agent: str
    failure: NotRead | None = None

    @classmethod
    def parse(cls, body: bytes, user_agent: str) -> "Robots":
        if len(body) >= MOST_BYTES:  # Half of an `Allow` line would allow more than the whole.
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r")) + 1]
        return cls(Protego.parse(body.decode("utf-8-sig", "replace")), _product(user_agent))

    @classmethod
    def after(cls, error: NotRead) -> "Robots":
        return cls(Protego(), "", None if error.problem in UNAVAILABLE else error)

    def allows(self, url: str) -> bool:
        return self.failure is None and self.rules.can_fetch(url, self.agent)

    @property
    def delay(self) -> float:
        return min(self.rules.crawl_delay(self.agent) or 0, LONGEST_DELAY_SECONDS)


def _product(user_agent: str) -> str:
    """Without a comment's address, whose words would match other crawlers' rules."""
    return re.sub(r"\+?https?://\S+|\S+@\S+", "", user_agent)
