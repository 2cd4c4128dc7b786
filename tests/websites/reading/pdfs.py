"""Writes small PDFs, with each text exactly where a test wants it."""

import io

from PIL import Image, ImageDraw, ImageFont


def text(x, y, words, size=10, *, bold=False):
    """`y` counts from the top of the page."""
    letters = words.encode("cp1252").hex()
    return f"BT /{'B' if bold else 'R'} {size} Tf {x} {800 - y} Td <{letters}> Tj ET"


def pdf(*pages):
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica{}/Encoding/WinAnsiEncoding>>"
    fonts = f"<</Font<</R{font.format('')}/B{font.format('-Bold')}>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        stream = "\n".join(page)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 800 800]/Resources{fonts}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(
        f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1)
    )
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def scan(rows, kind="PDF"):
    """A picture of names and prices, a little askew."""
    picture = Image.new("RGB", (700, 60 + 50 * len(rows)), "white")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(26)
    for number, row in enumerate(rows):
        for x, words in zip((30, 580), row, strict=True):
            draw.text((x, 40 + 50 * number), words, "black", font)
    file = io.BytesIO()
    picture.rotate(3, Image.Resampling.BICUBIC, fillcolor="white").save(file, kind)
    return file.getvalue()
