"""How text and facts are written in the read model, for those who fill it and those who ask."""

from collections.abc import Collection, Iterable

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
SHORTEST_HEAD, SHORTEST_TAIL, LONGEST_WORD = 3, 4, 30


def payment_bits(methods: Iterable[PaymentMethod] | None) -> int:
    return sum({PAYMENT_BITS[method] for method in methods or ()})


def indexed_text(name: str, address: str, status: Status) -> str:
    """Every start of a word is a token, as FTS5's own prefix search takes four times as long.

    A name's words also come with their tails, so that "Apotheke" finds the Stadtapotheke.
    """
    named = _words(name)
    starts = (word[:end] for word in named + _words(address) for end in range(1, len(word) + 1))
    tails = (
        word[start:]
        for word in named
        for start in range(SHORTEST_HEAD, len(word) - SHORTEST_TAIL + 1)
    )
    return " ".join({*starts, *tails, f"_{status}"})


def search_expression(text: str, statuses: Collection[Status]) -> str:
    """Folded words hold no quotes, so nothing that a visitor types is FTS5 syntax."""
    wanted = " AND ".join(f'"{word}"' for word in dict.fromkeys(_words(text))) or '"_"'
    return " NOT ".join([f"({wanted})", *(f'"_{s}"' for s in Status if s not in statuses)])


def _words(text: str) -> list[str]:
    return [word[:LONGEST_WORD] for word in words_of(text)]
