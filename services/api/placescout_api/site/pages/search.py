"""Who sells what: the passages of shops' sites that match a few words."""

import re
from collections.abc import Sequence

from fastapi import APIRouter, Response

from placescout_api.routes.search import SearchQuery, find
from placescout_api.site.filters import Filters
from placescout_api.site.queries import page_or_first, read_query, status_of
from placescout_api.site.shops import Shop
from placescout_api.site.visit import Visiting
from placescout_catalog.passages.search import Match
from placescout_catalog.passages.terms import Term, terms_of, tokens_of
from placescout_catalog.selection import Selection
from placescout_common.errors import BadParameter

WORD = re.compile("([\\w\N{SOFT HYPHEN}\u0300-\u036f]+(?:['’]\\w+)*)")

router = APIRouter()


@router.get("/search")
async def show_search(visit: Visiting) -> Response:
    selection, refused = read_query(Selection, visit.params, ["q", "district"])
    found, terms = None, []
    try:
        terms = terms_of(selection.q or "")
    except BadParameter as error:
        refused.append(error.parameter)
    if selection.q and "q" not in refused:
        query = SearchQuery(q=selection.q, district=selection.district)
        found = await page_or_first(
            lambda after: find(visit.context, query.model_copy(update={"after": after}), visit.now),
            visit.params,
            refused,
        )
    certain: list[object] = []
    guessed: list[object] = []
    for finding in found.items if found else []:
        shop = finding.shop and Shop(finding.shop, visit.now, visit.say)
        entry = finding, shop, marked(finding.passage, terms)
        (certain if finding.match == Match.WORDS else guessed).append(entry)
    return visit.page(
        "search.html",
        status_of(refused),
        refused=refused,
        filters=Filters(selection, visit.say),
        choices=await visit.context.choices(),
        found=found,
        certain=certain,
        guessed=guessed,
    )


def marked(passage: str, terms: Sequence[Term]) -> list[tuple[str, bool]]:
    """Its pieces as plain text, each with whether the index finds it by one of the terms."""
    return [
        (piece, any(term.is_among(tokens) for term in terms))
        for piece in WORD.split(passage)
        for tokens in [tokens_of(piece)]
    ]
