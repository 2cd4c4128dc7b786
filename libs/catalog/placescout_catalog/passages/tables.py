"""The tables of the index. They are part of the read model, whose `VERSION` covers them."""

STATEMENTS = (
    # What a search lists once: a shop, or a document that belongs to none.
    "CREATE TABLE owners (n INTEGER PRIMARY KEY, place_id TEXT UNIQUE)",
    """CREATE TABLE pages (
        n INTEGER PRIMARY KEY, id TEXT UNIQUE, owner INTEGER, url TEXT, title TEXT, at TEXT
    )""",
    "CREATE INDEX pages_owner ON pages (owner)",
    """CREATE TABLE passages (
        slot INTEGER PRIMARY KEY, page INTEGER, profile TEXT, vectors BLOB, text TEXT
    )""",
    "CREATE INDEX passages_page ON passages (page)",
    """CREATE VIRTUAL TABLE passage_words USING fts5 (
        text, content = '', tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0
    )""",
    "CREATE TABLE free_slots (slot INTEGER PRIMARY KEY)",
    "CREATE TABLE slot_heads (block INTEGER PRIMARY KEY, bytes BLOB)",
    "CREATE TABLE slot_signs (block INTEGER PRIMARY KEY, bytes BLOB)",
)
