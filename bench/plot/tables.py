"""Results as Markdown."""

from __future__ import annotations

import re

from results import OURS, Device, Json, Series, chart_name, has_chart, measured, ratio


def escape(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$])", r"\\\1", " ".join(text.split()))


def table(header: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    rule = ["---" if column < text_columns else "--:" for column in range(len(header))]
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def three_digits(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def time_text(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{three_digits(seconds * scale)} {unit}"


def ratio_text(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def engine_cells(result: Json, engine: str) -> list[str]:
    time = time_text(measured(result, engine))
    if result["set"] in ("launch", "first-call"):
        return [time]
    if result["set"] == "accuracy":
        error = measured(result, engine, "error")
        return ["-" if error is None else f"{error:.2e}"]
    tflops = measured(result, engine, "tflops")
    return [time, "-" if tflops is None else three_digits(tflops)]


def series_table(series: Series) -> str:
    """A row for each shape, with the family that clgemm chose."""
    accuracy = series.set == "accuracy"
    header = ["Shape", "Family"]
    for engine in [OURS, *series.peers()]:
        names = [f"{engine} error"] if accuracy else [engine, "TFLOP/s"]
        header += names[: len(engine_cells(series.results[0], engine))]
        header += [] if accuracy or engine == OURS else ["Ratio"]
    rows = []
    for result in series.results:
        ours = result["engines"][OURS]
        family = "**failed**" if "fault" in ours else escape(ours["variant"].split(" ")[0])
        row = [escape(result["shape"]), family, *engine_cells(result, OURS)]
        for peer in series.peers():
            row += engine_cells(result, peer)
            row += [] if accuracy else [ratio_text(ratio(result, peer))]
        rows.append(row)
    return table(header, rows, text_columns=2)


def summary_table(device: Device) -> str:
    rows = []
    for series in device.series.values():
        if series.set in ("accuracy", "first-call", "launch"):
            continue
        for peer in series.peers():
            sections = ("odd", "multiples of 8") if series.set == "random" else (None,)
            for section in sections:
                chosen = [r for r in series.results if section in (None, r["section"])]
                ratios = [(value, r["shape"]) for r in chosen if (value := ratio(r, peer))]
                if not ratios:
                    continue
                worst, shape = min(ratios)
                rows.append(
                    [
                        escape(series.set + (f", {section}" if section else "")),
                        series.type,
                        peer,
                        str(len(ratios)),
                        ratio_text(series.mean(peer, section)),
                        ratio_text(series.mean(peer, "large")),
                        f"{worst:.2f} ({escape(shape)})",
                    ]
                )
    header = ["Set", "Type", "Peer", "Shapes", "Mean", "Mean, large", "Worst"]
    return table(header, rows, text_columns=3) if rows else ""


def target_table(device: Device) -> str:
    rows = [
        [name, f"{one['goal']:.3f}", f"{one['value']:.3f}", "met" if one["met"] else "**missed**"]
        for name, one in sorted(device.targets.items(), key=lambda item: item[1]["stretch"])
    ]
    return table(["Target", "Goal", "Measured", "Verdict"], rows) if rows else ""


def provenance(device: Device) -> str:
    """The driver, the engines, and commands that repeat the runs."""
    facts = {f"Driver: {run['device']['driver']}": None for run in device.runs()}
    commands = []
    for run in device.runs():
        facts |= {
            f"{name}: {text}": None for name, text in run["engines"].items() if name[0] != "#"
        }
        seed = "" if "--seed" in run["command"] else f" --seed {run['seed']}"
        # Where the results went is of no use to a reader, and may be private.
        command = re.sub(r' --json[ =]("[^"]*"|\S+)', "", run["command"])
        commands.append("    " + " ".join(command.split()) + seed)
    return escape("; ".join(facts)) + ".\n\n" + "\n".join(commands)


def markdown(devices: list[Device], chart_folder: str) -> str:
    """`chart_folder` is where links find the charts: empty, or a path that ends in a slash."""
    blocks = []
    for device in devices:
        blocks += [f"## {escape(device.name)}", provenance(device)]
        blocks += [summary_table(device), target_table(device)]
        for set_name, all_series in device.sets().items():
            blocks.append(f"### Set: {escape(set_name)}")
            if has_chart(all_series):
                link = f"{chart_folder}{chart_name(device, set_name)}.svg"
                blocks.append(f"![Speed on each shape, relative to the peer]({link})")
            for series in all_series:
                body = series_table(series)
                if len(series.results) > 6:
                    blocks.append(
                        f"<details><summary>{series.type}</summary>\n\n{body}\n\n</details>"
                    )
                else:
                    blocks += [f"**{series.type}**", body]
    return "\n\n".join(block for block in blocks if block) + "\n"
