"""Plots as images that a page can hold within itself."""

import io
from base64 import b64encode
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

Interval = Mapping[str, float]

_GAIN, _LOSS, _UNSURE, _RULE = "#0b7a5b", "#b3382c", "#8a8f98", "#c9ccd3"


def intervals(rows: Sequence[tuple[str, Interval]], label: str) -> str:
    axes = _axes(0.9 + 0.3 * len(rows), label)
    for place, (_, each) in enumerate(rows):
        colour = _GAIN if each["low"] > 0 else _LOSS if each["high"] < 0 else _UNSURE
        axes.plot([each["low"], each["high"]], [place, place], color=colour)
        axes.plot(each["value"], place, "o", color=colour)
    axes.set_yticks(range(len(rows)), [name for name, _ in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.axvline(0, color=_RULE, zorder=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _image(axes)


def calibration(bands: Sequence[tuple[float, Interval]]) -> str:
    axes = _axes(3.4, "Expected lift", "Observed lift")
    _with_bars(axes, bands)
    axes.axline((0, 0), slope=1, color=_RULE, zorder=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _image(axes)


def curves(series: Mapping[str, Sequence[tuple[float, float]]], across: str, up: str) -> str:
    axes = _axes(3.4, across, up)
    lines = [axes.plot(*zip(*points, strict=True), marker=".")[0] for points in series.values()]
    for text in axes.legend(lines, list(series), frameon=False).get_texts():
        text.set_parse_math(False)
    return _image(axes)


def bands(points: Sequence[tuple[float, Interval]], across: str, up: str) -> str:
    axes = _axes(3.4, across, up)
    _with_bars(axes, points)
    axes.axhline(0, color=_RULE, zorder=0)
    return _image(axes)


def _with_bars(axes: Axes, points: Sequence[tuple[float, Interval]]) -> None:
    for place, each in points:
        axes.plot([place, place], [each["low"], each["high"]], color=_GAIN)
        axes.plot(place, each["value"], "o", color=_GAIN)


def _axes(height: float, across: str, up: str = "") -> Axes:
    axes = Figure((7, height), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _image(axes: Axes) -> str:
    svg = io.BytesIO()
    axes.get_figure(root=True).savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
