"""The analyzer's prompt: its placeholders and versions, previews, trial runs, "analyse again"."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query
from pydantic import BaseModel, Field

from placescout_api.access import OPERATOR_ONLY
from placescout_api.context import Context, Here
from placescout_api.problems import Problem
from placescout_catalog.placeholders import PLACEHOLDERS
from placescout_catalog.placeholders.examples import examples
from placescout_catalog.placeholders.registry import Category, DataType
from placescout_catalog.placeholders.templates import built_in, checked
from placescout_catalog.read_model.places import find_place
from placescout_catalog.statistics.wording import Language
from placescout_common.analysis import Author, Estimate, Preview, wants_analysis
from placescout_common.errors import BadInput
from placescout_common.place import Place
from placescout_common.prompts import Prompt
from placescout_common.storage.table import Model
from placescout_common.trials import Trial

VERSIONS = 20
NOT_FOUND: dict[int | str, dict[str, Any]] = {404: {"model": Problem}}
CONFLICT: dict[int | str, dict[str, Any]] = {409: {"model": Problem}}

public = APIRouter(prefix="/api/placeholders", tags=["prompts"])
router = APIRouter(prefix="/api/admin", tags=["prompts"], **OPERATOR_ONLY)


class Entry(BaseModel):
    key: str
    placeholder: str
    description: str
    example: str
    data_type: DataType


class Section(BaseModel):
    name: Category
    placeholders: list[Entry]


class PlaceholderCatalog(BaseModel):
    categories: list[Section]
    total_count: int


class History(Model):
    items: list[Prompt]
    next: str | None


class Draft(Model, extra="forbid"):
    template: str


class Sample(Draft):
    place_id: str = Field(min_length=1, max_length=500)


class AnalyzerState(Model):
    running: bool
    author: Author | None
    """Null if no endpoint is known."""
    problem: str | None


class Consent(Model, extra="forbid"):
    calls: int = Field(ge=0, description="The count that you agree to. A higher one is refused.")


@public.get("/catalog")
async def get_placeholders(lang: Language = "en") -> PlaceholderCatalog:
    sections = {category: Section(name=category, placeholders=[]) for category in Category}
    for key, each in PLACEHOLDERS.items():
        entry = Entry(
            key=key,
            placeholder=f"{{{{{key}}}}}",
            description=each.label_de if lang == "de" else each.label_en,
            example=examples(lang)[key],
            data_type=each.data_type,
        )
        sections[each.category].placeholders.append(entry)
    return PlaceholderCatalog(categories=list(sections.values()), total_count=len(PLACEHOLDERS))


@router.get("/prompts")
async def list_prompts(context: Here, before: Annotated[int | None, Query(ge=1)] = None) -> History:
    """Newest first. The newest is in use, and version 0 is the built-in prompt."""
    prompts = context.analyses.prompts
    end = await prompts.last_version() + 1
    numbers = range(min(end, before or end))[::-1][:VERSIONS]
    items = await prompts.versions(numbers, await _built_in(context))
    older = f"/api/admin/prompts?before={numbers[-1]}" if numbers[-1] else None
    return History(items=items, next=older)


@router.post("/prompts")
async def save_prompt(context: Here, draft: Draft) -> Prompt:
    """It applies to shops as they change. Saving makes no call."""
    prompts, template = context.analyses.prompts, checked(draft.template)
    current = await prompts.current(await _built_in(context))
    return (
        current if current.template == template else await prompts.save(template, context.clock())
    )


@router.post("/prompts/{version}/restore", responses=NOT_FOUND)
async def restore_prompt(context: Here, version: Annotated[int, Path(ge=0, le=10**9)]) -> Prompt:
    """Save an earlier version as a new one."""
    prompts = context.analyses.prompts
    for old in await prompts.versions(range(version, version + 1), await _built_in(context)):
        return await prompts.save(checked(old.template), context.clock(), restored_from=version)
    raise HTTPException(404, "There is no such version.")


@router.post("/prompts/preview", responses=NOT_FOUND)
async def preview_prompt(context: Here, sample: Sample) -> Preview:
    """What the model would be sent for this shop. It makes no call."""
    template, author = checked(sample.template), (await get_analyzer(context)).author
    return await context.analyses.preview(await _place(context, sample), template, author)


@router.post("/trials", status_code=202, responses=NOT_FOUND)
async def start_trial(context: Here, sample: Sample) -> Trial:
    """Have the analyzer make one call, within the cap. No analysis is stored."""
    template, place = checked(sample.template), await _place(context, sample)
    if not wants_analysis(place):
        raise BadInput("A closed or excluded shop gets no call. Choose another.")
    return await context.analyses.trials.ask(place.id, template, context.clock())


@router.get("/trials/{trial_id}", responses=NOT_FOUND)
async def get_trial(context: Here, trial_id: Annotated[str, Path(max_length=100)]) -> Trial:
    if trial := await context.analyses.trials.get(trial_id, context.clock()):
        return trial
    raise HTTPException(404, "There is no such trial run. They are kept for an hour.")


@router.get("/analyzer")
async def get_analyzer(context: Here) -> AnalyzerState:
    presence = await context.analyses.trials.presence()
    if presence and context.clock() < presence.until:
        return AnalyzerState(running=True, author=presence.author, problem=presence.problem)
    author = await context.analyses.author() or (presence.author if presence else None)
    return AnalyzerState(running=False, author=author, problem=None)


@router.get("/analyze-again", responses=CONFLICT)
async def count_calls(context: Here) -> Estimate:
    """What it takes to bring every shop to the current prompt and model."""
    return await context.analyses.estimate(await _author(context))


@router.post("/analyze-again", status_code=202, responses=CONFLICT)
async def analyze_again(context: Here, consent: Consent) -> Estimate:
    estimate = await count_calls(context)
    if estimate.calls > consent.calls:
        raise HTTPException(409, f"It takes {estimate.calls:,} calls now.")
    await context.analyses.prompts.ask_again(estimate.recipe)
    return estimate


async def _built_in(context: Context) -> str:
    return built_in(await context.analyses.language())


async def _author(context: Context) -> Author:
    if author := (await get_analyzer(context)).author:
        return author
    raise HTTPException(409, "No analyzer is set up. It needs PLACESCOUT_LLM_BASE_URL.")


async def _place(context: Context, sample: Sample) -> Place:
    hit = await context.readers.ask(find_place, sample.place_id)
    if hit and (place := await context.directory.places.get(hit.place.id)):
        return place
    raise HTTPException(404, "There is no such place.")
