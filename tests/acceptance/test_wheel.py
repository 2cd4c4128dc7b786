"""The wheel with only its base dependencies, outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def required_by(name, extras=("",)):
    for requirement in map(Requirement, distribution(name).requires or []):
        marker = requirement.marker
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in extras):
            yield requirement.name
            yield from required_by(requirement.name, ("", *requirement.extras))


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """Dependencies are linked from this environment, so that no package index is needed."""
    folder = tmp_path_factory.mktemp("base")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(paths["purelib"])
    for needed in map(distribution, set(required_by("placescout"))):
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (link := Path(paths["purelib"], top)).exists():
                link.symlink_to(needed.locate_file(top))

    def run(*arguments, **env):
        return subprocess.run(
            [Path(paths["scripts"], "python"), "-m", "placescout", *arguments],
            cwd=folder,
            env={
                "PLACE_SEARCH_DRY_RUN": "1",
                "PLACESCOUT_OVERPASS_URL": "http://127.0.0.1:9",
                "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
                **env,
            },
            capture_output=True,
            encoding="utf-8",
        )

    return run


def test_crawl_status_and_export_need_no_extra(base_install):
    for command in ("crawl", "status", "dead-letters", "export"):
        result = base_install(command)
        assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == 120


@pytest.mark.parametrize("command", [["classify"], ["run", "classifier"], ["model", "prepare"]])
def test_a_command_that_lacks_its_extra_says_which_to_install(base_install, command):
    result = base_install(*command)
    assert (result.returncode, "placescout[classifier]" in result.stderr) == (2, True)
