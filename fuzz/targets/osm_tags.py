"""An object's tags, one `key=value` a line; each line is also tried as the option `--tag`."""

from fuzz.promises import NOW, assert_storable, may_refuse, text_of
from placescout_common.errors import BadInput
from placescout_crawler.osm.elements import Element
from placescout_crawler.osm.facts import facts_of, is_shop
from placescout_crawler.osm.selection import Selection, checked_tags
from placescout_crawler.osm.twins import Shop

SEEDS = [
    """amenity=fast_food\ncuisine=kebab;pizza\nname=Efes\nphone=0049 711 12345\nwebsite=efes.test/a
contact:email=mailto:a@efes.test\naddr:street=Weg\naddr:housenumber=1\naddr:country=gb
payment:cash=only\npayment:visa=no\ndiet:vegan=yes\ntakeaway=only\nopening_hours=Mo 10:00-22:00""",
    "disused:shop=bakery\nshop=*\namenity=cafe and name=A (b)\nurl=http://[::1]:80\nopening_hours=off",
]
WORDS = "=| and |;|:|@|//|.|[|]|\\|*| |a.|xn--|https://|website=|email=|payment:|yes|no|only|ß|℀"


def check(data: bytes) -> None:
    lines = text_of(data).split("\n")
    tags = {key: value for key, _, value in (line.partition("=") for line in lines)}
    is_shop(tags)
    facts = facts_of(Shop([Element("node", 1, tags, (48.7, 9.1))], (48.7, 9.1)), NOW.year)
    assert_storable(facts)
    assert (facts.fields["website"] or "http").lower().startswith("http")
    for line in lines[:3]:
        with may_refuse(BadInput):
            [tag] = checked_tags([line])
            assert checked_tags([tag]) == [tag]
            if " and " not in tag and "=" in tag:
                key, _, value = tag.partition("=")
                assert Selection.of([tag]).accepts({key: value})
