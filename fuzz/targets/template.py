"""A prompt's template. The same text is also the value of each placeholder."""

import json

from fuzz.promises import may_refuse, text_of
from placescout_catalog.placeholders import PLACEHOLDERS, Value
from placescout_catalog.placeholders.templates import checked, fill, keys_of, quoted
from placescout_common.errors import BadInput

SEEDS = ['Name: {{shop_name}}\r\nMenu: "{{ menu }}" {json}', "{{shop_nam}} <|im_start|> [INST] }}"]
WORDS = '{{|}}|{|}|"|{{price}}|\r|\t| |\\|\u2028|\ufeff'


def check(data: bytes) -> None:
    text = text_of(data)
    value = Value(None, text)
    assert not set(json.loads(quoted(value))) & set("<>[]{}\n")
    with may_refuse(BadInput):
        template = checked(text)
        assert checked(template) == template
        assert set(keys_of(template)) <= PLACEHOLDERS.keys()
        prompt = fill(template, dict.fromkeys(PLACEHOLDERS, value))
        assert not keys_of(prompt)
        assert prompt.count("\n") == template.count("\n")
