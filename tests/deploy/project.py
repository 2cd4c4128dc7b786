"""Stands in for Docker: starts what Compose resolves, with folders for volumes, on loopback."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import aiohttp
import pytest
import yaml

from placescout_classifier import siglip

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("PLACESCOUT_TOOLS", CACHE / "placescout-tools"))
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(TOOLS / "bin"), os.environ["PATH"]])
PORTS = {
    "crawler": 9464,
    "classifier": 9464,
    "api": 9464,
    "websites": 9464,
    "analyzer": 9464,
    "simulator": 8080,
    "prometheus": 9090,
    "alertmanager": 9093,
    "cosmos": 8081,
    "servicebus": 5672,
    "azurite": 10000,
}
"""Where each listens inside its container. Any other port in a file is left alone, and fails."""
SITE_PORT = "8000"


def tool(name):
    if sys.platform == "win32":
        pytest.skip("the containers' commands are those of Linux")
    if path := shutil.which(name, path=PATH):
        return path
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"{name} is not installed; run .ci/install-tools")


def read_yaml(path):
    return yaml.safe_load(path.read_text("utf-8"))


def free_ports(names):
    sockets = {name: socket.create_server(("127.0.0.1", 0)) for name in names}
    ports = {name: listener.getsockname()[1] for name, listener in sockets.items()}
    for listener in sockets.values():
        listener.close()
    return ports


class Project:
    """A copy of the compose files in a folder of its own, so that no real `.env` is read."""

    def __init__(self, folder: Path, stack: AsyncExitStack):
        self.folder, self.stack = folder, stack
        self.ports = free_ports([*PORTS, "site"])
        self.services = {}
        (folder / "bin").mkdir()
        shutil.copytree(DEPLOY, folder / "deploy")
        for path in ROOT.glob("docker-compose*.yml"):
            shutil.copy(path, folder)

    def configure(self, *overrides, **dotenv):
        if dotenv:
            lines = "".join(f"{name}={value}\n" for name, value in dotenv.items())
            (self.folder / ".env").write_text(lines, "utf-8")
        files = [f"--file={name}" for name in ("docker-compose.yml", *overrides)]
        resolved = subprocess.run(
            [tool("docker-compose"), *files, "config", "--format=json"],
            cwd=self.folder,
            env={"PATH": PATH, "HOME": str(self.folder), "COMPOSE_PROFILES": "*"},
            capture_output=True,
            text=True,
        )
        if resolved.returncode:
            raise ValueError(resolved.stderr)
        self.services = json.loads(resolved.stdout)["services"]
        return self.services

    def volume(self, name):
        path = self.folder / "volumes" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    async def up(self, name):
        service = self.services[name]
        if name == "prometheus":
            self._resolve_targets()
        if "build" in service:
            command = service["command"]
        else:
            tool(name)
            command = [name, *service["command"]]
            command.append(f"--web.listen-address=0.0.0.0:{PORTS[name]}")
        return await self.exec(name, *command)

    async def exec(self, name, *command):
        """Like `docker compose exec`. All output goes to the file `process.log`."""
        environment = self.services[name].get("environment", {})
        env = {key: self._on_host(name, value) for key, value in environment.items()}
        log = self.folder / f"{name}{len(list(self.folder.glob('*.log')))}.log"
        with log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *(self._on_host(name, word) for word in command),
                cwd=self.folder,
                env={
                    "PATH": f"{self.folder / 'bin'}{os.pathsep}{PATH}",
                    "TMPDIR": str(self.folder),
                    "HF_HUB_OFFLINE": "1",
                    # Should the file lose its simulator, nothing leaves the machine.
                    "GOOGLE_PLACES_BASE_URL": self.url("simulator"),
                    "PLACESCOUT_OVERPASS_URL": self.url("simulator"),
                    **env,
                },
                stdout=output,
                stderr=output,
            )
        process.log = log
        self.stack.push_async_callback(_kill, process)
        return process

    async def output(self, name, *command):
        process = await self.exec(name, *command)
        code = await process.wait()
        assert code == 0, process.log.read_text("utf-8")
        return process.log.read_text("utf-8")

    async def is_healthy(self, name):
        """Runs the compose file's health check, or else the image's."""
        service = self.services[name]
        if "healthcheck" in service:
            _, *command = service["healthcheck"]["test"]
        else:
            dockerfile = (ROOT / service["build"]["dockerfile"]).read_text("utf-8")
            command = json.loads(re.search(r"HEALTHCHECK.*\n *CMD (.*)", dockerfile)[1])
        return await (await self.exec(name, *command)).wait() == 0

    def url(self, name):
        return f"http://127.0.0.1:{self.ports[name]}"

    async def query(self, expression):
        """What Prometheus answers, which is nothing while it starts."""
        url = f"{self.url('prometheus')}/api/v1/query"
        # Polling any faster takes the cores from the services.
        await asyncio.sleep(0.02)
        with suppress(aiohttp.ClientConnectionError):
            async with aiohttp.request("GET", url, params={"query": expression}) as response:
                if response.status != 503:
                    assert response.status == 200, await response.text()
                    return (await response.json())["data"]["result"]
        return []

    def _on_host(self, name, text):
        paths = {"/opt/probe.py": DEPLOY / "image/probe.py", "/opt/model": siglip.default_folder()}
        for mount in self.services[name].get("volumes", []):
            is_named = mount["type"] == "volume"
            paths[mount["target"]] = self.volume(mount["source"]) if is_named else mount["source"]
        if text == SITE_PORT:
            return str(self.ports["site"])
        option, equals, value = text.rpartition("=")
        if value.startswith("/"):
            (target,) = (target for target in paths if Path(value).is_relative_to(target))
            return f"{option}{equals}{paths[target]}{value.removeprefix(target)}"
        for other, port in PORTS.items():
            text = text.replace(f"//{other}:{port}", f"//127.0.0.1:{self.ports[other]}")
        own_port = rf"(^|(?<=0\.0\.0\.0:)|(?<=127\.0\.0\.1:)){PORTS[name]}\b"
        return re.sub(own_port, str(self.ports[name]), text).replace("0.0.0.0", "127.0.0.1")

    def _resolve_targets(self):
        """Does the work of Docker's DNS, and scrapes often enough for a test."""

        def targets(name, port):
            assert name in self.services
            assert PORTS[name] == int(port)
            return [{"targets": [f"127.0.0.1:{self.ports[name]}"]}]

        path = self.folder / "deploy/prometheus/compose.yml"
        config = read_yaml(path)
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        for job in config["scrape_configs"]:
            (lookup,) = job.pop("dns_sd_configs")
            job["static_configs"] = targets(*lookup["names"], lookup["port"])
        for manager in config["alerting"]["alertmanagers"]:
            manager["static_configs"] = targets(
                *manager["static_configs"][0]["targets"][0].split(":")
            )
        path.write_text(yaml.safe_dump(config), "utf-8")


async def _kill(process):
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
