"""Threads follow the cores that the process may use, and work ahead only so far."""

import asyncio
import os

import pytest

from placescout_classifier.cores import in_order, usable_cores


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "25000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
    ],
)
def test_the_lesser_of_affinity_and_quota_counts(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores


async def test_a_failure_lets_started_work_finish_and_starts_no_more():
    started, finished = [], []

    async def numbers():
        for number in range(10_000):
            started.append(number)
            yield number

    async def work(number):
        for _ in range(3 * number):
            await asyncio.sleep(0)
        finished.append(number)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        await anext(in_order(work, numbers()))
    assert finished == started
    assert 1 < len(started) < 1000
