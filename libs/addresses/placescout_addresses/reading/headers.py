"""What German and English column headers mean."""

import re
from collections.abc import Iterable

from placescout_common.folding import fold, words_of

# Whole headers, without their spaces, the likeliest first. Besides the fields of a row:
# `number` is a house number only beside a street, `site` is a name, an address or a point,
# and `label` and `operator` stand in where nothing is called a name.
_HEADERS = {
    "latitude": """latitude lat breitengrad breite geobreite geolat geographischebreite latitud
        wgs84n""",
    "longitude": """longitude lon lng long längengrad länge geolänge geolon geolng geolong
        geographischelänge laengengr longitud longtitude wgs84e""",
    "x": "x xcoord xkoord xcoordinate xkoordinate xwert rechtswert easting eastings ostwert ost rw",
    "y": """y ycoord ykoord ycoordinate ykoordinate ywert hochwert northing northings nordwert
        nord hw""",
    "point": """geometry geometrie thegeom geom wkt shape geopoint geopoint2d point koordinaten
        koordinate geokoordinaten coordinates coords latlon latlng latlong lonlat lnglat gps
        geolocation position geo""",
    "postcode": """postcode plz postleitzahl postalcode zip zipcode addrpostcode plzort plzstadt
        pcode postleitza postnummer""",
    "housenumber": """housenumber hausnummer hausnr hnr hsnr addrhousenumber streetnumber streetno
        houseno buildingnumber hausnum strnr""",
    "number": "nr nummer number no num building",
    "suffix": """hausnummerzusatz hausnummernzusatz hausnrzusatz hnrzusatz hnrz zusatz suffix
        buchstabe adresszusatz adz""",
    "street": """street straße str straßenname streetname addrstreet streetaddress straßehausnummer
        straßenr straßehausnr straßeundhausnummer strname road thoroughfare""",
    "city": """city ort stadt town addrcity ortsname gemeinde gemeindename locality posttown
        postaltown postalcity towncity municipality kommune ortschaft wohnort suburb village
        schulort dienstort betriebsort praxisort""",
    "district": """district stadtteil ortsteil stadtbezirk bezirk addrsuburb sublocality borough
        neighbourhood neighborhood stadtviertel quartier ward""",
    "phone": "phone telefon telephone tel telefonnummer phonenumber telnr rufnummer fon",
    "website": "website webseite homepage internet web url www internetadresse webadresse link",
    "address": """address adresse anschrift besucheradresse besuchsadresse hausanschrift addr
        fulladdress addressline adress addresse adressen addresses adr""",
    "name": """name bezeichnung tradingname dba dbaname businessname firmenname firma title titel
        einrichtung geschäft laden shop store restaurant betrieb betriebsstätte unternehmen company
        business facility venue institution organisation organization objekt
        verein club premises""",
    "status": "status businessstatus betriebsstatus establishmentstatus companystatus",
    "site": "standort location lage site place standortbeschreibung lagebezeichnung örtlichkeit",
    "label": "description beschreibung label kurzbeschreibung bez nachname",
    "operator": "betreiber operator träger anbieter inhaber owner brand marke provider",
}
# What gives a longer header away: a word of it or, after a hyphen, the end of a compound.
_WORDS = {
    "latitude": "lat -latitude -breitengrad breite",
    "longitude": "lon lng long -longitude -längengrad länge",
    "x": "x -rechtswert -easting ostwert east ost",
    "y": "y -hochwert -northing nordwert north nord",
    "point": "geometry geom wkt -koordinaten coordinates coords point gps geopoint geolocation",
    "postcode": "-plz -postleitzahl -postcode zip -zipcode -postalcode postal",
    "suffix": "-zusatz suffix",
    "housenumber": "-hausnummer -hausnr hnr hsnr -housenumber house",
    "street": "-straße str -street straßenname",
    "district": """-stadtteil -ortsteil gemeindeteil -bezirk district borough bezirksname
        stadtteilname ward sublocality""",
    "city": "ort stadt city town gemeinde locality suburb municipality",
    "areacode": "-vorwahl",
    "phone": "-telefon -phone tel telefonnummer",
    "website": "-website -webseite homepage internet web",
    "address": "-adresse -anschrift -address addr",
    "number": "nr nummer number",
    "name": "-name -bezeichnung title titel einrichtung",
    "site": "-standort location lage",
}
_SOMETHING_ELSE = """-mail -fax ip id -schlüssel -kennziffer -typ type art -datum date -zeiten hours
    -kategorie category -status -anzahl count vorname firstname first last file -datei dateiname
    user foto photo image bild -kreis kreisname county state country land bundesland region
    authority -bemerkung -hinweis comment notes source quelle layer la parent previous"""
_OWNER = """betreiber- -betreiber träger- -träger -trägers inhaber- eigentümer- operator owner
    ansprechpartner- leiter- -leiter -leitung manager head agent applicant licensee zentrale
    hauptsitz firmensitz headquarters hq registered legal holder -vorsitzender vorsitz-
    vorstand ansprechperson kontaktperson secretary chairman"""
_POSTAL = """postanschrift postadresse postfach- post postal mailing billing rechnung-
    correspondence kontakt- contact"""
_WORD_BOUNDARY = re.compile(
    r"(?<=[a-zäöüß])(?=[A-ZÄÖÜ])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)"
)
_MAX_LENGTH = 80
EXACT, PARTLY = 3.0, 2.0


def _pattern(words: str) -> re.Pattern[str]:
    forms = (r"\w*" * w.startswith("-") + fold(w) + r"\w*" * w.endswith("-") for w in words.split())
    return re.compile(rf"\b({'|'.join(forms)})\b")


_EXACT = {
    header: (field, EXACT - rank / 100)
    for field, headers in _HEADERS.items()
    for rank, header in enumerate(words_of(headers))
}
_PARTLY = {field: _pattern(words) for field, words in _WORDS.items()}
_IS_SOMETHING_ELSE, _IS_OWNER, _IS_POSTAL = map(_pattern, (_SOMETHING_ELSE, _OWNER, _POSTAL))


def spaced(header: str) -> str:
    return fold(_WORD_BOUNDARY.sub(" ", header[:_MAX_LENGTH])).replace("post code", "postcode")


def squashed(header: str) -> str:
    return "".join(words_of(header[:_MAX_LENGTH]))


def meanings(header: str) -> dict[str, float]:
    """The fields that a header may stand for. A score above `PARTLY` is a header known whole."""
    if len(header) > _MAX_LENGTH or not any(char.isalpha() for char in header):
        return {}
    # "Name 1", "Breitengrad (WGS84)" and "Straße *" are plain headers with a remark.
    plain = squashed(re.sub(r"[(\[].*", "", header)).rstrip("0123456789")
    found = {}
    if not is_something_else(header):
        words = spaced(header)
        for rank, (field, pattern) in enumerate(_PARTLY.items()):
            if pattern.search(words):
                found[field] = PARTLY - rank / 100
    if "name" in found and found.keys() & {"street", "city", "district"}:
        del found["name"]
    exact = _EXACT.get(squashed(header)) or _EXACT.get(plain)
    return found | dict([exact] if exact else [])


def fields_named(cells: Iterable[str]) -> int:
    """How many different fields a row would name as a header."""
    found = (meanings(cell) for cell in cells if cell)
    return len({max(fields, key=fields.__getitem__) for fields in found if fields})


def is_something_else(header: str) -> bool:
    return bool(_IS_SOMETHING_ELSE.search(spaced(header)))


def is_about_the_owner(header: str) -> bool:
    return bool(_IS_OWNER.search(spaced(header)))


def is_postal(header: str) -> bool:
    """Where letters go, which need not be where the shop is. A "postal code" is no such thing."""
    return bool(_IS_POSTAL.search(re.sub(r"\bpost(al)? (code|town|city)", "", spaced(header))))
