"""Results as charts, in SVG and PNG."""

from __future__ import annotations

import re
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FixedLocator, NullLocator, StrMethodFormatter
from results import CACHE_STATES, OURS, Device, Series, chart_name, has_chart, measured, ratio
from tables import engines_of, time_text

# Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^v<>PXh*"
INK = "#333333"

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "clgemm",  # The same results give the same file.
        "text.parse_math": False,  # A device's name is no formula.
    }
)


def save(figure: Figure, stem: Path) -> None:
    figure.savefig(f"{stem}.svg", metadata={"Date": None})
    figure.savefig(f"{stem}.png", dpi=110)


def set_chart(device: Device, all_series: list[Series]) -> Figure:
    """A row for each shape, with a mark for each type."""
    peer = next(series.peers()[0] for series in all_series if series.peers())
    shapes = list(dict.fromkeys(r["shape"] for series in all_series for r in series.results))
    figure = Figure(figsize=(8.5, max(3.0, 1.2 + 0.26 * len(shapes))), layout="constrained")
    axes = figure.subplots()
    values = [0.7, 1.4]
    for index, series in enumerate(all_series):
        shift = 0.5 * ((index + 0.5) / len(all_series) - 0.5)
        points = [
            (value, shapes.index(r["shape"]) + shift)
            for r in series.results
            if (value := ratio(r, peer))
        ]
        if not points:
            continue
        ratios, rows = zip(*points)
        values += ratios
        mean = series.mean(peer)
        label = series.type + (f" ({mean:.2f}{series.scope(peer)})" if mean else "")
        colour = COLOURS[index % len(COLOURS)]
        axes.plot(ratios, rows, MARKERS[index % len(MARKERS)], color=colour, ms=5, label=label)

    axes.axvline(1, color=INK, linewidth=1, zorder=1)
    axes.set_xscale("log")
    axes.set_xlim(min(values) / 1.08, max(values) * 1.08)
    wide = max(values) / min(values) > 12
    close_ticks = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.25, 1.5, 2, 3, 4, 6, 8]
    axes.xaxis.set_major_locator(
        FixedLocator([2.0**e for e in range(-9, 9)] if wide else close_ticks)
    )
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.3g}"))
    axes.set_yticks(range(len(shapes)), shapes)
    axes.set_ylim(len(shapes) - 0.4, -0.6)
    axes.grid(color="#e8e8e8")
    axes.set_xlabel(f"Speed of clgemm, with {peer} = 1")
    axes.set_title(f"{device.name}: {all_series[0].set}", loc="left")
    axes.legend(title="Type (geometric mean)", loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def headline_series(device: Device) -> list[Series]:
    return [one for one in device.series.values() if one.set in ("gpu", "cpu") and one.peers()]


def mean_of_all(series: Series, peer: str) -> float | None:
    """Nothing for a run of the large shapes alone, whose mean would pass for the whole set's."""
    mean = series.mean(peer)
    return None if mean == series.mean(peer, "large") else mean


def draw_headline(panel: SubFigure, device: Device) -> None:
    axes = panel.subplots()
    all_series = sorted(headline_series(device), key=lambda one: not one.type.startswith("float"))
    peer = all_series[0].peers()[0]
    bars = [
        ("clgemm, large shapes", COLOURS[0], [one.mean(peer, "large") for one in all_series]),
        ("clgemm, all shapes", COLOURS[5], [mean_of_all(one, peer) for one in all_series]),
        (
            "CLBlast, all shapes",
            COLOURS[1],
            [one.mean(peer, None, "CLBlast") for one in all_series],
        ),
    ]
    width = 0.28
    rows = range(len(all_series))
    # Each type's bars are centred on its label, whichever of them it has.
    present = [[index for index, bar in enumerate(bars) if bar[2][row]] for row in rows]
    for index, (label, colour, means) in enumerate(bars):
        points = [
            (row + (present[row].index(index) - (len(present[row]) - 1) / 2) * width, mean)
            for row, mean in enumerate(means)
            if mean
        ]
        if not points:
            continue
        places, heights = zip(*points)
        drawn = axes.bar(places, heights, width * 0.92, color=colour, label=label)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.4}
        rotation = 90 if len(all_series) > 8 else 0  # Side by side, the labels would overlap.
        axes.bar_label(drawn, fmt="%.2f", fontsize=7.5, padding=2, bbox=backing, rotation=rotation)
    axes.axhline(1, color=INK, linewidth=1, linestyle="--", label=peer, zorder=0)
    axes.set_xticks(rows, [re.sub("[- ]", "\n", one.type) + one.scope(peer) for one in all_series])
    axes.set_xlim(-0.6, len(all_series) - 0.4)
    axes.set_ylim(0, max(axes.get_ylim()[1], 1) * 1.15)
    axes.set_ylabel(f"Speed, with {peer} = 1")
    axes.set_title(f"{device.name}: warm products, geometric means", loc="left")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def draw_programs(panel: SubFigure, device: Device) -> None:
    """A plot for each state of the caches, with a bar for each program and engine."""
    programs = device.sets()["programs"]
    engines = engines_of(programs)
    colours = {OURS: COLOURS[0], "CLBlast": COLOURS[1]}
    height = 0.84 / len(engines)
    all_axes = panel.subplots(1, len(CACHE_STATES), sharex=True, sharey=True)
    times: list[float] = []
    legend = {}
    for axes, state in zip(all_axes, CACHE_STATES):
        for index, engine in enumerate(engines):
            points = [
                (row + (index - (len(engines) - 1) / 2) * height, seconds)
                for row, series in enumerate(programs)
                for r in series.results
                if r["section"] == state and (seconds := measured(r, engine))
            ]
            if not points:
                continue
            places, widths = zip(*points)
            times += widths
            colour = colours.get(engine, COLOURS[7])
            legend[engine] = axes.barh(places, widths, height * 0.9, color=colour, log=True)
            labels = [time_text(seconds) for seconds in widths]
            axes.bar_label(legend[engine], labels, fontsize=7.5, padding=2)
        axes.set_title(state if state == "steady state" else f"first pass, {state}", loc="left")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g} s"))
        axes.xaxis.set_minor_locator(NullLocator())
    axes = all_axes[-1]
    if times:
        axes.set_xlim(min(times) / 3, max(times) * 8)
    axes.set_yticks(range(len(programs)), [f"{one.program}, {one.type}" for one in programs])
    axes.set_ylim(len(programs) - 0.5, -0.5)
    axes.legend(legend.values(), legend.keys(), loc="upper left", bbox_to_anchor=(1, 1))
    panel.suptitle(f"{device.name}: whole programs, shorter is better", x=0.01, ha="left")


def draw(devices: list[Device], folder: Path) -> None:
    """Writes summary.svg and summary.png, for the README, and a chart for each device and set."""
    for device in devices:
        for set_name, all_series in device.sets().items():
            if has_chart(all_series):
                save(set_chart(device, all_series), folder / chart_name(device, set_name))
    panels = []
    for device in devices:
        panels += [(draw_programs, device)] if "programs" in device.sets() else []
        panels += [(draw_headline, device)] if headline_series(device) else []
    if panels:
        figure = Figure(figsize=(11, 2.8 * len(panels)), layout="constrained")
        places = figure.subfigures(len(panels), 1, squeeze=False)
        for place, (draw_panel, device) in zip(places.flat, panels):
            draw_panel(place, device)
        save(figure, folder / "summary")
