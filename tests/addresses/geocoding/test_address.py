import pytest
from hypothesis import given
from hypothesis import strategies as st

from placescout_addresses.geocoding.address import Postal, spellings, split_street


@pytest.mark.parametrize(
    ("text", "name", "number"),
    [
        ("Turmstr. 75", "Turmstr.", "75"),
        ("Hauptstr.5", "Hauptstr.", "5"),
        ("Weg 12 a-c", "Weg", "12 a-c"),
        ("Weg 5 am Park", "Weg", "5"),
        ("Straße des 17. Juni 135", "Straße des 17. Juni", "135"),
        ("Straße des 17. Juni", "Straße des 17. Juni", None),
        ("Straße 70 Nr. 5", "Straße 70", "5"),
        ("Q7 24", "Q7", "24"),
        ("Am Markt 3 (Hinterhaus 2)", "Am Markt", "3"),
        ("Königstr. 12a, 2. OG", "Königstr.", "12a"),
        ("Milaneo, Mailänder Platz 7", "Mailänder Platz", "7"),
        ("Marktplatz, 70173 Stuttgart", "Marktplatz", None),
        ("221B Baker Street", "Baker Street", "221B"),
        ("Unit 4, Ocean Terminal, 98 Ocean Drive", "Ocean Drive", "98"),
        ("Flat 2 14 Mill Lane", "Mill Lane", "14"),
        ("The Crown, 7 Market Hill, Sudbury", "Market Hill", "7"),
        ("2, Market Street", "Market Street", "2"),
        ("Haus 3, Turmstr. 21", "Turmstr.", "21"),
        ("Albrechtstr. 020", "Albrechtstr.", "20"),
        ("Via Roma, 5", "Via Roma", "5"),
    ],
)
def test_the_house_number_is_told_from_other_numbers(text, name, number):
    assert split_street(text)[:2] == (name, number)


def test_spellings_of_one_address_share_a_key_and_other_addresses_do_not():
    def keys(*streets):
        return {Postal(street=street, city="Köln").key for street in streets}

    assert len(keys("Karl-Marx-Str. 12 a", "Karl Marx Straße 12A", "KARL-MARX-STRASSE 12a")) == 1
    assert len(keys("Weg 12", "Weg 1/2", "Weg 12a", "Weg 1")) == 4


def test_other_spellings_write_the_street_out_and_drop_suffix_and_district():
    texts = spellings(Postal(street="Königstr. 12a", postcode="70173", city="Stuttgart-Mitte"))
    assert texts[0] == "Königstr. 12a, 70173 Stuttgart-Mitte"
    assert {"Königstraße 12a, 70173 Stuttgart", "Königstraße 12, 70173 Stuttgart"} < set(texts)
    assert spellings(Postal(street="Weg 1", city="Jena")) == ["Weg 1, Jena"]


@given(st.text("aßStr.,()-/ 12N", max_size=30), st.none() | st.text(max_size=10))
def test_any_text_has_a_few_distinct_spellings_and_is_meant_by_itself(street, city):
    address = Postal(street=street, city=city)
    assert 1 <= len(set(spellings(address))) == len(spellings(address)) <= 6
    assert address.is_meant_by(str(address))
