"""The Azure settings. Nothing here connects to anything."""

import pytest

from placescout.settings import Settings, load_settings
from placescout.wiring.azure_access import azure_access, ledger_database
from placescout_common.errors import BadInput
from placescout_common.storage.azure.access import Endpoint
from tests.azure.fixtures import WRONG_KEY as KEY

COSMOS = "PLACESCOUT_COSMOS_CONNECTION_STRING"
SERVICE_BUS = "PLACESCOUT_SERVICEBUS_CONNECTION_STRING"
BLOB = "PLACESCOUT_BLOB_CONNECTION_STRING"
BUS_KEY = f"Endpoint=sb://bus.invalid/;SharedAccessKeyName=all;SharedAccessKey={KEY}"
IDENTITY = {
    "PLACESCOUT_BACKEND": "azure",
    "PLACESCOUT_COSMOS_ENDPOINT": "https://cosmos.invalid:443/",
    "PLACESCOUT_SERVICEBUS_NAMESPACE": "bus.invalid",
    "PLACESCOUT_BLOB_ENDPOINT": "https://blob.invalid/",
}


@pytest.fixture
def settings_with(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for field in Settings.model_fields.values():
        monkeypatch.delenv(field.alias, raising=False)

    def load(env):
        for name, value in (IDENTITY | env).items():
            monkeypatch.setenv(name, value)
        return load_settings()

    return load


def test_without_a_connection_string_a_service_is_reached_by_identity(settings_with):
    access = azure_access(settings_with({"AZURE_CLIENT_ID": "an-id", SERVICE_BUS: BUS_KEY}))
    assert (access.cosmos, access.client_id) == (Endpoint("https://cosmos.invalid:443/"), "an-id")
    assert access.service_bus.text == BUS_KEY
    assert KEY not in repr(access)


def test_the_key_in_a_connection_string_is_masked_on_its_own_too(settings_with):
    assert KEY in settings_with({SERVICE_BUS: BUS_KEY}).secrets


def test_simulated_calls_never_reach_the_real_ledger(settings_with):
    settings = settings_with({})
    assert ledger_database(settings, simulated=False) == "placescout-ledger"
    assert ledger_database(settings, simulated=True) == "placescout-ledger-dry-run"
    dry = azure_access(settings_with({"PLACE_SEARCH_DRY_RUN": "true"}))
    assert (dry.database, dry.suffix) == ("placescout-dry-run", "-dry-run")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PLACESCOUT_COSMOS_ENDPOINT", ""),
        ("PLACESCOUT_COSMOS_ENDPOINT", "http://cosmos.invalid"),
        ("PLACESCOUT_COSMOS_ENDPOINT", f"AccountEndpoint=https://cosmos.invalid;AccountKey={KEY}"),
        ("PLACESCOUT_SERVICEBUS_NAMESPACE", ""),
        ("PLACESCOUT_SERVICEBUS_NAMESPACE", "bus"),
        ("PLACESCOUT_BLOB_ENDPOINT", ""),
        ("PLACESCOUT_BLOB_ENDPOINT", f"https://blob.invalid/?sig={KEY}"),
        ("PLACESCOUT_BLOB_ENDPOINT", "https://blob.invalid:99999"),
        (COSMOS, KEY),
        (COSMOS, f"AccountEndpoint=https://cosmos.invalid;AccountKey={KEY[:-3]}"),
        (COSMOS, f"AccountEndpoint=https://cosmos.invalid,AccountKey={KEY}"),
        (SERVICE_BUS, f"Endpoint=sb://bus.invalid;SharedAccessKey={KEY}"),
        (SERVICE_BUS, f"{BUS_KEY};EntityPath=places"),
        (BLOB, f"AccountKey={KEY}"),
        (BLOB, BUS_KEY),
        ("PLACESCOUT_PHOTOS_CONTAINER", "Photos"),
        ("PLACESCOUT_PLACES_QUEUE", "a b"),
        ("PLACESCOUT_COSMOS_DATABASE", BUS_KEY),
    ],
)
def test_a_missing_or_malformed_setting_is_named_and_never_quoted(settings_with, name, value):
    with pytest.raises(BadInput, match=name) as refusal:
        azure_access(settings_with({name: value}))
    assert KEY[:8] not in str(refusal.value)


def test_two_stores_cannot_share_a_name(settings_with):
    with pytest.raises(BadInput, match="same name"):
        azure_access(settings_with({"PLACESCOUT_CLASSIFIED_QUEUE": "places"}))
