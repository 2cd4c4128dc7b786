"""Loading needs the Hub once, survives interruption, and explains each way it can fail."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from placescout_classifier.pictures import decode
from placescout_classifier.siglip import ModelUnavailable, default_folder, load, preparation
from placescout_classifier.siglip.checkpoint import CHECKPOINT
from placescout_classifier.siglip.files import ModelFiles
from placescout_classifier.siglip.prompts import Prompts
from placescout_common.inference import filling
from placescout_simulator.pictures import draw

MENU = decode(draw("menu", 1)).image
OWN = Prompts.of({"a list of prices": "menu", "a dog": "pet"})


class WrongHub(ThreadingHTTPServer):
    """A loopback Hub that serves the wrong bytes for every file, once `may_send` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), WrongFile)
        self.status = 200
        self.requests = []
        self.downloading = threading.Event()
        self.may_send = threading.Event()
        self.may_send.set()


class WrongFile(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", CHECKPOINT.revision)
        self.send_header("ETag", '"wrong"')
        self.send_header("Content-Length", "5")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if "/resolve/" in self.path:
            self.server.downloading.set()
            self.server.may_send.wait()
        self.wfile.write(b"wrong")


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with WrongHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server
        server.may_send.set()
        server.shutdown()


@pytest.fixture
def empty(tmp_path, prompts):
    return ModelFiles(tmp_path / "models", prompts.version)


@pytest.fixture
def prepared(classify, empty):
    """A copy of the real model folder, for a test to spoil."""
    shutil.copytree(ModelFiles(default_folder(), empty.prompts_version).root, empty.root)
    yield empty
    shutil.rmtree(empty.folder)


def test_a_copied_folder_loads_without_a_request_or_a_write(classify, cues, prompts, prepared, hub):
    prepared.lock.unlink(missing_ok=True)
    before = set(prepared.folder.rglob("*"))
    assert cues.verdict(load(prepared.folder, prompts).odds(MENU)) == classify(draw("menu", 1))
    assert set(prepared.folder.rglob("*")) == before
    assert hub.requests == []


def test_own_prompts_work_without_the_hub_in_a_folder_that_takes_no_writes(prepared, hub):
    # Permissions would not stop root.
    prepared.lock.unlink(missing_ok=True)
    prepared.lock.mkdir()
    before = set(prepared.folder.rglob("*"))
    assert load(prepared.folder, OWN).odds(MENU) == pytest.approx([1, 0], abs=0.01)
    assert (set(prepared.folder.rglob("*")), hub.requests) == (before, [])


def test_two_loads_at_once_finish_what_a_killed_run_left(prepared, hub):
    prepared.scratch.mkdir(exist_ok=True)
    (prepared.scratch / "half-a-download").write_bytes(b"half")
    with ThreadPoolExecutor(2) as pool:
        models = list(pool.map(load, [prepared.folder] * 2, [OWN] * 2))
    assert [each.odds(MENU)[0] for each in models] == [1, 1]
    assert ModelFiles(prepared.folder, OWN.version).are_ready()
    assert not prepared.scratch.exists()
    assert hub.requests == []


def test_of_two_first_uses_at_once_only_one_downloads(empty, monkeypatch):
    both_found_nothing, downloads, alone_in = threading.Barrier(2), [], filling.alone_in

    def together(files):
        both_found_nothing.wait(30)
        return alone_in(files)

    def convert(files, _):
        for path in files.converted:
            files.publish(path, b"converted")

    monkeypatch.setattr(filling, "alone_in", together)
    monkeypatch.setattr(filling, "_download", downloads.append)
    monkeypatch.setattr(preparation, "_convert", convert)
    monkeypatch.setattr(preparation, "_embed", lambda *_: b"embedded")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(preparation.prepare, [empty] * 2, [OWN] * 2))
    assert (len(downloads), empty.are_ready()) == (1, True)


def test_killing_the_caller_stops_the_download_and_frees_the_folder(empty, hub):
    hub.may_send.clear()
    script = (
        "import sys, pathlib, placescout_classifier.siglip as s; s.load(pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, empty.folder]) as caller:
        started = hub.downloading.wait(30)
        caller.kill()
    assert started
    with FileLock(empty.lock, timeout=10):
        assert not empty.are_ready()


@pytest.mark.parametrize("name", ["image_tower", "prompt_embeddings"])
def test_a_damaged_file_is_named_rather_than_used(prepared, prompts, name):
    path = getattr(prepared, name)
    with path.open("r+b") as file:
        file.seek(100_000)
        file.write(b"damage")
    with pytest.raises(ModelUnavailable, match=r"is damaged\. Delete it") as raised:
        load(prepared.folder, prompts)
    assert str(path) in str(raised.value)


def test_a_damaged_download_is_not_kept(empty):
    with pytest.raises(ModelUnavailable, match="arrived damaged"):
        load(empty.folder)
    assert set(empty.root.iterdir()) <= {empty.lock}


def test_a_failing_hub_is_asked_only_once(empty, hub):
    hub.status = 503
    with pytest.raises(ModelUnavailable, match=r"Cannot download.*503.*PLACESCOUT_MODEL_DIR"):
        load(empty.folder)
    assert len([path for path in hub.requests if "/resolve/" in path]) == 1


def test_offline_the_error_says_what_to_do(empty, hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailable, match=r"Cannot download.*PLACESCOUT_MODEL_DIR"):
        load(empty.folder)
    assert hub.requests == []


def test_a_folder_that_cannot_be_made_is_reported(empty):
    empty.folder.write_text("a file is in the way")
    with pytest.raises(ModelUnavailable, match=r"Cannot keep.*PLACESCOUT_MODEL_DIR"):
        load(empty.folder)


def test_a_full_disk_is_reported_before_downloading(empty, monkeypatch):
    full = shutil.disk_usage(empty.folder.parent)._replace(free=5_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(ModelUnavailable, match="too full, with 5 MB free"):
        preparation.prepare(empty, OWN)
