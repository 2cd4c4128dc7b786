"""A list as CSV or TSV."""

from fuzz.rows import LIST_WORDS, check_list

SEEDS = [
    """Imbisse 2027\n\nName;Straße;Nr.;PLZ;Ort;lat;lon;Status
"Efes\nDöner";Weg;1;70173;Ulm;48,77;9,18;offen
Saray;Ring;01. Mrz;1067;Jena OT Lobeda;9.2;48.8;closed\nSumme;2\n""",
    'sep=,\nA,"12 High Street, Edinburgh EH1 1TB",55.951,-3.189\nB,"3 Mill Road",55.941,-3.201',
    """\tBetreiber\t\tStandort\nName\tStraße\tOrt\tAdresse\tWKT
A\tWeg 1\tUlm\tRing 2\tPOINT (9.1 48.7)\n""",
    "Nr|Bezeichnung|Address 1|Address 2|Y|X\n1|Efes|Weg 1|70173 Ulm|5402000|513000\n",
]
WORDS = f"{LIST_WORDS}|sep=|\r|Shop @;Weg @;70173;Ulm"


def check(data: bytes) -> None:
    check_list(data, "list.csv")
