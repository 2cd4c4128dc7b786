"""Opt-in: PLACESCOUT_TEST_LLAMA_SERVER names llama.cpp's program, and …_LLAMA_MODEL a GGUF file."""

import asyncio
import os
import socket

import pytest

from tests.analyzer.office import KEY, shop

SERVER, MODEL = (os.environ.get(f"PLACESCOUT_TEST_LLAMA_{name}") for name in ("SERVER", "MODEL"))


@pytest.mark.skipif(not (SERVER and MODEL), reason="set PLACESCOUT_TEST_LLAMA_SERVER and …_MODEL")
async def test_llama_cpp_takes_the_request_and_its_reply_is_judged(make_office):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "-m", MODEL, "--port", str(port), "--api-key", KEY, "--seed", "1", "-c", "4096"
    server = await asyncio.create_subprocess_exec(SERVER, *options, stderr=asyncio.subprocess.PIPE)
    try:
        async for line in server.stderr:
            if b"listening on" in line:
                break
        logging = asyncio.create_task(server.stderr.read())
        office = await make_office(
            PLACESCOUT_LLM_BASE_URL=f"http://127.0.0.1:{port}/v1",
            PLACESCOUT_LLM_MAX_TOKENS=300,
            PLACESCOUT_LANGUAGE="en",
        )
        await office.add(shop())
        await office.drain()
    finally:
        server.kill()
        await server.wait()
    assert office.trouble is None, await logging
    assert office.service.analyzer.chat.used["completion_tokens"] > 0
    # A small model may well fail the checks, but it must have kept to the schema.
    reasons = [letter.reason for letter in await office.queue.dead_letters()]
    assert await office.analysis() or (reasons and "Invalid JSON" not in reasons[0])
