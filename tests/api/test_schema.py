import asyncio
import os
import sys

from tests.api.test_operator import photo
from tests.places import make_place, varied_places

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


async def test_no_generated_request_brings_a_500_or_a_reply_against_the_schema(api, tmp_path):
    await api.store(*varied_places(12), make_place("a", photos=[photo("p", 0.5)]))
    await api.open_shop("new")
    await api.catch_up()
    schemathesis = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {api.token}", "--checks", CHECKS, "--seed", "1"),
        *("--phases", "fuzzing", "--mode", "all", "--no-color"),
        *("--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "10")),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    report = (await schemathesis.communicate())[0].decode()
    assert schemathesis.returncode == 0, report
