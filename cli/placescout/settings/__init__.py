"""Every setting, read from the environment and from `.env` in the current folder."""

from pathlib import Path
from typing import Self

from dotenv.parser import parse_stream
from pydantic import SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from placescout.settings.analyzer import AnalyzerSettings
from placescout.settings.crawl import CrawlSettings
from placescout.settings.geocoding import GeocodingSettings
from placescout.settings.google import GoogleSettings
from placescout.settings.menus import MenuSettings
from placescout.settings.photos import PhotoSettings
from placescout.settings.process import ProcessSettings
from placescout.settings.site import SiteSettings
from placescout.settings.stores import StoreSettings, connection_parts
from placescout.settings.websites import WebsiteSettings
from placescout_common.errors import BadInput

KEY_PARTS = ("accountkey", "sharedaccesskey", "sharedaccesssignature")


class Settings(
    StoreSettings,
    CrawlSettings,
    GoogleSettings,
    PhotoSettings,
    GeocodingSettings,
    WebsiteSettings,
    MenuSettings,
    AnalyzerSettings,
    SiteSettings,
    ProcessSettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        allow_inf_nan=False,
    )

    @model_validator(mode="after")
    def _simulate_without_a_key(self) -> Self:
        has_source = self.google_key is not None or self.asks_for_osm
        self.dry_run |= self.simulator_url is not None and not has_source
        return self

    @property
    def secrets(self) -> list[str]:
        values = (getattr(self, name) for name in type(self).model_fields)
        whole = [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
        parts = [connection_parts(secret) for secret in whole]
        return whole + [found[name] for found in parts for name in KEY_PARTS if name in found]


def _check_env_file() -> None:
    """A line that cannot be read would be skipped, and a default might then spend money."""
    if not Path(".env").is_file():
        return
    with Path(".env").open(encoding="utf-8-sig") as file:
        for binding in parse_stream(file):
            if binding.error or (binding.key and binding.value is None):
                text, line = binding.original
                line += text[: len(text) - len(text.lstrip())].count("\n")
                raise BadInput(f"Line {line} of .env is not of the form NAME=value.")


def load_settings(**options: object) -> Settings:
    """A command's options, where they are given, win over the environment and `.env`."""
    given = {
        str(Settings.model_fields[name].alias): value
        for name, value in options.items()
        if value is not None
    }
    try:
        _check_env_file()
        settings = Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        # The values are left out: a key may have been pasted into any of them.
        causes = (
            f"{e['loc'][0]}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors()
        )
        raise BadInput(f"A setting is malformed. {'; '.join(causes)}.") from None
    except (UnicodeDecodeError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not saved as UTF-8"
        raise BadInput(f"Cannot read .env: {cause}.") from None
    if settings.backend == "azure" and options.get("data_dir") is not None:
        raise BadInput(
            "--data-dir names a folder, but PLACESCOUT_BACKEND is azure. For that folder, set "
            "PLACESCOUT_BACKEND=embedded. For another directory on Azure, leave --data-dir out "
            "and set PLACESCOUT_COSMOS_DATABASE and the names of its queues and blob containers."
        )
    return settings
