"""How hours, payments and streets are written in a `Place`, whichever source gave them."""

from functools import lru_cache
from typing import Any

from placescout_common.place import DAY_MINUTES, WEEKDAYS, Opening, PaymentMethod, PaymentOptions

PAYMENT_METHODS: dict[str, PaymentMethod] = {
    "accepts_cash_only": "CASH",
    "accepts_credit_cards": "CREDIT_CARD",
    "accepts_debit_cards": "DEBIT_CARD",
    "accepts_nfc": "NFC",
}
NUMBER_BEFORE_STREET = frozenset(
    {"AU", "CA", "FR", "GB", "HK", "IE", "IN", "LU", "MY", "NZ", "PH", "SG", "TH", "US", "VN", "ZA"}
)


@lru_cache(maxsize=4096)
def opening(opens: int, closes: int | None) -> Opening:
    """From minutes of the week, counted from Monday."""

    def time(minute: int) -> str:
        return f"{minute % DAY_MINUTES // 60:02}:{minute % 60:02}"

    return Opening(
        open_day=WEEKDAYS[opens // DAY_MINUTES],
        open_time=time(opens),
        close_day=None if closes is None else WEEKDAYS[closes // DAY_MINUTES],
        close_time=None if closes is None else time(closes),
    )


ALWAYS = opening(WEEKDAYS.index("sunday") * DAY_MINUTES, None)


def payment_fields(options: PaymentOptions) -> dict[str, Any]:
    flags = {method: getattr(options, flag) for flag, method in PAYMENT_METHODS.items()}
    if all(flag is None for flag in flags.values()):
        return {"payment_options": None, "payment_methods": None}
    methods = [method for method, flag in flags.items() if flag]
    return {"payment_options": options, "payment_methods": methods}
