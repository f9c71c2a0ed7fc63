"""Route search"""

import csv
import os
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness import ROOT, Bench, Figure
from peers.toptw_checker import checked_score


@dataclass
class Result:
    name: str
    gap: float
    cbba_gap: float
    seconds: float


def solve(shared: Bench, folder: Path, row: dict[str, str]) -> Result:
    name, uavs, best = row["instance"], row["vehicles"], float(row["best_known"])
    bench = replace(shared, scratch=shared.scratch / f"{name}-{uavs}")
    bench.scratch.mkdir()
    original = folder / f"{name}.txt"
    scenario = bench.save("scenario.json", "import", "toptw", original, "--uavs", uavs)
    saved = bench.scratch / "plan.json"
    found = bench.sortie("plan", scenario, "--planner", "search", "--json", "--out", saved)
    flown = bench.sortie("run", scenario, "--planner", f"follow:plan={saved}", "--json").json
    score = checked_score(original, found.json)
    if not score == found.json["score"] == flown["mean"]:
        raise RuntimeError(f"{name}: {score}, {found.json['score']} and {flown['mean']} differ")
    start = bench.sortie("plan", scenario, "--json").json["score"]
    scenario.unlink()
    return Result(name, 1 - score / best, 1 - start / best, found.cpu_seconds)


def against_cbba(bench: Bench, planner: str, goal: str) -> Figure:
    rows = csv.DictReader((ROOT / "test/reference/values.csv").read_text().splitlines())
    values = [
        [
            bench.sortie("solve", row["file"], "--planner", name, "--json").json["value"]
            for name in (planner, "cbba")
        ]
        for row in rows
    ]
    below = sum(own < base - 1e-9 for own, base in values)
    above = sum(own > base + 1e-9 for own, base in values)
    return Figure(
        f"Reference files on which `solve --planner {planner}` is below `cbba`",
        f"{below} of {len(values)}; above it on {above}",
        goal,
        below == 0 or not goal,
    )


def measure(bench: Bench) -> Iterator[Figure]:
    yield against_cbba(bench, "search", "")
    yield against_cbba(bench, "search:audition=4096,replicates=1", "none")
    if not bench.data:
        return
    folder = bench.data / "toptw"
    rows = csv.DictReader((folder / "best-known.csv").read_text().splitlines())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(partial(solve, bench, folder), rows))
    gap = statistics.fmean(result.gap for result in results)
    yield Figure(
        f"Mean gap to the best known on {len(results)} TOPTW cases, 1 to 4 UAVs: "
        "`plan --planner search`, each confirmed by the simulator and a separate checker",
        f"{gap:.2%}; {sum(result.gap <= 0 for result in results)} at or above the best known; "
        f"worst {max(result.gap for result in results):.1%}",
        "at most 1%",
        gap <= 0.01,
        f"`cbba`: {statistics.fmean(result.cbba_gap for result in results):.1%}. "
        "PyVRP 0.14 in 1 s: about 3% (a stated figure, not run here)",
    )
    hundred = [result.seconds for result in results if not result.name.startswith("pr")]
    yield Figure(
        "CPU time of one such plan on 100 targets, loading included",
        f"median {statistics.median(hundred):.2f} s, longest {max(hundred):.2f} s",
        "about 1 s",
        statistics.median(hundred) <= 1.2,
    )
