"""Structured logs on standard error: text on a terminal, one JSON object a line elsewhere."""

import logging
import sys
from collections.abc import Sequence
from contextlib import suppress

import structlog
from structlog.typing import Processor

from placescout.settings import Settings

SHORTEST_SECRET = 8
"""Anything shorter is no real key, and masking it would garble ordinary words."""


class _Stderr(logging.Handler):
    """Looks the stream up for each line, because a progress bar replaces it while it shows."""

    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]

    def emit(self, record: logging.LogRecord) -> None:
        line = self.format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[secret]")
        # A log on a full disk must not end the service that is reporting just that.
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)


def configure_logs(settings: Settings, *, is_service: bool) -> None:
    """A one-off command on a terminal has its bar and summary, so it logs only what is amiss."""
    on_terminal = sys.stderr.isatty()
    level = settings.log_level or ("warning" if on_terminal and not is_service else "info")
    as_text = settings.log_format == "text" if settings.log_format else on_terminal
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(
            colors=on_terminal and sys.platform != "win32",
            exception_formatter=structlog.dev.plain_traceback,
        )
        if as_text
        else structlog.processors.JSONRenderer(ensure_ascii=False)
    )
    common: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    formatter = structlog.stdlib.ProcessorFormatter
    handler = _Stderr(settings.secrets)
    handler.setFormatter(formatter(renderer, foreign_pre_chain=common))
    # Libraries speak only from warnings up: below that, some log whole requests.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logger = logging.getLogger("placescout")
    logger.setLevel(level.upper())
    structlog.configure(
        processors=[*common, formatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: logger,
    )
