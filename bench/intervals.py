"""Intervals"""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Figure

SEEDS = range(1, 101)
GOAL = 90
Interval = list[float]


def coverage(what: str, truth: float, source: str, intervals: list[Interval]) -> Figure:
    slack = 1e-9 * abs(truth)
    covered = sum(low - slack <= truth <= high + slack for low, high in intervals)
    width = statistics.median(high - low for low, high in intervals)
    return Figure(
        what,
        f"{covered} of {len(intervals)} cover; median width {width:.3g}",
        f"at least {GOAL}",
        covered >= GOAL,
        f"{source}: {truth:.6g}",
    )


def planner_draws(bench: Bench) -> Iterator[Figure]:
    plane = bench.save("plane.json", "generate", "plane", "--uavs", 3, "--targets", 30)
    cases = [
        ("`generate plane --uavs 3 --targets 30`", plane, "search:budget=1e5", 1000),
        ("`seven-targets`", "seven-targets", "rollout:samples=4", 10_000),
    ]
    for name, scenario, planner, episodes in cases:
        words = [scenario, "--json", "--planner"]
        truth = statistics.mean(
            bench.sortie("solve", *words, f"{planner},replicates=100", "--seed", seed).json["value"]
            for seed in range(1001, 1021)
        )
        runs = [
            bench.sortie("run", *words, planner, "--episodes", episodes, "--seed", seed).json
            for seed in SEEDS
        ]
        yield coverage(
            f"`run --planner {planner} --episodes {episodes}` on {name}",
            truth,
            "2,000 other replicates, valued exactly",
            [run["ci95"] for run in runs],
        )


def rank(bench: Bench, keys: dict[str, object]) -> tuple[dict[str, float], dict[str, Interval]]:
    """The mean of `cbba` and the gap of `packages` to it, and the intervals of both."""
    file, out = bench.scratch / "sweep.json", bench.scratch / "sweep.sqlite"
    file.write_text(json.dumps({"planners": ["cbba", "packages"], **keys}))
    out.unlink(missing_ok=True)
    bench.sortie("sweep", file, "--out", out)
    rows = {row["name"]: row for row in bench.sortie("report", out, "--json").json["ranking"]}
    cbba, packages = rows["cbba"], rows["packages"]
    gap = packages["gap_ci95"] if cbba["gap"] == 0 else [-end for end in cbba["gap_ci95"][::-1]]
    values = {"mean": cbba["mean"], "gap": packages["mean"] - cbba["mean"]}
    return values, {"mean": cbba["ci95"], "gap": gap}


def generated(seed: int, count: int) -> dict[str, object]:
    seeds = {"from": seed * 10_000, "to": seed * 10_000 + count - 1}
    return {"scenarios": [{"generate": "graph", "seeds": seeds}], "seed": seed}


def sampled(seed: int, count: int) -> dict[str, object]:
    axis = {"uniform": [0.2, 1], "samples": count}
    return {"scenarios": ["seven-targets"], "set": {"targets.*.success": axis}, "seed": seed}


def rankings(bench: Bench) -> Iterator[Figure]:
    for name, keys in ("seeds of `generate graph`", generated), ("sampled chances", sampled):
        truths = [rank(bench, keys(seed, 200))[0] for seed in range(1001, 1021)]
        reports = [rank(bench, keys(seed, 5))[1] for seed in SEEDS]
        for figure, words in ("mean", "the mean of `cbba`"), ("gap", "the gap of `packages` to it"):
            yield coverage(
                f"`report` on 5 {name}: {words}",
                statistics.mean(truth[figure] for truth in truths),
                "4,000 others",
                [report[figure] for report in reports],
            )


def rare_outcomes(bench: Bench) -> Iterator[Figure]:
    scenario = Path("test/cases/rare-loss.json")
    for change in "sams.s.kill=0.0005", "sams.s.kill=0.003", "targets.t.success=0.5":
        words = [scenario, "--set", change, "--planner", "cbba", "--json"]
        yield coverage(
            f"`run {scenario} --set {change}`",
            bench.sortie("solve", *words).json["value"],
            "`solve`",
            [bench.sortie("run", *words, "--seed", seed).json["ci95"] for seed in SEEDS],
        )


def measure(bench: Bench) -> Iterator[Figure]:
    yield from planner_draws(bench)
    yield from rankings(bench)
    yield from rare_outcomes(bench)
