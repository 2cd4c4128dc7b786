"""Cuts a passage down to what a query is about."""

from collections.abc import Sequence

from placescout_catalog.passages.terms import Term, tokens_of
from placescout_common.embedding.vectors import Vectors, pieces_of, similarities

MOST_LINES = 3
HEADING_CHARACTERS = 40


def lines_with(terms: Sequence[Term], text: str) -> str:
    """A few lines in their order, which show as many different terms as they can."""
    lines = [piece for line in text.splitlines() for piece in pieces_of(line)]
    held = [{term for term in terms if term.is_among(tokens)} for tokens in map(tokens_of, lines)]
    chosen: list[int] = []
    missing = set(terms)
    while len(chosen) < MOST_LINES:
        shown = {lines[n] for n in chosen}
        others = [n for n, line in enumerate(lines) if held[n] and line not in shown]
        if not others:
            break
        chosen.append(max(others, key=lambda n: (len(held[n] & missing), len(held[n]))))
        missing -= held[chosen[-1]]
    # A heading alone, such as "Öffnungszeiten", says less than what stands below it.
    if len(chosen) == 1 and _is_heading(lines[chosen[0]]):
        chosen = list(range(len(lines))[chosen[0] :][:MOST_LINES])
    return "\n".join(lines[n] for n in sorted(chosen))


def piece_like(vector: Vectors, text: str, vectors: Vectors) -> str:
    pieces = zip(similarities(vectors, vector), pieces_of(text), strict=False)
    return max(pieces, default=(0, text))[1].strip()


def _is_heading(line: str) -> bool:
    return len(line) <= HEADING_CHARACTERS and not any(map(str.isdigit, line))
