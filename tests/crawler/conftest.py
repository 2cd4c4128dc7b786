"""Fixtures for the crawler's tests."""

import pytest


@pytest.fixture
def one_request_at_a_time(monkeypatch):
    """The simulator draws its chances in the order of requests, so only then does a seed hold."""
    monkeypatch.setattr("placescout_crawler.google.tick.MAX_CONCURRENCY", 1)
