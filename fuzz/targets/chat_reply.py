"""What a chat endpoint answers: as a whole body, as the model's words, and as a summary."""

import json

from fuzz.promises import assert_plain, may_refuse, text_of
from placescout_analyzer import grounding
from placescout_analyzer.replies import Lost, Rejected, read_completion, read_refusal, read_write_up
from placescout_catalog.placeholders import Value
from placescout_common.analysis import WriteUp

KEY = "sk-a-key-for-fuzzing"
SEEDS = [
    '{"choices": [{"message": {"content": "{}", "refusal": null}, "finish_reason": "stop"}]}',
    '{"summary": "Ein Döner kostet 7,50 €.", "highlights": ["4,5 von 5"], "photos": null}',
    f'{{"error": {{"message": "The context length is over, {KEY}"}}}}',
    "Efes hat Döner für 7 bis 9 Euro, sieht gut aus, Weg 12 und 50 Cent, 10.30 Uhr, zwei Euro.",
]
WORDS = (
    f'{KEY}|</think>|```|{{|}}|[|"|€|Euro|7,50|1.|9|-| |bis |Sterne|vegan|sieht |www.|\\u0073|ſ|٣'
)
VALUES = {
    "shop_name": Value("Efes", "Efes"),
    "price": Value(["Döner", [7.5, "EUR"]], "Döner: 7,50 €"),
    "rating_count": Value(200, "mindestens 200"),
}


def check(data: bytes) -> None:
    for status in (400, 429, 500):
        said = str(read_refusal(status, data, KEY))
        assert KEY not in said
        assert_plain(said)
    text = text_of(data)
    contents = text, json.dumps({"summary": text, "highlights": [text[:50]]})
    bodies = (json.dumps({"choices": [{"message": {"content": each}}]}) for each in contents)
    for body in (data, *map(str.encode, bodies)):
        with may_refuse(Lost, Rejected):
            write_up = read_write_up(read_completion(body), KEY)
            stored = write_up.model_dump_json()
            assert KEY not in stored
            assert WriteUp.model_validate_json(stored) == write_up
            assert_plain(write_up.summary, write_up.photo_description, *write_up.highlights)
            grounding.check(write_up, VALUES, has_photos=False)
            grounding.relied_on(write_up, VALUES)
