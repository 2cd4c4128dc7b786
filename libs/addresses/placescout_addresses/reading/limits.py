"""The sizes past which a list is refused."""

from placescout_common.errors import BadInput

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 400_000_000
MAX_ROWS = 500_000
HEADER_WITHIN = 100
"""Lines at the top of a sheet. Until the header is found, these do not count as rows."""
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000
MAX_TEXT_LENGTH = 1_000
"""Of a cell that holds a name or a part of an address. A longer one costs only its row."""


def check_size(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise BadInput(
            f"it has more than {limit:,} {unit}. Split it, or delete what is not part of the list."
        )
