"""Reads the JSON of clblas-bench, and gathers its results by device, set and type."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any

OURS = "clgemm"
# The first of these that was timed is a series' main peer.
PEERS = ("empty kernel", "cuBLAS", "cuBLASLt", "OpenBLAS", "CLBlast")

Json = dict[str, Any]


def measured(result: Json, engine: str, key: str = "seconds") -> float | None:
    value: float | None = result["engines"].get(engine, {}).get(key)
    return value


def ratio(result: Json, peer: str, engine: str = OURS) -> float | None:
    """The peer's time over the engine's, so that more than 1 is a win."""
    theirs, ours = measured(result, peer), measured(result, engine)
    return theirs / ours if theirs and ours else None


@dataclass
class Series:
    """The results of one set and type, from one run."""

    set: str
    type: str
    run: Json
    results: list[Json] = field(default_factory=list)

    def peers(self) -> list[str]:
        return [peer for peer in PEERS if any(measured(r, peer) for r in self.results)]

    def mean(self, peer: str, section: str | None = None, engine: str = OURS) -> float | None:
        """Over the shapes that the peer ran. None if the engine failed on any of them."""
        chosen = [r for r in self.results if section in (None, r["section"]) and measured(r, peer)]
        ratios = [value for r in chosen if (value := ratio(r, peer, engine))]
        return geometric_mean(ratios) if ratios and len(ratios) == len(chosen) else None


@dataclass
class Device:
    name: str
    series: dict[tuple[str, str], Series] = field(default_factory=dict)
    targets: dict[str, Json] = field(default_factory=dict)

    def sets(self) -> dict[str, list[Series]]:
        sets: dict[str, list[Series]] = {}
        for series in self.series.values():
            sets.setdefault(series.set, []).append(series)
        return sets

    def runs(self) -> list[Json]:
        return list({id(series.run): series.run for series in self.series.values()}.values())


def chart_name(device: Device, set_name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"{device.name} {set_name}".lower()).strip("-")


def has_chart(series: list[Series]) -> bool:
    """Whether the set has enough shapes, and a peer, for a chart to say more than its table."""
    return series[0].set not in ("accuracy", "first-call") and any(
        len(one.results) > 2 and one.peers() for one in series
    )


def load(paths: Iterable[Path]) -> list[Device]:
    """Where files hold the same device, set and type, the last file counts."""
    devices: dict[str, Device] = {}
    for path in paths:
        try:
            run = json.loads(path.read_text(encoding="utf-8"))
        except ValueError as error:
            raise ValueError(f"{path} is not JSON: {error}") from error
        if not isinstance(run, dict) or run.get("format") != 1 or "results" not in run:
            raise ValueError(f"{path} was not written by clblas-bench --json, in format 1")
        device = devices.setdefault(run["device"]["name"], Device(run["device"]["name"]))
        found: dict[tuple[str, str], Series] = {}
        for result in run["results"]:
            key = (result["set"], result["type"])
            found.setdefault(key, Series(*key, run)).results.append(result)
        device.series.update(found)
        # A verdict goes with the results that it was drawn from.
        device.targets = {
            name: target
            for name, target in device.targets.items()
            if (target["set"], target["type"]) not in found
        }
        for target in run["targets"]:
            device.targets[("stretch: " if target["stretch"] else "") + target["target"]] = target
    return list(devices.values())
