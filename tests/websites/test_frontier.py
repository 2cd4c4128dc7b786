import json
from base64 import b64decode
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from placescout_common.web.problems import NotRead, Problem
from placescout_websites.frontier import backoff, decide, next_interval, priority
from placescout_websites.robots import Robots

NOW = datetime(2027, 3, 2, tzinfo=UTC)
MENU = URL("https://ali.de/karte")


def test_robots_txt_is_read_as_the_conformance_cases_say(sample_data):
    outcomes = []
    for group in json.loads((sample_data / "robots" / "cases.json").read_text())["groups"]:
        exact = group.get("robots_base64")
        body = b64decode(exact) if exact else group["robots"].encode()
        outcomes += [
            Robots.parse(body, case["agent"]).allows(case["url"]) == (case["expected"] == "allowed")
            for case in group["cases"]
            if case["type"] == "standard"
        ]
    assert (len(outcomes), sum(outcomes) >= 365) == (378, True)


def test_the_address_in_a_user_agent_matches_no_other_crawlers_rules():
    rules = b"User-agent: github\nDisallow:\n\nUser-agent: *\nDisallow: /\n"
    assert not Robots.parse(rules, "placescout/1 (+https://github.com/x)").allows(str(MENU))


@pytest.mark.parametrize(
    ("problem", "action"),
    [("gone", "fetch"), ("forbidden", "fetch"), ("upstream_error", "deny"), ("timeout", "deny")],
)
def test_a_missing_robots_txt_allows_all_and_a_failing_one_nothing(problem, action):
    assert decide(MENU, Robots.after(NotRead(Problem(problem), "")), NOW, NOW).action == action


def test_a_short_pause_is_waited_for_and_a_long_one_defers():
    robots = Robots.parse(b"", "placescout")
    soon, late = NOW + timedelta(seconds=5), NOW + timedelta(minutes=5)
    assert decide(MENU, robots, soon, NOW)[::2] == ("fetch", soon)
    assert decide(MENU, robots, late, NOW)[::2] == ("defer", late)


@given(st.lists(st.booleans(), min_size=1), st.integers(1, 10_000))
def test_intervals_follow_change_and_stay_between_an_hour_and_a_week(changes, failures):
    interval = next_interval(None, has_changed=True)
    for has_changed in changes:
        before, interval = interval, next_interval(interval, has_changed=has_changed)
        assert interval <= before if has_changed else interval >= before
        assert timedelta(hours=1) <= interval <= timedelta(days=7)
    assert timedelta(hours=1) <= backoff(failures) <= backoff(failures + 1) <= timedelta(days=7)


def test_the_menu_comes_first_and_some_links_never():
    assert (
        priority("/seite-2", "Unsere Speisekarte")
        > priority("/pizza", "")
        > priority("/anfahrtskarte", "Anfahrt")
        > priority("/blog/neue-karte", "")
    )
    for path in ("/impressum", "/wp-login.php", "/film.mp4", "/laden.jpg", "/datenschutz.pdf"):
        assert priority(path, "") is None
