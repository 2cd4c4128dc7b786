"""The prompt editor. Its script asks for the same pages, and swaps parts of them in."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Query, Response
from pydantic import BaseModel

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Here
from placescout_api.routes import prompts
from placescout_api.site.visit import Visit, Visiting, see
from placescout_catalog.placeholders.templates import checked
from placescout_catalog.read_model.places import find_places
from placescout_catalog.selection import Selection, Text
from placescout_common.errors import BadInput
from placescout_common.place import Status
from placescout_common.trials import Trial

PATH = "/admin/prompt"
SHOPS = 20

router = APIRouter(prefix=PATH, **OPERATOR_ONLY)


class Editing(BaseModel):
    template: str = ""
    q: Text = ""
    shop: str = ""
    action: Literal["save", "preview", "trial"] = "save"


@router.get("")
async def show_editor(
    visit: Visiting,
    q: Text = "",
    shop: str = "",
    trial: Annotated[str, Query(max_length=100)] = "",
    before: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    found = await visit.context.analyses.trials.get(trial, visit.now)
    draft = found or (await prompts.list_prompts(visit.context)).items[0]
    return await _editor(visit, Editing(template=draft.template, q=q, shop=shop), found, before)


@router.post("")
async def edit(visit: Visiting, form: Annotated[Editing, Form()]) -> Response:
    """A draft that is refused comes back with the cause."""
    chosen = {"q": form.q or None, "shop": form.shop or None}
    try:
        if form.action == "save":
            saved = await prompts.save_prompt(visit.context, prompts.Draft(template=form.template))
            return see(PATH, **chosen, done="prompt_saved", n=saved.version)
        if form.action == "trial" and form.shop:
            trial = await prompts.start_trial(visit.context, _sample(form.template, form.shop))
            return see(PATH, **chosen, trial=trial.id)
    except BadInput as refusal:
        return await _editor(visit, form, cause=str(refusal))
    return await _editor(visit, form)


@router.post("/restore")
async def restore(context: Here, version: Annotated[int, Form(ge=0, le=10**9)]) -> Response:
    saved = await prompts.restore_prompt(context, version)
    return see(PATH, done="prompt_saved", n=saved.version)


@router.get("/again")
async def show_count(visit: Visiting, risen: bool = False) -> Response:
    analyzer = await prompts.get_analyzer(visit.context)
    estimate = await prompts.count_calls(visit.context) if analyzer.author else None
    return visit.page("admin/again.html", analyzer=analyzer, estimate=estimate, risen=risen)


@router.post("/again")
async def analyze_again(context: Here, calls: Annotated[int, Form(ge=0)]) -> Response:
    try:
        estimate = await prompts.analyze_again(context, prompts.Consent(calls=calls))
    except HTTPException:
        return see(f"{PATH}/again", risen="true")
    return see(PATH, done="again", n=estimate.calls)


def _sample(template: str, shop: str) -> prompts.Sample:
    return prompts.Sample(template=template, place_id=shop[:500])


async def _editor(
    visit: Visit,
    form: Editing,
    trial: Trial | None = None,
    before: int | None = None,
    cause: str | None = None,
) -> Response:
    context, preview = visit.context, None
    selection = Selection(q=form.q, status=[Status.OPEN])
    page = await context.readers.ask(find_places, selection, visit.now, SHOPS, with_total=False)
    shops = {hit.place.id: hit.place for hit in page.hits}
    shop = form.shop if form.shop in shops else next(iter(shops), None)
    try:
        checked(form.template)
        if shop:
            preview = await prompts.preview_prompt(context, _sample(form.template, shop))
    except BadInput as refusal:
        cause = cause or str(refusal)
    return visit.page(
        "admin/prompt.html",
        422 if cause and form.action != "preview" else 200,
        form=form,
        shops=shops,
        shop=shop,
        cause=cause,
        preview=preview,
        trial=trial,
        analyzer=await prompts.get_analyzer(context),
        history=await prompts.list_prompts(context, before),
        is_newest=before is None,
        catalog=await prompts.get_placeholders(visit.say.language),
    )
