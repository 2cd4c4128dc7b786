"""The weights of a class's cues add up."""

from placescout_classifier.cues import Cues, Verdict

CUES = Cues(
    {"dish": "food", "drink": "food", "front": "place", "room": "place"},
    frozenset({"dish"}),
    frozenset({"front"}),
)


def test_two_likely_cues_outweigh_one_likelier():
    verdict = CUES.verdict([0.6, 0.6, 0.8, 0])
    assert verdict == Verdict("food", 0.6, {"food": 0.5}, {"place": 1})


def test_a_picture_that_matches_nothing_is_discarded_with_no_confidence():
    assert CUES.verdict([0, 0, 0, 0])[:2] == ("discard", 0)
