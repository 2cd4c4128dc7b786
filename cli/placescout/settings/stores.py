"""Where a directory is stored."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr

from placescout.settings.kinds import Folder, Lower

# Azure's rules for names, with room left for the suffix of a dry run.
CosmosName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,199}$")]
QueueName = Annotated[str, Field(pattern=r"^[A-Za-z0-9]([A-Za-z0-9_.-]{0,198}[A-Za-z0-9])?$")]
BlobContainerName = Annotated[
    str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", min_length=3, max_length=55)
]


def connection_parts(text: str) -> dict[str, str]:
    """The values of a connection string, by their names in lower case."""
    pairs = (part.partition("=") for part in text.split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


class StoreSettings(BaseModel):
    backend: Annotated[Literal["embedded", "azure"], Lower] = Field(
        "embedded", alias="PLACESCOUT_BACKEND"
    )
    data_dir: Folder = Field(Path("placescout-data"), alias="PLACESCOUT_DATA_DIR")
    dry_run: bool = Field(False, alias="PLACE_SEARCH_DRY_RUN")

    cosmos_connection: SecretStr | None = Field(None, alias="PLACESCOUT_COSMOS_CONNECTION_STRING")
    cosmos_endpoint: str | None = Field(None, alias="PLACESCOUT_COSMOS_ENDPOINT")
    service_bus_connection: SecretStr | None = Field(
        None, alias="PLACESCOUT_SERVICEBUS_CONNECTION_STRING"
    )
    service_bus_namespace: str | None = Field(None, alias="PLACESCOUT_SERVICEBUS_NAMESPACE")
    blob_connection: SecretStr | None = Field(None, alias="PLACESCOUT_BLOB_CONNECTION_STRING")
    blob_endpoint: str | None = Field(None, alias="PLACESCOUT_BLOB_ENDPOINT")
    azure_client_id: str | None = Field(None, alias="AZURE_CLIENT_ID")

    cosmos_database: CosmosName = Field("placescout", alias="PLACESCOUT_COSMOS_DATABASE")
    ledger_database: CosmosName = Field("placescout-ledger", alias="PLACESCOUT_LEDGER_DATABASE")
    places_container: CosmosName = Field("Places", alias="PLACESCOUT_PLACES_CONTAINER")
    grid_cells_container: CosmosName = Field("GridCells", alias="PLACESCOUT_GRID_CELLS_CONTAINER")
    sightings_container: CosmosName = Field("Sightings", alias="PLACESCOUT_SIGHTINGS_CONTAINER")
    events_container: CosmosName = Field("Events", alias="PLACESCOUT_EVENTS_CONTAINER")
    state_container: CosmosName = Field("State", alias="PLACESCOUT_STATE_CONTAINER")
    snapshots_container: CosmosName = Field("Snapshots", alias="PLACESCOUT_SNAPSHOTS_CONTAINER")
    list_rows_container: CosmosName = Field("ListRows", alias="PLACESCOUT_LIST_ROWS_CONTAINER")
    geocodes_container: CosmosName = Field("Geocodes", alias="PLACESCOUT_GEOCODES_CONTAINER")
    sites_container: CosmosName = Field("Sites", alias="PLACESCOUT_SITES_CONTAINER")
    pages_container: CosmosName = Field("Pages", alias="PLACESCOUT_PAGES_CONTAINER")
    menus_container: CosmosName = Field("Menus", alias="PLACESCOUT_MENUS_CONTAINER")
    website_runs_container: CosmosName = Field(
        "WebsiteRuns", alias="PLACESCOUT_WEBSITE_RUNS_CONTAINER"
    )
    prompts_container: CosmosName = Field("Prompts", alias="PLACESCOUT_PROMPTS_CONTAINER")
    ledger_container: CosmosName = Field("Ledger", alias="PLACESCOUT_LEDGER_CONTAINER")
    places_queue: QueueName = Field("places", alias="PLACESCOUT_PLACES_QUEUE")
    classified_queue: QueueName = Field("classified-images", alias="PLACESCOUT_CLASSIFIED_QUEUE")
    websites_queue: QueueName = Field("websites", alias="PLACESCOUT_WEBSITES_QUEUE")
    photos_container: BlobContainerName = Field("photos", alias="PLACESCOUT_PHOTOS_CONTAINER")
    regions_container: BlobContainerName = Field("regions", alias="PLACESCOUT_REGIONS_CONTAINER")
    reports_container: BlobContainerName = Field("reports", alias="PLACESCOUT_REPORTS_CONTAINER")
    raw_pages_container: BlobContainerName = Field(
        "raw-pages", alias="PLACESCOUT_RAW_PAGES_CONTAINER"
    )
    leases_container: BlobContainerName = Field("leases", alias="PLACESCOUT_LEASES_CONTAINER")
