"""Prompts take the form that SigLIP was trained on, and are versioned by their content."""

from placescout_classifier.siglip.prompts import Prompts


def test_prompts_lose_their_punctuation_as_in_training():
    prompts = Prompts.of({"A close-up of a dish.": "food"})
    assert prompts.sentences == ("this is a photo of a closeup of a dish",)


def test_the_version_changes_with_a_sentence():
    assert Prompts.of({"a pizza": "food"}).version != Prompts.of({"a salad": "food"}).version


def test_a_folder_prepared_by_the_first_release_holds_the_default_prompts(prompts):
    assert prompts.version == "153a550e"
