"""Python"""

import importlib
import sys
import time
from collections.abc import Iterator
from typing import Any

from harness import Bench, Figure

WORLDS = 4096


def batch_rate(batch: Any) -> float:
    """Orders a second, with drawing the actions and making the observations and masks."""
    batch.reset()
    before, start = batch.decisions, time.perf_counter()
    while (seconds := time.perf_counter() - start) < 0.6:
        batch.step(batch.sample())
    return float((batch.decisions - before) / seconds)


def measure(bench: Bench) -> Iterator[Figure]:
    sys.path.insert(0, str(bench.program.parent / "python"))
    sortie, batch = importlib.import_module("sortie"), importlib.import_module("sortie.batch")
    for name, episodes in (("ten-targets", 2_000_000), ("air-package", 500_000)):
        command = ("run", name, "--planner", "random", "--threads", 1, "--episodes", episodes)
        ours, theirs = 0.0, 0.0
        for _ in range(5):
            ours = max(ours, batch_rate(batch.Batch(name, WORLDS)))
            run = bench.sortie(*command, "--json").json
            theirs = max(theirs, run["decisions"] / run["seconds"])
        yield Figure(
            f'Orders a second: `b.step(b.sample())` with `b = Batch("{name}", {WORLDS})`',
            f"{ours / 1e6:.1f} million",
            "half of `sortie run`",
            ours >= theirs / 2,
            f"`run --planner random --threads 1`: {theirs / 1e6:.1f} million; "
            f"ratio {ours / theirs:.2f}",
        )

    def wander(view: Any) -> dict[str, str]:
        return {uav.id: uav.orders[view.tick % len(uav.orders)] for uav in view.ready}

    run = sortie.run("ten-targets", wander, episodes=5000)
    yield Figure(
        'Orders a second from a Python function: `sortie.run("ten-targets", function)`',
        f"{run['decisions'] / run['seconds'] / 1e3:.0f} thousand",
    )
