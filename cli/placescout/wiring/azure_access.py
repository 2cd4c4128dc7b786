"""Turns the Azure settings into access to the back end. No message quotes a setting's value."""

import base64
import logging
import re

from pydantic import SecretStr

from placescout.extras import require_extra
from placescout.settings import Settings
from placescout.settings.stores import connection_parts
from placescout_common.errors import BadInput
from placescout_common.storage.azure.access import Account, AzureAccess, ConnectionString, Endpoint

DRY_RUN = "-dry-run"
SDKS = ("azure.cosmos", "azure.identity", "azure.servicebus", "azure.storage", "azure.storage.blob")

HOST = r"[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?"
PORT = r"(:([0-5]?\d{1,4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5]))?"
WEB_ADDRESS = rf"https?://{HOST}{PORT}(/[\w-]*)?/?"
SECURE_ADDRESS = rf"https://{HOST}{PORT}(/[\w-]*)?/?"


def azure_access(settings: Settings) -> AzureAccess:
    require_extra("azure", ("azure", *SDKS), "PLACESCOUT_BACKEND=azure")
    containers = {
        "Places": settings.places_container,
        "GridCells": settings.grid_cells_container,
        "Sightings": settings.sightings_container,
        "Events": settings.events_container,
        "State": settings.state_container,
        "Snapshots": settings.snapshots_container,
        "ListRows": settings.list_rows_container,
        "Geocodes": settings.geocodes_container,
        "Sites": settings.sites_container,
        "Pages": settings.pages_container,
        "Menus": settings.menus_container,
        "WebsiteRuns": settings.website_runs_container,
        "Prompts": settings.prompts_container,
    }
    queues = {
        "places": settings.places_queue,
        "classified-images": settings.classified_queue,
        "websites": settings.websites_queue,
    }
    blobs = {
        "photos": settings.photos_container,
        "regions": settings.regions_container,
        "reports": settings.reports_container,
        "raw-pages": settings.raw_pages_container,
        "leases": settings.leases_container,
    }
    access = AzureAccess(
        cosmos=_cosmos(settings),
        service_bus=_service_bus(settings),
        blob=_blob(settings),
        database=database(settings),
        names=containers | queues | blobs | {"Ledger": settings.ledger_container},
        suffix=DRY_RUN if settings.dry_run else "",
        client_id=settings.azure_client_id,
    )
    for stores in (containers, queues, blobs):
        if len({name.lower() for name in stores.values()}) < len(stores):
            raise BadInput(
                f"The settings give two of {', '.join(stores)} the same name. Each needs its own."
            )
    return access


def database(settings: Settings) -> str:
    return settings.cosmos_database + (DRY_RUN if settings.dry_run else "")


def ledger_database(settings: Settings, *, simulated: bool) -> str:
    return settings.ledger_database + (DRY_RUN if simulated or settings.dry_run else "")


def silence_sdks() -> None:
    """They log a traceback for each dropped connection, which the back end reports in one line."""
    logging.getLogger("azure").setLevel(logging.CRITICAL)


def _cosmos(settings: Settings) -> Account:
    name, secret = "PLACESCOUT_COSMOS_CONNECTION_STRING", settings.cosmos_connection
    if secret is None:
        example = "https://NAME.documents.azure.com"
        return _endpoint(name, "PLACESCOUT_COSMOS_ENDPOINT", settings.cosmos_endpoint, example)
    parts = _parts(secret)
    endpoint, key = parts.get("accountendpoint", ""), parts.get("accountkey", "")
    if not re.fullmatch(WEB_ADDRESS, endpoint) or not _is_base64(key):
        raise _malformed(name, "AccountEndpoint=https://…;AccountKey=…, with the whole key")
    return ConnectionString(f"AccountEndpoint={endpoint};AccountKey={key}")


def _service_bus(settings: Settings) -> Account:
    name, secret = "PLACESCOUT_SERVICEBUS_CONNECTION_STRING", settings.service_bus_connection
    if secret is None:
        return _endpoint(
            name,
            "PLACESCOUT_SERVICEBUS_NAMESPACE",
            settings.service_bus_namespace,
            "NAME.servicebus.windows.net",
            pattern=rf"{HOST}\.{HOST}",
        )
    parts = _parts(secret)
    has_key = parts.get("sharedaccesskeyname") and parts.get("sharedaccesskey")
    if (
        not re.fullmatch(rf"sb://{HOST}{PORT}/?", parts.get("endpoint", ""))
        or bool(has_key) == bool(parts.get("sharedaccesssignature"))
        or "entitypath" in parts
    ):
        raise _malformed(
            name, "Endpoint=sb://…;SharedAccessKeyName=…;SharedAccessKey=…, with no EntityPath"
        )
    return ConnectionString(secret.get_secret_value().strip())


def _blob(settings: Settings) -> Account:
    name, secret = "PLACESCOUT_BLOB_CONNECTION_STRING", settings.blob_connection
    if secret is None:
        example = "https://NAME.blob.core.windows.net"
        return _endpoint(name, "PLACESCOUT_BLOB_ENDPOINT", settings.blob_endpoint, example)
    parts = _parts(secret)
    has_key = parts.get("accountname") and _is_base64(parts.get("accountkey", ""))
    if not (has_key or parts.get("sharedaccesssignature")) or not re.fullmatch(
        f"({WEB_ADDRESS})?", parts.get("blobendpoint", "")
    ):
        raise _malformed(name, "AccountName=…;AccountKey=…;BlobEndpoint=…, with the whole key")
    return ConnectionString(secret.get_secret_value().strip())


def _endpoint(
    instead_of: str, name: str, value: str | None, example: str, pattern: str = SECURE_ADDRESS
) -> Endpoint:
    if value is None:
        raise BadInput(
            f"PLACESCOUT_BACKEND=azure needs {instead_of}, or {name} for a managed identity."
        )
    if not re.fullmatch(pattern, value.strip()):
        raise _malformed(name, example)
    return Endpoint(value.strip())


def _parts(secret: SecretStr) -> dict[str, str]:
    return connection_parts(secret.get_secret_value())


def _is_base64(key: str) -> bool:
    try:
        return bool(base64.b64decode(key, validate=True))
    except ValueError:
        return False


def _malformed(name: str, form: str) -> BadInput:
    return BadInput(f"A setting is malformed. {name}: it must have the form {form}.")
