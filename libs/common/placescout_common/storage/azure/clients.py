"""Builds the SDKs' clients. Their own retries are off, because `Caller` bounds them in time."""

from collections.abc import Callable
from typing import Any, TypeVar

import aiohttp
from azure.core.credentials_async import AsyncTokenCredential
from azure.core.pipeline.transport import AioHttpTransport
from azure.cosmos.aio import CosmosClient
from azure.servicebus.aio import ServiceBusClient
from azure.storage.blob.aio import BlobServiceClient

from placescout_common.errors import BadInput
from placescout_common.exchange import send_once
from placescout_common.storage.azure.access import Account, Endpoint

CONNECT_SECONDS = 5

Identity = Callable[[], AsyncTokenCredential]
C = TypeVar("C", CosmosClient, ServiceBusClient, BlobServiceClient)


def cosmos_client(account: Account, identity: Identity) -> CosmosClient:
    """It still waits as long as a 429 asks. Emulators advertise addresses that do not work."""
    session = aiohttp.ClientSession(
        middlewares=[send_once],
        trust_env=True,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
    )
    return _client(
        CosmosClient,
        account,
        identity,
        transport=AioHttpTransport(session=session),
        enable_endpoint_discovery=False,
        connection_timeout=CONNECT_SECONDS,
        retry_connect=0,
        retry_read=0,
    )


def service_bus_client(account: Account, identity: Identity) -> ServiceBusClient:
    return _client(ServiceBusClient, account, identity, retry_total=0)


def blob_client(account: Account, identity: Identity) -> BlobServiceClient:
    return _client(
        BlobServiceClient, account, identity, retry_total=0, connection_timeout=CONNECT_SECONDS
    )


def _client(kind: type[C], account: Account, identity: Identity, **options: Any) -> C:
    if isinstance(account, Endpoint):
        return kind(account.address, identity(), **options)
    try:
        return kind.from_connection_string(account.text, **options)
    except (ValueError, KeyError):
        # The SDK's words are left out, since they can quote the string.
        raise BadInput(
            f"The connection string for the {kind.__name__} is malformed. Copy it again, whole."
        ) from None
