"""Gives a test Azure stores of its own, on Microsoft's emulators or else on stand-ins."""

import base64
import os
import secrets
from contextlib import AsyncExitStack, ExitStack, aclosing
from dataclasses import dataclass, replace

import pytest
from azure.storage.blob.aio import BlobLeaseClient

from placescout.settings import Settings
from placescout.wiring.azure_access import azure_access
from placescout_common.storage.azure.backend import open_azure
from tests.azure import emulators, processes
from tests.azure.gate import Gate

# Microsoft publishes these keys; they open nothing but the emulators.
COSMOS_KEY = (
    "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw=="
)
BLOB_KEY = (
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
)
SERVICE_BUS_KEY = "SAS_KEY_VALUE"
KEYS = COSMOS_KEY, BLOB_KEY, SERVICE_BUS_KEY
WRONG_KEY = base64.b64encode(b"a key that opens nothing, not even an emulator").decode()

LOCK_SECONDS = {
    "places{}": 15,
    "classified-images{}": 15,
    "places{}-dry-run": 15,
    "classified-images{}-dry-run": 15,
    "websites{}": 15,
    "websites{}-dry-run": 15,
    "second-websites{}": 5,
    "second-places{}": 5,
    "second-classified-images{}": 5,
}
QUEUE_SETS = 5
"""The emulator takes 50 queues, all named before it starts."""


class Services:
    """The three services of one test process."""

    def __init__(self, kind, stack):
        self._kind = kind
        self._service_bus = stack.enter_context(ExitStack())
        self._unused = []
        self.are_stand_ins = kind is processes
        self.cosmos = stack.enter_context(kind.cosmos())
        self.blob = stack.enter_context(kind.blob())

    def unused_queues(self):
        """The number of a set of empty queues. Service Bus starts anew when none is left."""
        if not self._unused:
            self._unused = list(range(QUEUE_SETS))
            queues = {q.format(n): lock for n in self._unused for q, lock in LOCK_SECONDS.items()}
            self._service_bus.close()
            self.service_bus = self._service_bus.enter_context(self._kind.service_bus(queues))
        return self._unused.pop()


@dataclass
class Azure:
    """Each service is reached through a gate."""

    services: Services
    stack: AsyncExitStack
    cosmos: Gate
    service_bus: Gate
    blob: Gate
    queue_set: int

    def __post_init__(self):
        self._tag = secrets.token_hex(4)
        self.env = self._directory_env("") | {
            "PLACESCOUT_BACKEND": "azure",
            "PLACESCOUT_COSMOS_CONNECTION_STRING": (
                f"AccountEndpoint=http://127.0.0.1:{self.cosmos.port};AccountKey={COSMOS_KEY};"
            ),
            "PLACESCOUT_SERVICEBUS_CONNECTION_STRING": (
                f"Endpoint=sb://127.0.0.1:{self.service_bus.port};"
                f"SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey={SERVICE_BUS_KEY};"
                "UseDevelopmentEmulator=true;"
            ),
            "PLACESCOUT_BLOB_CONNECTION_STRING": (
                f"DefaultEndpointsProtocol=http;AccountName=devstoreaccount1;AccountKey={BLOB_KEY};"
                f"BlobEndpoint=http://127.0.0.1:{self.blob.port}/devstoreaccount1;"
            ),
            "PLACESCOUT_LEDGER_DATABASE": f"ledger-{self._tag}",
        }

    @property
    def second_directory(self):
        """Settings for another directory on the same ledger, with the shortest locks there are."""
        return self._directory_env("second-")

    def access(self, env=None):
        return azure_access(Settings(_env_file=None, **self.env | (env or {})))

    async def open(self, env=None, **changes):
        """A back end with connections of its own, as another process would have."""
        access = replace(self.access(env), **changes)
        return await self.stack.enter_async_context(open_azure(access, NoIdentity()))

    async def end_leases(self):
        """Does at once what time does to the leases of a process that was killed."""
        async with open_azure(self.access(), NoIdentity()) as backend:
            container = (await backend.blobs("leases")).container
            async for blob in container.list_blobs():
                if blob.lease.state == "leased":
                    await BlobLeaseClient(container.get_blob_client(blob.name)).break_lease(0)

    def _directory_env(self, prefix):
        return {
            "PLACESCOUT_COSMOS_DATABASE": f"{prefix}placescout-{self._tag}",
            "PLACESCOUT_PLACES_QUEUE": f"{prefix}places{self.queue_set}",
            "PLACESCOUT_CLASSIFIED_QUEUE": f"{prefix}classified-images{self.queue_set}",
            "PLACESCOUT_WEBSITES_QUEUE": f"{prefix}websites{self.queue_set}",
            "PLACESCOUT_REPORTS_CONTAINER": f"{prefix}reports-{self._tag}",
            "PLACESCOUT_RAW_PAGES_CONTAINER": f"{prefix}raw-pages-{self._tag}",
            "PLACESCOUT_PHOTOS_CONTAINER": f"{prefix}photos-{self._tag}",
            "PLACESCOUT_REGIONS_CONTAINER": f"{prefix}regions-{self._tag}",
            "PLACESCOUT_LEASES_CONTAINER": f"{prefix}leases-{self._tag}",
        }


class NoIdentity:
    """Stands where the managed identity would, so that no test can ask for a real token."""

    async def get_token(self, *_, **__):
        raise AssertionError("this test has connection strings")


@pytest.fixture(scope="session")
def azure_services():
    kind = emulators if emulators.are_available() else processes
    if kind is processes and (missing := processes.what_is_missing()):
        refuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        refuse(f"the Azure tests need {missing}, or a Docker engine and ACCEPT_EULA=Y")
    with ExitStack() as stack:
        yield Services(kind, stack)


@pytest.fixture
async def azure(azure_services):
    services = azure_services
    queue_set = services.unused_queues()
    async with AsyncExitStack() as stack:
        gates = [
            await stack.enter_async_context(aclosing(await Gate(address).open()))
            for address in (services.cosmos, services.service_bus, services.blob)
        ]
        yield Azure(services, stack, *gates, queue_set)


@pytest.fixture(params=["embedded", "azure"])
def azure_or_none(request):
    """Runs a test once on each back end."""
    return request.getfixturevalue("azure") if request.param == "azure" else None
