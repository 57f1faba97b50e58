"""Reports as single HTML files, with no script and nothing to fetch."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from data.estimates import Estimate
from data.experiments.field import FieldAnalysis
from data.store.runs import Attempt
from training.insights import plots
from training.insights.figures import RANKING, WRITING


def run_report(brand: str, attempt: Attempt, insights: Mapping[str, Any]) -> str:
    return (
        _templates()
        .get_template("run.html")
        .render(brand=brand, attempt=attempt, metrics=attempt.metrics, insights=insights)
    )


def field_report(brand: str, field: FieldAnalysis) -> str:
    return _templates().get_template("field.html").render(brand=brand, field=field.model_dump())


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("training.insights"), autoescape=True, undefined=StrictUndefined
    )
    templates.globals |= {"plots": plots, "RANKING": RANKING, "WRITING": WRITING, "zip": zip}
    templates.filters["share"] = lambda each: str(Estimate(**each)) if each else "not measured"
    templates.filters["amount"] = _amount
    return templates


def _amount(each: Mapping[str, float] | None) -> str:
    return "{value:,.1f} ({low:,.1f} to {high:,.1f})".format_map(each) if each else "too few tests"
