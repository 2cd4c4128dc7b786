"""The grid of text that every file format is turned into."""

from dataclasses import dataclass, field
from typing import NamedTuple

from placescout_addresses.reading.rows import BadRow


class Record(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


@dataclass
class Sheet:
    records: list[Record]
    """Without the blank ones."""
    findings: list[str]
    name: str = ""
    header: list[str] | None = None
    """Where the format itself says what the columns are called."""
    bad_rows: list[BadRow] = field(default_factory=list)
