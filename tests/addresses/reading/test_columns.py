"""Which line is the header and which column is what, in tables as publishers lay them out."""

import pytest

from placescout_addresses.reading import Row, read_list
from placescout_common.errors import BadInput

EFES = ("Efes", "Königstraße 1", "70173", "Stuttgart")
DOME = ("The Dome", "14 George Street", "EH2 2PF", "Edinburgh")


def read(text, *columns):
    return read_list(text.encode(), "list.csv", columns)


def first(text, *columns):
    reading = read(text, *columns)
    assert reading.bad_rows == []
    row = reading.rows[0]
    return row.name, row.street, row.postcode, row.city


@pytest.mark.parametrize(
    "text",
    [
        "Lfd. Nr.;Name;Straße;Nr.;PLZ;Ort\n7;Efes;Königstraße;1;70173;Stuttgart",
        "Nr.;Straße;Name;PLZ;Ort\n7;Königstraße 1;Efes;70173;Stuttgart",
        "BEZEICHNUNG;STRASSE;HAUSNR;POSTLEITZAHL;GEMEINDE\nEfes;Königstraße;1;70173;Stuttgart",
        "Name der Einrichtung;Straße und Hausnummer;PLZ / Ort\nEfes;Königstraße 1;70173 Stuttgart",
        "Schulnummer;Schulname;Str./Haus-Nr.;Ort\n12345;Efes;Königstraße 1;D-70173 Stuttgart",
        "Firma;Anschrift\nEfes;Königstraße 1, 70173 Stuttgart, Deutschland",
        "Firma;Anschrift\nEfes;Königstraße 1 70173 Stuttgart",
        "Name;Adresse;Stand 31.12.2024\nEfes;Königstraße 1, 70173 Stuttgart;",
        "Titel;Nachname;Adresse\nDr. med.;Efes;Königstraße 1, 70173 Stuttgart",
        "Einrichtung;Name der Einrichtung;Adresse\n"
        "Kita;Efes;Königstraße 1, 70173 Stuttgart\nKita;Saray;Weg 2",
        "Efes;Laden;Königstraße 1;70173 Stuttgart;48.775;9.185",
        "Firma;Anschrift\nEfes;70173 Stuttgart, Königstraße 1",
        'Firma;Anschrift\nEfes;"Königstraße 1\n70173 Stuttgart"',
        "Imbiss;Straße;PLZ;Stadt\nEfes;Königstraße 1;70173.0;Stuttgart",
        "Träger;Kita;Straße;PLZ;Ort\nAWO;Efes;Königstraße 1;70173;Stuttgart",
        "Betreiber;Standort;Straße;PLZ;Ort\nAWO;Efes;Königstraße 1;70173;Stuttgart",
        "name,addr:housenumber,addr:street,addr:postcode,addr:city\nEfes,1,Königstraße,70173,Stuttgart",
        "e_name,e_strasse,e_hausnr,e_plz,e_ort,e_email\nEfes,Königstraße,1,70173,Stuttgart,a@b.de",
        "Bezirksname;Ortsname;Standortname;Straßenname;HsNr;PLZ\nSüd;Stuttgart;Efes;Königstraße;1;70173",
        "Gemeinde;Gemeindename;Name;Adresse;PLZ\n08111000;Stuttgart;Efes;Königstraße 1;70173",
        "E-Mail-Adresse;Internetadresse;Name;Besucheranschrift\n"
        "a@b.de;www.b.de;Efes;Königstraße 1, 70173 Stuttgart",
        "Name Betreiber;Straße Betreiber;PLZ Betreiber;Name Anlage;Straße Anlage;PLZ Anlage;Ort\n"
        "AWO;Ring 2;10115;Efes;Königstraße 1;70173;Stuttgart",
        "Name;Postanschrift Straße;Postanschrift PLZ;Besuch Straße;Besuch PLZ;Besuch Ort\n"
        "Efes;Postfach 12;70001;Königstraße 1;70173;Stuttgart",
        "Name;Postanschrift\nEfes;Königstraße 1, 70173 Stuttgart",
        "Betreiber;;Standort;;;\nName;Straße;Name;Straße;PLZ;Ort\n"
        "AWO;Ring 2;Efes;Königstraße 1;70173;Stuttgart",
        "Name;Anschrift;;;\n;Straße;Nr.;PLZ;Ort\nEfes;Königstraße;1;70173;Stuttgart",
        "Name;Straße;Haus-;Postleit-;Ort\n;;nummer;zahl;\nEfes;Königstraße;1;70173;Stuttgart",
        '"Name";"Straße";"Haus-\nnummer";"PLZ";"Ort"\nEfes;Königstraße;1;70173;Stuttgart',
        "Adressen, Stand Mai;;;\nOrt:;Stuttgart;;\n\nName;Straße;PLZ;Ort\n"
        "Efes;Königstraße 1;70173;Stuttgart",
        "Efes;Königstraße 1;70173;Stuttgart\nSaray;Lange Straße 4;70174;Stuttgart",
        "1;Efes;Königstraße;1;70173;Stuttgart\n2;Saray;Lange Straße;4;70174;Stuttgart",
        "Efes,Königstraße 1,70173 Stuttgart\nSaray,Lange Straße 4,70174 Stuttgart",
        "Liste\nEfes|Königstraße 1|70173|Stuttgart\nSaray|Lange Straße 4|70174|Stuttgart",
        "isim;sokak;kod;şehir\nEfes;Königstraße 1;70173;Stuttgart\nSaray;Ring 4;70174;Stuttgart",
    ],
)
def test_german_layouts_give_the_same_place(text):
    assert first(text) == EFES


@pytest.mark.parametrize(
    "text",
    [
        "BusinessName,AddressLine1,AddressLine2,AddressLine3,PostCode,LocalAuthorityName\n"
        "The Dome,,14 George Street,Edinburgh,EH2 2PF,Lothian",
        'Venue,Full address\nThe Dome,"14 George Street, Edinburgh, EH2 2PF, UK"',
        "Legal Name,DBA Name,Building Number,Street Name,Town/City,Post Code\n"
        "Dome Ltd,The Dome,14,George Street,Edinburgh,EH2 2PF",
        "Site Name,Mailing Address,Mailing City,Physical Address,Physical City,Postal Code\n"
        "The Dome,PO Box 1,Leeds,14 George Street,Edinburgh,EH2 2PF",
        "Contact Name,Library name,Address 1,Address 2,Post town,Postal code\n"
        "Ann,The Dome,14 George Street,,Edinburgh,EH2 2PF",
    ],
)
def test_english_layouts_give_the_same_place(text):
    assert first(text) == DOME


@pytest.mark.parametrize(
    ("whole", "parts"),
    [
        ("10250 Elm St, Boston, MA 02108", ("10250 Elm St", "02108", "Boston")),
        ("10250 Santa Monica Blvd, Suite 4", ("10250 Santa Monica Blvd, Suite 4", None, None)),
        ("3 Swan St, Richmond VIC 3121", ("3 Swan St", "3121", "Richmond")),
        ("Shop 2, 1200 High Street", ("Shop 2, 1200 High Street", None, None)),
        ("Aachener Straße 1253", ("Aachener Straße 1253", None, None)),
        ("Graben 5, A-1010 Wien", ("Graben 5", "1010", "Wien")),
        ("Marktplatz 1, Ulm", ("Marktplatz 1", None, "Ulm")),
        ("Marktplatz 1, Hinterhaus", ("Marktplatz 1, Hinterhaus", None, None)),
    ],
)
def test_a_whole_address_is_split_only_where_its_parts_are_clear(whole, parts):
    assert first(f"Name;Adresse\nEfes;{whole}")[1:] == parts


@pytest.mark.parametrize(
    ("cells", "street"),
    [
        ("Ring;12;a", "Ring 12a"),
        ("Ring;12.0;Tiefgarage", "Ring 12"),
        ("Ring;0;", "Ring"),
        ("Ring;k.A.;-", "Ring"),
        ("Ring 12;12;", "Ring 12"),
        ("Straße 42;7;", "Straße 42 7"),
        ("Straße des 17. Juni;135;", "Straße des 17. Juni 135"),
        ("Ring;44848;", "Ring"),
        ("Ring;01. Mrz;", "Ring"),
        ("Ring;Okt 14;", "Ring"),
        ("Elm Street;44848;", "44848 Elm Street"),
    ],
)
def test_street_number_and_suffix_are_joined(cells, street):
    assert first(f"Name;Straße;Hausnummer;Zusatz\nEfes;{cells}\nB;Weg;1;")[1] == street


@pytest.mark.parametrize(
    ("rows", "postcode"),
    [
        ("1067;Dresden;;", "01067"),
        ("1796;Struppen;50.93;14.01", "01796"),
        ("1796;Struppen;;\nB;Weg 1;70173;Stuttgart;;", "01796"),
        ("1010;Wien;;\nB;Weg 1;70173;Stuttgart;;", "1010"),
        ("6850;Dornbirn;47.41;9.74\nB;Weg 1;70173;Stuttgart;48.7;9.1", "6850"),
        ("6850;Dornbirn;;", "6850"),
        ("70.173;Stuttgart;;", "70173"),
    ],
)
def test_a_postcode_gets_its_zero_back_only_where_it_had_one(rows, postcode):
    assert first(f"Name;Straße;PLZ;Ort;lat;lon\nA;Weg 1;{rows}")[2] == postcode


def test_an_address_of_several_lines_may_end_with_its_position():
    reading = read('Name,Location 1\nJoe,"100 Main St\nBoston, MA 02108\n(42.35, -71.06)"')
    assert reading.rows == [Row(2, "Joe", "100 Main St", "02108", "Boston", 42.35, -71.06)]


def test_an_area_code_joins_its_phone_number():
    assert read("Straße;Vorwahl;Telefon\nWeg 1;0711;123456").rows[0].phone == "0711 123456"


def test_an_export_of_placescout_reads_back_without_its_protection():
    reading = read(
        "\ufeffname,street,postcode,city,district,latitude,longitude,phone,website\n"
        '\'=Efes,Weg 1,"=""01067""",Dresden,Altstadt,51.05,13.73,\'+49 351 1234,https://a.example\n'
        "'s Brauhaus,Weg 2,'01067,Dresden,,,,4.9351E+11,n/a\n"
    )
    place = ("=Efes", "Weg 1", "01067", "Dresden", 51.05, 13.73, "Altstadt")
    assert reading.rows == [
        Row(2, *place, "+49 351 1234", "https://a.example"),
        Row(3, "'s Brauhaus", "Weg 2", "01067", "Dresden"),
    ]


def test_two_columns_of_streets_without_a_header_are_left_to_the_user():
    text = "Efes;Königstraße 1;Ringstraße 2\nSaray;Marktplatz 3;Feldweg 4"
    with pytest.raises(BadInput, match=r"column 2 and column 3 hold streets.*--column street=2"):
        read(text)
    assert first(text, "street=2")[1] == "Königstraße 1"
    assert first(text, "street=C", "name=a")[:2] == ("Efes", "Ringstraße 2")


def test_the_users_choice_beats_the_header_and_can_leave_a_field_out():
    text = "Name;Wie es heißt;Straße;PLZ;Code\nAWO;Efes;Königstraße 1;70173;70174"
    assert first(text, "name=wie es heisst", "plz=Code") == ("Efes", "Königstraße 1", "70174", None)
    assert first(text, "name=")[0] is None


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("colour=Name", "is not FIELD=HEADER. The fields: name, street"),
        ("name", "is not FIELD=HEADER"),
        ("name=Titel", 'no column "Titel". Its columns are 1 "Name", 2 "Straße"'),
        ("name=0", 'no column "0"'),
        ("latitude=Name", "both latitude and longitude"),
        ("sheet=Two", 'no sheet "Two"'),
    ],
)
def test_a_wrong_choice_is_explained(option, message):
    with pytest.raises(BadInput, match=message):
        read("Name;Straße\nEfes;Weg 1", option)


def test_a_table_without_places_lists_its_columns():
    with pytest.raises(BadInput, match=r'--column street=HEADER.*1 "Name", 2 "Preis"'):
        read("Name;Preis\nDöner;7,50\nAyran;2,00")


@pytest.mark.parametrize(
    "text",
    [
        "Name,Site Address,SitePostCode,Town\nThe Dome,14 George Street,EH2 2PF,Edinburgh",
        "Name¬Address1¬City¬Postcode\nThe Dome¬14 George Street¬Edinburgh¬EH2 2PF",
        "LA (name),EstablishmentName,Street,Town,Postcode\n"
        "Lothian,The Dome,14 George Street,Edinburgh,EH2 2PF",
        "Holder,Premises,Address\n"
        'A Khan,The Dome,"14 George Street, Edinburgh, Edinburghshire, EH2 2PF"',
    ],
)
def test_british_registers_are_read(text):
    assert first(text) == DOME


def test_a_british_postcode_puts_the_number_first_and_is_no_header():
    assert first("Name,Street,No,Postcode\nEfes,Briggate,12,LS1 6AA")[1] == "12 Briggate"
    text = "THE SURGERY,LAWSON STREET,Y63,A,TS18 1HU\nPARK CENTRE,FARRER STREET,Y63,A,TS18 2AW"
    assert first(text) == ("THE SURGERY", "LAWSON STREET", "TS18 1HU", None)


def test_further_lines_of_the_address_are_not_offered_as_other_streets():
    reading = read("Name,Address 1,Address 2,Postcode\nEfes,Unit 2,5 Mill Lane,LS1 6AA")
    assert not any("could also" in finding for finding in reading.findings)


def test_a_club_is_not_named_after_its_chairman():
    text = "Verein;Vorsitzender;Anschrift;Schulort\nTSV 1846;Max Muster;Weg 1;Ulm"
    assert first(text) == ("TSV 1846", "Weg 1", None, "Ulm")


def test_an_address_that_is_only_a_town_is_no_street():
    assert first("Name;Adresse\nEfes;70173 Stuttgart") == ("Efes", None, "70173", "Stuttgart")


def test_n_and_e_name_the_axes():
    assert read("Name;WGS84_E;WGS84_N\nEfes;12.3811;41.3451").rows[0].latitude == 41.3451


def test_a_status_is_closed_only_if_it_says_so_for_good():
    text = "Name;Adresse;Status\nA;Weg 1;Closed\nB;Weg 2;temporarily_closed\nC;Weg 3;"
    assert [row.is_closed for row in read(text).rows] == [True, False, None]
    assert read(text, "status=").rows[0].is_closed is None
