"""Packages and rollout"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass

from harness import ROOT, Bench, Figure

CAMPAIGN = "scenarios/air-campaign.json"
CAMPAIGN_EPISODES = 150


@dataclass
class Values:
    base: float
    rollout: float
    optimum: float


def exact_values(bench: Bench) -> dict[str, Values]:
    values = {}
    with (ROOT / "test/reference/values.csv").open(newline="") as table:
        for row in csv.DictReader(table):
            path = row["file"]
            base = bench.sortie("run", path, "--episodes", 1, "--json").json["planner"]
            own, rolled = (
                bench.sortie("solve", path, "--planner", planner, "--json").json["value"]
                for planner in (base, "rollout")
            )
            values[path] = Values(own, rolled, float(row["optimal"]))
    return values


def share(what: str, values: list[Values]) -> Figure:
    optimum = sum(each.optimum for each in values)
    reached = sum(each.rollout for each in values) / optimum
    base = sum(each.base for each in values) / optimum
    return Figure(
        f"Share of the optimum: `solve {what} --planner rollout`",
        f"{reached:.1%}",
        "at least 97%",
        reached >= 0.97,
        f"its base: {base:.1%}",
    )


def references(bench: Bench) -> Iterator[Figure]:
    values = exact_values(bench)
    yield from (share(name, [each]) for name, each in values.items() if "small" not in name)
    yield share("small/*.json", [each for name, each in values.items() if "small" in name])
    strays = sum(not v.base - 1e-6 <= v.rollout <= v.optimum + 1e-6 for v in values.values())
    yield Figure(
        "Reference files on which `rollout` is below its base or above the optimum",
        f"{strays} of {len(values)}",
        "none",
        strays == 0,
    )
    for name in ("seven-targets", "ten-targets"):
        run = bench.sortie("run", name, "--planner", "rollout", "--episodes", 10000, "--threads", 1)
        yield Figure(
            f"`run {name} --planner rollout --episodes 10000 --threads 1`", f"{run.seconds:.2f} s"
        )


def campaign(bench: Bench) -> Iterator[Figure]:
    planners = ["--planner", "packages", "--planner", "rollout"]
    options = ["--episodes", CAMPAIGN_EPISODES, "--optimum", "never", "--json"]
    base, rolled = bench.sortie("compare", CAMPAIGN, *planners, *options).json["rows"]
    low, high = rolled["difference"]["ci95"]
    yield Figure(
        f"`compare air-campaign {' '.join(planners)} --episodes {CAMPAIGN_EPISODES}`",
        f"{rolled['mean']:.0f}; the paired gain is {low:.0f} to {high:.0f}",
        "a 95% interval clear of 0",
        low > 0,
        f"packages: {base['mean']:.0f}",
    )
    timer = bench.program.parent / "bench" / "decisions"
    times = bench.time(timer, CAMPAIGN, "rollout", 10).json
    greedy = bench.time(timer, CAMPAIGN, "packages", 1000).json
    yield Figure(
        "A `rollout` decision on `air-campaign`, on one core",
        f"{times['longest'] * 1e3:.0f} ms at most, {times['mean'] * 1e3:.0f} ms on average",
        "at most 100 ms",
        times["longest"] <= 0.1,
        f"packages: {greedy['mean'] * 1e6:.0f} µs on average",
    )


def large(bench: Bench) -> Iterator[Figure]:
    words = ["generate", "air", "--uavs", "100", "--targets", "2000"]
    path = bench.save("air.json", *words)
    base, rolled = (
        bench.sortie("run", path, "--planner", planner, "--episodes", 1)
        for planner in ("packages", "rollout")
    )
    yield Figure(
        f"An episode of `rollout` on `{' '.join(words)}`",
        f"{rolled.seconds:.1f} s, {rolled.megabytes:.0f} MB",
        peer=f"packages: {base.seconds:.2f} s, {base.megabytes:.0f} MB",
    )


def measure(bench: Bench) -> Iterator[Figure]:
    yield from references(bench)
    yield from campaign(bench)
    yield from large(bench)
