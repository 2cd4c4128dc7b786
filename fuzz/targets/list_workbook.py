"""The cells of a workbook: the input is the XML of its one sheet."""

import io
import zipfile

from fuzz.rows import LIST_WORDS, check_list

SEEDS = [
    """<sheetData><row r="1"><c r="A1" t="str"><v>Name</v></c><c r="B1" t="str"><v>Adresse</v></c>
<c r="C1" t="str"><v>PLZ</v></c></row><row r="2"><c r="A2" t="inlineStr"><is><t>Efes</t></is></c>
<c r="B2" t="str"><v>Weg 1</v></c><c r="C2"><v>1067</v></c></row><row r="3"><c t="b"><v>1</v></c>
<c t="str"><v>Ring 2</v></c><c t="e"><v>#N/A</v></c><c s="1"><v>44848</v></c></row></sheetData>
<mergeCells><mergeCell ref="C2:C3"/></mergeCells>"""
]
WORDS = f"""{LIST_WORDS}|<row>|</row>|<c/>|<c><v>@</v></c>|<row><c><v>@</v></c></row>|<row/>|XFD
|999999| s="1"| t="d"| t="s"|<mergeCell ref="A1:A@"/>|_x001B_"""
RELATIONSHIP = """<Relationships><Relationship Id="r1" Target="{}"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}"/></Relationships>"""
PARTS = {
    "_rels/.rels": RELATIONSHIP.format("xl/workbook.xml", "officeDocument"),
    "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="r1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": RELATIONSHIP.format("worksheets/a.xml", "worksheet"),
    "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>',
}


def workbook(sheet: bytes) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in PARTS.items():
            archive.writestr(name, content)
        archive.writestr("xl/worksheets/a.xml", b"<worksheet>%b</worksheet>" % sheet)
    return file.getvalue()


def check(data: bytes) -> None:
    check_list(workbook(data), "list.xlsx")
