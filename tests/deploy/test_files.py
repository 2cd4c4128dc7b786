"""The deployment files agree with the product, the runbook and each other.

`python -m tests.deploy.test_files` rewrites the containers that Bicep loads.
"""

import json
import re

from placescout import stores
from placescout.settings import Settings
from placescout_common.directory import STATE
from placescout_common.ledger import LEDGER
from placescout_common.storage.azure.indexing import indexing_policy
from placescout_common.worker import DELIVERIES_BEFORE_POISON
from tests.deploy.project import DEPLOY, ROOT, read_yaml

CONTAINERS = DEPLOY / "azure/containers.json"
ALIASES = {field.alias: field.default for field in Settings.model_fields.values()}


def text_of(*patterns):
    return "\n".join(path.read_text("utf-8") for p in patterns for path in sorted(ROOT.glob(p)))


def default_names(kind):
    return {name for alias, name in ALIASES.items() if alias.endswith(kind)}


def cosmos_containers():
    databases = {
        ALIASES["PLACESCOUT_COSMOS_DATABASE"]: (*stores.CONTAINERS, STATE),
        ALIASES["PLACESCOUT_LEDGER_DATABASE"]: (LEDGER,),
    }
    return [
        {"database": database, "name": container.name, "indexingPolicy": indexing_policy(container)}
        for database, containers in databases.items()
        for container in containers
    ]


def test_bicep_indexes_each_container_as_the_product_would():
    assert json.loads(CONTAINERS.read_text("utf-8")) == cosmos_containers(), __doc__


def test_bicep_creates_every_store_that_has_a_setting():
    blobs = re.search(r"var containerNames = (.*)", text_of("deploy/azure/blobs.bicep"))[1]
    containers = {container["name"] for container in cosmos_containers()}
    assert containers | set(re.findall(r"'(.+?)'", blobs)) == default_names("_CONTAINER")
    queues = re.search(r"var queueNames = (.*)", text_of("deploy/azure/queues.bicep"))[1]
    assert set(re.findall(r"'(.+?)'", queues)) == default_names("_QUEUE")


def test_the_emulator_has_each_queue_also_for_a_dry_run():
    queues = re.findall(r'"Name": "(.*)",\s+"Properties"', text_of("deploy/emulators/*.json"))
    assert set(queues) == {q + end for q in default_names("_QUEUE") for end in ("", "-dry-run")}


def test_the_worker_gives_a_message_up_before_the_broker_does():
    files = text_of("deploy/azure/queues.bicep", "deploy/emulators/*.json")
    (limit,) = set(re.findall(r'axDeliveryCount"?: (\d+)', files))
    assert int(limit) > DELIVERIES_BEFORE_POISON + 1


def test_every_variable_that_is_set_is_a_setting():
    files = text_of("Dockerfile*", "docker-compose*.yml", "deploy/azure/*.bicep")
    assert set(re.findall(r"\b(?:PLACESCOUT|PLACE_SEARCH|GOOGLE_PLACES)_\w+", files)) <= {*ALIASES}


def test_azure_runs_the_images_that_compose_runs_and_the_guide_imports():
    def images(*files):
        return set(re.findall(r"\b(?:prom|grafana)/\w+:[\w.]+", text_of(*files)))

    assert images("deploy/azure/*.bicep") == images("docker-compose.yml")
    assert images("docs/deploy.md") == images("docker-compose.yml")


def test_the_runbook_has_each_alert():
    (group,) = read_yaml(DEPLOY / "prometheus/alerts.yml")["groups"]
    runbook, tests = text_of("docs/runbook.md"), text_of("tests/deploy/alerts_test.yml")
    for rule in group["rules"]:
        name = rule["alert"]
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
        assert f"\n### {name}\n" in runbook
        assert f'alertname="{name}"' in tests


def test_the_runbook_has_each_metric():
    code = text_of("libs/**/*.py", "services/**/*.py", "cli/**/*.py")
    metrics = re.findall(r'(?:Gauge|Counter|CounterMetric|Histogram)\(\s*"(\w+)"', code)
    runbook = text_of("docs/runbook.md")
    assert metrics
    assert [name for name in metrics if not re.search(rf"\| `{name}(_total)?`", runbook)] == []


if __name__ == "__main__":
    CONTAINERS.write_text(json.dumps(cosmos_containers(), indent=2) + "\n", "utf-8")
