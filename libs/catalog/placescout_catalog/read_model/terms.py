"""How text and facts are written in the read model, for those who fill it and those who ask."""

from collections.abc import Iterable

from placescout_catalog.selection import Payment
from placescout_common.folding import words_of
from placescout_common.place import PaymentMethod, Status

STATUS_CODES = {status: code for code, status in enumerate(Status)}
PAYMENT_BITS: dict[PaymentMethod, int] = {"CASH": 1, "CREDIT_CARD": 2, "DEBIT_CARD": 4, "NFC": 8}
ANY_OF_BITS = {
    Payment.CASH_ONLY: PAYMENT_BITS["CASH"],
    Payment.CREDIT_CARD: PAYMENT_BITS["CREDIT_CARD"],
    Payment.DEBIT_CARD: PAYMENT_BITS["DEBIT_CARD"],
    Payment.NFC: PAYMENT_BITS["NFC"],
    Payment.CARD: PAYMENT_BITS["CREDIT_CARD"] | PAYMENT_BITS["DEBIT_CARD"] | PAYMENT_BITS["NFC"],
}
SHORTEST_HEAD, SHORTEST_TAIL, LONGEST_COMPOUND = 3, 4, 40


def payment_bits(methods: Iterable[PaymentMethod] | None) -> int:
    return sum({PAYMENT_BITS[method] for method in methods or ()})


def indexed_text(name: str, address: str) -> str:
    """A name's words come with their tails, so that "Apotheke" finds the Stadtapotheke."""
    words = words_of(name)
    tails = [
        f"_{word[start:]}"
        for word in words
        if len(word) <= LONGEST_COMPOUND
        for start in range(SHORTEST_HEAD, len(word) - SHORTEST_TAIL + 1)
    ]
    return " ".join([*words, *tails, *words_of(address)])


def search_expression(text: str) -> str:
    """Folded words hold no quotes, so nothing that a visitor types is FTS5 syntax."""
    return " AND ".join(f'("{w}"* OR "_{w}")' for w in dict.fromkeys(words_of(text))) or '""'
