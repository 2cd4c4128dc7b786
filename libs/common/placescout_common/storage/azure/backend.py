"""Opens the stores in a Cosmos DB database, a Service Bus namespace and a storage account."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta

from azure.core.credentials_async import AsyncTokenCredential
from azure.cosmos.aio import CosmosClient
from azure.servicebus.aio import ServiceBusClient
from azure.storage.blob.aio import BlobServiceClient

from placescout_common.storage.azure import clients
from placescout_common.storage.azure.access import AzureAccess, ConnectionString
from placescout_common.storage.azure.blobs import ContainerBlobs
from placescout_common.storage.azure.calls import Caller
from placescout_common.storage.azure.documents import CosmosDocuments
from placescout_common.storage.azure.lease import hold_lease
from placescout_common.storage.azure.queue import ServiceBusQueue
from placescout_common.storage.ports import Container, Documents, Queue

LEASES = "leases"


@dataclass(frozen=True)
class AzureBackend:
    _access: AzureAccess
    _cosmos: CosmosClient
    _call_cosmos: Caller
    _bus: ServiceBusClient
    _call_bus: Caller
    _storage: BlobServiceClient
    _call_storage: Caller
    _documents: dict[tuple[str, str], Documents] = field(default_factory=dict)
    _queues: dict[str, ServiceBusQueue] = field(default_factory=dict)
    _blobs: dict[str, ContainerBlobs] = field(default_factory=dict)

    def in_database(self, database: str) -> "AzureBackend":
        """The same connections, with the documents of another database."""
        return replace(self, _access=replace(self._access, database=database))

    async def documents(self, container: Container) -> Documents:
        access = self._access
        key = access.database, access.name_of(container.name)
        if key not in self._documents:
            documents = CosmosDocuments(self._cosmos, self._call_cosmos, *key, container)
            await documents.open(may_create=isinstance(access.cosmos, ConnectionString))
            self._documents[key] = documents
        return self._documents[key]

    async def queue(self, name: str, keep: timedelta | None = None) -> Queue:
        """It connects on first use, so a process needs only the rights that it uses."""
        if name not in self._queues:
            self._queues[name] = ServiceBusQueue(
                self._bus, self._call_bus, self._suffixed(name), keep
            )
        return self._queues[name]

    async def blobs(self, name: str) -> ContainerBlobs:
        if name not in self._blobs:
            container = self._storage.get_container_client(self._suffixed(name))
            blobs = ContainerBlobs(container, self._call_storage)
            await blobs.open(may_create=isinstance(self._access.blob, ConnectionString))
            self._blobs[name] = blobs
        return self._blobs[name]

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[None]:
        """A lease guards one database, so directories can share the container of leases."""
        leases = await self.blobs(LEASES)
        async with hold_lease(leases, self._call_storage, f"{self._access.database}.{name}"):
            yield

    async def compact(self) -> None:
        """What Azure keeps in its backups is out of reach."""

    async def connect(self) -> None:
        await self._call_cosmos("account", self._cosmos.__aenter__)

    async def close_queues(self) -> None:
        await asyncio.gather(*(queue.close() for queue in self._queues.values()))

    def _suffixed(self, name: str) -> str:
        return self._access.name_of(name) + self._access.suffix


@asynccontextmanager
async def open_azure(
    access: AzureAccess, credential: AsyncTokenCredential | None = None
) -> AsyncIterator[AzureBackend]:
    """Accounts without a connection string use `credential`, or else the managed identity."""
    async with AsyncExitStack() as stack:

        def identity() -> AsyncTokenCredential:
            nonlocal credential
            if credential is None:
                from azure.identity.aio import ManagedIdentityCredential

                credential = ManagedIdentityCredential(client_id=access.client_id)
                stack.push_async_callback(credential.close)
            return credential

        def caller(service: str, setting: str) -> Caller:
            return Caller(service, f"PLACESCOUT_{setting}_CONNECTION_STRING", access.patience)

        cosmos = clients.cosmos_client(access.cosmos, identity)
        stack.push_async_callback(cosmos.close)
        storage = await stack.enter_async_context(clients.blob_client(access.blob, identity))
        backend = AzureBackend(
            access,
            cosmos,
            caller("Cosmos DB", "COSMOS"),
            clients.service_bus_client(access.service_bus, identity),
            caller("Service Bus", "SERVICEBUS"),
            storage,
            caller("Blob Storage", "BLOB"),
        )
        stack.push_async_callback(backend.close_queues)
        await backend.connect()
        yield backend
