"""robots.txt at the limit of its size."""

from placescout_websites.robots import MOST_BYTES, Robots


def test_a_rule_that_the_limit_cuts_in_half_does_not_count():
    start, end = b"User-agent: *\nDisallow: /\nAllow: /menu\n#", b"\nAllow: /"
    robots = Robots.parse(start.ljust(MOST_BYTES - len(end)) + end, "placescout")
    assert [robots.allows(f"https://ali.de/{path}") for path in ("menu", "staff")] == [True, False]
