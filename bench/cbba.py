"""CBBA"""

import csv
import json
from collections.abc import Iterator
from functools import partial

from harness import ROOT, Bench, Figure

PEER_FILE = "test/reference/cbba/10x100-b.json"
PEER_SECONDS = 0.6


def best_plan_seconds(bench: Bench, *words: object, repeat: int) -> float:
    return float(min(bench.sortie("plan", *words, "--json").json["seconds"] for _ in range(repeat)))


def planning(bench: Bench) -> Iterator[Figure]:
    for planner in ("cbba:times=frozen,bundle=10", "cbba"):
        seconds = best_plan_seconds(bench, PEER_FILE, "--planner", planner, repeat=20)
        peer = f"CBBA-Python, quoted and not run here: 600 ms, {PEER_SECONDS / seconds:.0f} times"
        yield Figure(
            f"10 UAVs, 100 targets: `plan 10x100-b.json --planner {planner}`",
            f"{seconds * 1e3:.2f} ms",
            "at most 3 ms",
            seconds <= 0.003,
            peer if "frozen" in planner else "",
        )
    planes = ("plane", "plane --seed 2", "plane --bases 1", "plane --bases 1 --seed 2")
    airs = ("air", "air --sams 100", "air --sams 0", "air --grid", "air --grid --sams 0")
    for family in (*planes, "plane --fuel 120 --success 0.5 --sams 10", "graph", *airs):
        words = ["generate", *family.split(), "--uavs", "100", "--targets", "2000"]
        path = bench.save("large.json", *words)
        run = bench.sortie("plan", path, "--planner", "cbba", "--json")
        name = f"`{' '.join(words)}`, then `plan --planner cbba`"
        measured = (
            f"{run.seconds:.2f} s, {run.megabytes:.0f} MB, {run.json['rounds']} rounds; "
            f"score {run.json['score']:.0f}"
        )
        met = run.seconds <= 5 and run.megabytes <= 200 and run.json["converged"]
        if family.startswith("plane"):
            yield Figure(name, measured, "at most 5 s and 200 MB", met)
        else:
            yield Figure(name, measured)
    words = ["generate", "air", "--uavs", "1000", "--targets", "10000", "--sams", "100"]
    run = bench.sortie("run", bench.save("large.json", *words), "--episodes", 1, "--json")
    yield Figure(
        f"`{' '.join(words)}`, then `run --episodes 1` with its default planner",
        f"{run.seconds:.2f} s, {run.megabytes:.0f} MB, by `{run.json['planner']}`",
        "within 1 GB",
        run.megabytes <= 1000,
    )


def episodes(bench: Bench) -> Iterator[Figure]:
    def instructions(planner: str) -> float:
        words = ["run", "scenarios/seven-targets.json", "--threads", 1, "--planner", planner]
        few, many = (bench.instructions(*words, "--episodes", count)[0] for count in (1, 100_001))
        return (many - few) / 100_000

    own, baseline = instructions("cbba"), instructions("random")
    yield Figure(
        "An episode of `run seven-targets.json --planner cbba`, over 100,000",
        f"{own:.0f} instructions",
        "at most 3 times `random`",
        own <= 3 * baseline,
        f"`random`: {baseline:.0f}, {own / baseline:.2f} times",
    )
    # At resolution 1 the ticks are so coarse that events fall together, and so there are fewer.
    for coarse in (10, 1):
        paths = [
            bench.save(f"ticks-{fine}.json", "generate", "plane", "--resolution", fine)
            for fine in (coarse, 1000 * coarse)
        ]
        words = ("--episodes", 20_000, "--threads", 1)
        rough, smooth = bench.race(*(partial(bench.sortie, "run", path, *words) for path in paths))
        ratio = smooth.seconds / rough.seconds
        yield Figure(
            f"`generate plane --resolution {1000 * coarse}`, then `run --episodes 20000`",
            f"{smooth.seconds:.2f} s on one thread",
            "at most 2 times the coarse ticks",
            ratio <= 2,
            f"`--resolution {coarse}`: {rough.seconds:.2f} s, {ratio:.2f} times",
        )
    if bench.data:
        path = bench.save(
            "r101.json", "import", "toptw", bench.data / "toptw/r101.txt", "--uavs", 4
        )
        run = bench.sortie("run", path, "--episodes", 10_000, "--json", repeat=3)
        yield Figure(
            "`import toptw r101.txt --uavs 4`, then `run --episodes 10000`",
            f"{run.seconds:.2f} s; return {run.json['mean']:.0f}",
        )


def quality(bench: Bench) -> Iterator[Figure]:
    with (ROOT / "test/reference/values.csv").open() as rows:
        optima = {row["file"]: float(row["optimal"]) for row in csv.DictReader(rows)}
    for name in ("seven-targets.json", "ten-targets.json"):
        run = bench.sortie("run", f"scenarios/{name}", "--episodes", 1e6, "--json").json
        share = run["mean"] / optima[f"scenarios/{name}"]
        yield Figure(
            f"`run {name} --planner cbba`",
            f"{run['mean']:.1f}, with {run['uavs_lost']:g} UAVs lost",
            "80% of the optimum, none lost",
            share >= 0.8 and run["uavs_lost"] == 0,
            f"the optimum: {optima[f'scenarios/{name}']:.1f}, {share:.1%}",
        )
    words = ["run", "scenarios/ten-targets.json", "--episodes", 20_000, "--json", "--planner"]
    whole, lossy = (bench.sortie(*words, f"cbba:drop={drop}").json for drop in (0, 0.5))
    yield Figure(
        "`run ten-targets.json --planner cbba:drop=0.5`",
        f"{lossy['mean']:.0f} ± {lossy['stderr']:.0f}; {lossy['conflicts']:.1f} conflicts",
        "visibly below no loss",
        whole["mean"] - lossy["mean"] > 4 * (whole["stderr"] + lossy["stderr"]),
        f"`drop=0`: {whole['mean']:.0f} ± {whole['stderr']:.0f}",
    )
    answers = json.loads((ROOT / "test/reference/cbba/expected.json").read_text())
    same = 0
    for name, answer in answers.items():
        planner = f"cbba:times=frozen,bundle={answer['bundle']}"
        plan = bench.sortie(
            "plan", f"test/reference/cbba/{name}.json", "--planner", planner, "--json"
        )
        same += [route["targets"] for route in plan.json["routes"]] == answer["routes"]
    yield Figure(
        "`plan --planner cbba:times=frozen,bundle=N` gives CBBA-Python's routes",
        f"{same} of {len(answers)} scenarios",
        "all",
        same == len(answers),
    )


def measure(bench: Bench) -> Iterator[Figure]:
    yield from planning(bench)
    yield from episodes(bench)
    yield from quality(bench)
