"""`search` on TOPTW files, confirmed by the simulator and by a checker that reads the original."""

import csv
import runpy

import pytest


@pytest.mark.parametrize(
    ("name", "uavs"), [("c103", 3), ("c205", 1), ("r107", 4), ("r203", 2), ("pr07", 2)]
)
def test_routes_are_legal_and_near_the_best_known(sortie, root, data, name, uavs):
    checker = runpy.run_path(str(root / "bench/peers/toptw_checker.py"))
    original = data / "toptw" / f"{name}.txt"
    scenario = sortie("import", "toptw", original, "--uavs", uavs).stdout
    planner = ("-", "--planner", "search:budget=6e7")
    plan = sortie.json("plan", *planner, stdin=scenario)
    flown = sortie.json("run", *planner, "--episodes", 1, stdin=scenario)
    assert checker["checked_score"](original, plan) == plan["score"] == flown["mean"]
    assert flown["replans"] == 0

    rows = csv.reader((data / "toptw/best-known.csv").read_text().splitlines())
    best = next(float(row[2]) for row in rows if row[:2] == [name, str(uavs)])
    assert plan["score"] >= 0.98 * best
