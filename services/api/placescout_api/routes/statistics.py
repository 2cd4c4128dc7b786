"""The directory over time."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from placescout_api.access import OPERATOR_ONLY, refusal
from placescout_api.context import Here
from placescout_catalog.read_model.prices import Prices, find_prices
from placescout_catalog.selection import Parameters, Text
from placescout_catalog.statistics.calculation import Statistic, find_statistic
from placescout_catalog.statistics.methods import METHODS
from placescout_catalog.statistics.metrics import METRICS, Kind, Unit
from placescout_catalog.statistics.wording import Language, describe

router = APIRouter(prefix="/api", tags=["statistics"])


class StatisticQuery(Parameters):
    days: int = Field(30, ge=1, le=3660)
    method: Text | None = Field(
        None, description="Of `/api/aggregation-methods`. By default `latest`, or a flow's `sum`."
    )
    district: Text | None = None
    lang: Language = Field("en", description="Of `text`.")


class WordedStatistic(Statistic):
    text: str


class MetricEntry(BaseModel, from_attributes=True):
    name: str
    label_de: str
    label_en: str
    type: Kind = Field(validation_alias="kind")
    unit: Unit
    needs_token: bool = Field(validation_alias="is_internal")


class MethodEntry(BaseModel, from_attributes=True):
    value: str
    label_de: str
    label_en: str
    description: str
    compatible_types: list[Kind]
    requires_numeric: bool


@router.get("/aggregation-methods")
async def list_methods() -> list[MethodEntry]:
    return [MethodEntry.model_validate(method) for method in METHODS.values()]


@router.get("/prices")
async def get_prices(context: Here) -> Prices:
    """The reference dish's median price, in all and by district."""
    return await context.readers.ask(find_prices)


@router.get("/stats")
async def list_metrics() -> list[MetricEntry]:
    return [MetricEntry.model_validate(metric) for metric in METRICS.values()]


@router.get("/stats/{metric}", responses=OPERATOR_ONLY["responses"])
async def get_statistic(
    context: Here, request: Request, metric: str, query: Annotated[StatisticQuery, Query()]
) -> WordedStatistic:
    """`metric` is one of `/api/stats`."""
    if metric in METRICS and METRICS[metric].is_internal and (error := refusal(context, request)):
        raise error
    statistic = await context.readers.ask(
        find_statistic, metric, context.clock().date(), query.days, query.method, query.district
    )
    return WordedStatistic(**dict(statistic), text=describe(statistic.trend, query.lang))
