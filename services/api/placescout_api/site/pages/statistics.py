"""Every metric at a glance, and one of them as a large chart."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from placescout_api.routes.statistics import StatisticQuery
from placescout_api.site.charts import Chart, lay_out
from placescout_api.site.queries import read_query, status_of
from placescout_api.site.visit import Visit, Visiting
from placescout_catalog.statistics.calculation import Statistic, find_statistic
from placescout_catalog.statistics.methods import METHODS
from placescout_catalog.statistics.metrics import METRICS, Metric, Unit
from placescout_catalog.statistics.wording import describe_trend, describe_value
from placescout_common.errors import BadParameter

PERIODS = (7, 30, 90, 365)

router = APIRouter()


@dataclass(frozen=True)
class Figure:
    metric: Metric
    statistic: Statistic
    value: str
    trend: str
    chart: Chart | None
    unit: str
    """Of the days' values, which need not be that of the method's result."""


@router.get("/stats")
async def show_statistics(visit: Visiting) -> Response:
    query, refused = read_query(StatisticQuery, visit.params, ["days", "method", "district"])
    offered = {
        name: metric
        for name, metric in METRICS.items()
        if not metric.is_internal or (visit.is_operator and not query.district)
    }
    name = visit.params.get("metric")
    if name and name not in offered and not (name in METRICS and visit.is_operator):
        refused.append("metric")
    metric = offered.get(name or "") or next(iter(offered.values()))
    while True:
        try:
            shown = await _figure(visit, metric, query, is_large=True)
            break
        except BadParameter as error:
            refused.append(error.parameter)
            query = query.model_copy(update={error.parameter: None})
    by_default = query.model_copy(update={"method": None})
    choices = await visit.context.choices()
    largest = set(choices.districts)
    return visit.page(
        "statistics.html",
        status_of(refused),
        refused=refused,
        query=query,
        shown=shown,
        figures=[await _figure(visit, each, by_default) for each in offered.values()],
        periods=sorted({*PERIODS, query.days}),
        methods={key: m for key, m in METHODS.items() if metric.kind in m.compatible_types},
        choices=choices,
        districts=[each for each in choices.prices.districts if each.name in largest],
    )


async def _figure(
    visit: Visit, metric: Metric, query: StatisticQuery, *, is_large: bool = False
) -> Figure:
    statistic = await visit.context.readers.ask(
        find_statistic, metric.name, visit.now.date(), query.days, query.method, query.district
    )
    language, currency = visit.say.language, (await visit.context.choices()).prices.currency
    return Figure(
        metric,
        statistic,
        describe_value(statistic.trend, language),
        describe_trend(statistic.trend, language),
        lay_out(statistic, metric, projected=is_large),
        (currency or metric.unit) if metric.unit == Unit.MONEY else metric.unit,
    )
