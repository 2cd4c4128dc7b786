"""The kinds of value that several settings have."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, HttpUrl, SecretStr
from pydantic_settings import NoDecode


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _words(value: object) -> object:
    return [word for word in value.split(",") if word.strip()] if isinstance(value, str) else value


def _key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("it holds spaces or characters that no key has; copy it again")
    return SecretStr(text)


def _origin(url: HttpUrl) -> HttpUrl:
    if url.username or url.query or url.fragment:
        raise ValueError("give the address without a user name, `?` or `#`")
    return url


Lower = BeforeValidator(_lower)
Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Words = Annotated[list[str], NoDecode, BeforeValidator(_words)]
Key = Annotated[SecretStr, AfterValidator(_key)]
Origin = Annotated[HttpUrl, AfterValidator(_origin)]
