"""The report's plots, in colours that colour-blind readers can tell apart."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from accord.model.errors import shorten
from accord.present.blocks import Json, printable
from accord.present.common import name_of
from accord.present.diagnostics import level_name, plotted_raters

# Okabe and Ito's palette, then greys and tints; neighbours differ in lightness too.
_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#F0E442",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
    "#222222",
    "#BBBBBB",
    "#664400",
    "#CCEEFF",
    "#777777",
)
_BLUE, _ORANGE, _GREY = _COLOURS[0], _COLOURS[4], "#777777"
_WIDTH = 4.9  # inches; narrow, so that the text can still be read on a phone
_ROW = 0.235
_LETTER = 0.072
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a label such as $5-$10 is not mathematics
    "text.usetex": False,
    "font.size": 9,
    "font.family": "DejaVu Sans",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.axisbelow": True,
    "ytick.left": False,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}
_style_lock = threading.RLock()  # matplotlib's settings are global


@contextmanager
def _styled(salt: str) -> Iterator[None]:
    with _style_lock, mpl.rc_context({**_STYLE, "svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts will have it
        yield


def _label(text: str) -> str:
    return shorten(printable(text), 22)


def _axes(
    left: float, height: float, bottom: float = 0.48, top: float = 0.1, right: float = 0.2
) -> Axes:
    """Margins are in inches. Setting them is much faster than a layout engine."""
    whole = height + bottom + top
    figure = Figure((_WIDTH, whole))
    return figure.add_axes(
        (left / _WIDTH, bottom / whole, 1 - (left + right) / _WIDTH, height / whole)
    )


def _rows(labels: Sequence[str], measure: str, legend_rows: int = 0) -> Axes:
    """Axes with a labelled row for each thing, from the top down."""
    labels = [_label(label) for label in labels]
    axes = _axes(
        0.25 + _LETTER * max(map(len, labels)),
        _ROW * len(labels) + 0.1,
        top=0.1 + 0.22 * legend_rows,
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.set_xlabel(measure)
    axes.grid(axis="x")
    return axes


def _legend(axes: Axes, columns: int) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.legend(
        loc="upper center", ncols=columns, borderaxespad=0, handletextpad=0.4, columnspacing=1.2
    )


def _forest(
    labels: Sequence[str],
    values: Sequence[float | None],
    intervals: Sequence[Sequence[float] | None],
    measure: str,
) -> Axes:
    axes = _rows(labels, measure)
    ends = np.array([ci or (np.nan, np.nan) for ci in intervals], dtype=float)
    points = np.array(values, dtype=float)
    axes.axvline(0, color=_GREY, linewidth=0.8)
    axes.hlines(range(len(labels)), ends[:, 0], ends[:, 1], color=_BLUE, linewidth=1.6)
    axes.plot(points, range(len(labels)), "o", color=_BLUE, markersize=5)
    every = np.concatenate([ends.ravel(), points, [0, 1]])
    axes.set_xlim(np.nanmin(every) - 0.04, np.nanmax(every) + 0.04)
    return axes


def _defined(result: Json) -> Json:
    return {
        name_of(name, e): e
        for name, e in result["coefficients"].items()
        if e["estimate"] is not None
    }


def _coefficients(result: Json) -> Axes:
    entries = _defined(result)
    return _forest(
        list(entries),
        [e["estimate"] for e in entries.values()],
        [e["ci"] for e in entries.values()],
        "Estimate and interval",
    )


def _chance(result: Json) -> Axes:
    entries = {
        name: e
        for name, e in _defined(result).items()
        if e["observed"] is not None and e is not result["coefficients"].get("percent")
    }
    observed, chance = (
        [entry[key] for entry in entries.values()] for key in ("observed", "expected")
    )
    axes, rows = _rows(list(entries), "Agreement", legend_rows=1), range(len(entries))
    axes.hlines(rows, chance, observed, color=_GREY, linewidth=1)
    axes.plot(
        chance, rows, "s", color=_ORANGE, markerfacecolor="white", markersize=5.5, label="By chance"
    )
    axes.plot(observed, rows, "o", color=_BLUE, markersize=5.5, label="Observed")
    axes.set_xlim(-0.02, 1.02)
    _legend(axes, 2)
    return axes


def _raters(result: Json) -> Axes:
    names, entries = zip(*plotted_raters(result), strict=True)
    return _forest(
        names, [e["kappa"] for e in entries], [e["ci"] for e in entries], "Kappa against the rest"
    )


def _totals(result: Json) -> Axes:
    names, entries = zip(*plotted_raters(result), strict=True)
    categories = [_label(name) for name in result["data"]["categories"]]
    columns = max(
        1, min(len(categories), int(_WIDTH / (0.6 + _LETTER * max(map(len, categories)))))
    )
    axes = _rows(names, "Share of the rater's ratings", -(-len(categories) // columns))
    totals = np.array([list(entry["category_totals"].values()) for entry in entries], dtype=float)
    shares = totals / np.maximum(totals.sum(1, keepdims=True), 1)
    ends, rows = shares.cumsum(1), range(len(names))
    bars = [
        axes.hlines(rows, end - each, end, color=colour, linewidth=_ROW * 72 * 0.7)
        for end, each, colour in zip(ends.T, shares.T, _COLOURS, strict=False)
    ]
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    # Labels are set afterwards, as matplotlib hides any that starts with an underscore.
    legend = axes.figure.legend(
        bars,
        ["x"] * len(bars),
        loc="upper center",
        ncols=columns,
        borderaxespad=0.2,
        handlelength=1,
        columnspacing=1.2,
    )
    for text, name, line in zip(legend.get_texts(), categories, legend.get_lines(), strict=True):
        text.set_text(name)
        line.set(linewidth=8, solid_capstyle="butt")
    return axes


def _pairs(result: Json) -> Axes:
    names = list(
        result.get("by_rater")
        or dict.fromkeys(n for pair in result["pairs"] for n in pair["raters"])
    )
    size, place = len(names) - 1, {name: n for n, name in enumerate(names)}
    kappas = np.full((size, size), np.nan)
    for pair in result["pairs"]:
        first, second = sorted(place[name] for name in pair["raters"])
        kappas[second - 1, first] = pair["kappa"] if pair["in_mean"] else np.nan
    labels = [shorten(printable(name), 14) for name in names]
    font = min(9, 190 / size)
    margin = 0.22 + _LETTER * max(map(len, labels)) * font / 9
    side = min(_WIDTH - margin - 0.9, 0.6 * size + 0.4)
    upright = side / size > _LETTER * max(map(len, labels))
    axes = _axes(margin, side, bottom=0.3 if upright else margin, right=_WIDTH - margin - side)
    low = min(0.0, float(np.nanmin(kappas)))
    mesh = axes.pcolormesh(
        np.ma.masked_invalid(kappas),
        cmap="Blues",
        vmin=low,
        vmax=1,
        edgecolors="white",
        linewidth=0.5,
    )
    axes.set_xticks(
        np.arange(size) + 0.5, labels[:-1], rotation=0 if upright else 90, fontsize=font
    )
    axes.set_yticks(np.arange(size) + 0.5, labels[1:], fontsize=font)
    axes.set(ylim=(size, 0), frame_on=False)
    axes.tick_params(length=0)
    for row, column in np.argwhere(np.isfinite(kappas)) if size <= 9 else []:
        ink = "white" if kappas[row, column] > low + 0.62 * (1 - low) else "black"
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{kappas[row, column]:.2f}",
            ha="center",
            va="center",
            color=ink,
            fontsize=8,
        )
    key = axes.inset_axes((1 + 0.15 / side, 0, 0.12 / side, 1))
    bar = axes.figure.colorbar(
        mesh, key, label="Cohen's kappa", boundaries=np.linspace(low, 1, 21), ticks=[0, 0.5, 1]
    )
    bar.outline.set_visible(False)
    return axes


def _bars(
    labels: Sequence[str], values: Sequence[float], measure: str, legend_rows: int = 0
) -> Axes:
    axes = _rows(labels, measure, legend_rows)
    axes.hlines(range(len(labels)), 0, values, color=_BLUE, linewidth=_ROW * 72 * 0.65)
    return axes


def _confusions(result: Json) -> Axes:
    top = result["confusions"][:10]
    labels = [" & ".join(shorten(name, 9) for name in each["categories"]) for each in top]
    axes = _bars(labels, [each["share"] for each in top], "Share of all disagreements", 1)
    expected = [each["share_by_chance"] for each in top]
    axes.plot(
        expected,
        range(len(top)),
        "s",
        color=_ORANGE,
        markerfacecolor="white",
        markersize=5.5,
        label="By the labels' totals alone",
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top[0]["share"] > 0.05 else 2))
    axes.set_xlim(left=0)
    _legend(axes, 1)
    return axes


def _items(result: Json) -> Axes:
    levels = result["item_agreement"]
    axes = _bars(
        [f"{level_name(each)} match" for each in levels],
        [each["items"] for each in levels],
        "Items",
    )
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(left=0)
    return axes


def _rounds(result: Json) -> Axes:
    rounds = result["rounds"]
    known = [
        name
        for name in rounds[0]["coefficients"]
        if any(r["coefficients"][name]["estimate"] is not None for r in rounds)
    ]
    names = (
        [name for name in known if name in ("randolph", "fleiss", "krippendorff")]
        if len(known) > 3
        else known
    )
    axes = _axes(0.6, 2.3, bottom=0.35 if len(rounds) <= 4 else 1.2, top=0.35)
    for place, (name, marker) in enumerate(zip(names, "osD", strict=False)):
        entries = [each["coefficients"][name] for each in rounds]
        at, ends = (
            np.arange(len(rounds)) + 0.06 * (place - (len(names) - 1) / 2),
            np.array([e["ci"] or (np.nan, np.nan) for e in entries]),
        )
        axes.vlines(at, ends[:, 0], ends[:, 1], color=_COLOURS[place], linewidth=1.6)
        values = np.array([entry["estimate"] for entry in entries], dtype=float)
        axes.plot(
            at,
            values,
            marker=marker,
            color=_COLOURS[place],
            linewidth=1,
            markersize=5,
            label=name_of(name, entries[0]),
        )
    axes.set_xticks(
        range(len(rounds)),
        [shorten(printable(r["name"]), 14) for r in rounds],
        rotation=0 if len(rounds) <= 4 else 90,
    )
    axes.set(
        xlim=(-0.5, len(rounds) - 0.5),
        ylim=(min(0, axes.get_ylim()[0]), 1.02),
        ylabel="Estimate and interval",
    )
    axes.grid(axis="y")
    if names:
        _legend(axes, 3)
    return axes


_PLOTS: dict[str, Callable[[Json], Axes]] = {
    "coefficients": _coefficients,
    "chance": _chance,
    "raters": _raters,
    "totals": _totals,
    "pairs": _pairs,
    "confusions": _confusions,
    "items": _items,
    "rounds": _rounds,
}


def draw(name: str, result: Json) -> Figure:
    with _styled(name):
        figure = _PLOTS[name](result).figure
    assert isinstance(figure, Figure)
    return figure


def inline_svg(name: str, result: Json, description: str) -> str:
    """SVG for a page whose content security policy allows no inline styles."""
    stream = io.BytesIO()
    with _styled(name):
        draw(name, result).savefig(
            stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    root = ElementTree.fromstring(stream.getvalue())
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [child for child in element if not child.tag.endswith("}style")]
        if target := element.attrib.pop("{http://www.w3.org/1999/xlink}href", None):
            element.set("href", target)
        if element.tag == "g":
            element.attrib.pop("id", None)
        for key, value in re.findall(r"([\w-]+): *([^;]+)", element.attrib.pop("style", "")):
            if key != "font-family":
                element.set(key, value)
        element.tail = None
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return ElementTree.tostring(root, encoding="unicode")
