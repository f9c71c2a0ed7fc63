"""`packages` and `rollout`, as the program offers them."""

import pytest


def test_packages_is_the_default_where_there_are_weasels(sortie):
    assert sortie.json("run", "air-campaign", "--episodes", 2)["planner"] == "packages"


def test_a_package_that_could_never_form_is_refused(sortie):
    done = sortie("run", "air-package", "--planner", "packages:weasels=2", status=2)
    assert "weasels=2, but the scenario has 1" in done.stderr


def test_a_plan_of_packages_can_be_flown(sortie, tmp_path):
    sure = ["--set", "sams.*.kill=0", "--set", "targets.*.success=1"]
    sure += ["--set", "targets.*.hidden=false", "--set", "targets.*.hide=0"]
    path = tmp_path / "plan.json"
    plan = sortie.json("plan", "air-campaign", "--out", path, *sure)
    flown = sortie.json("run", "air-campaign", "--planner", f"follow:plan={path}", *sure)
    assert plan["score"] > 0
    assert flown["mean"] == pytest.approx(plan["score"])


def test_rollout_reassigns_packages_on_the_campaign_at_any_thread_count(sortie):
    words = ["run", "air-campaign", "--planner", "rollout:budget=600", "--episodes", 3]
    one, two = (sortie.json(*words, "--threads", threads) for threads in (1, 2))
    assert one["overrides"] > 0
    assert one["fingerprint"] == two["fingerprint"]


def test_rollout_shows_the_routes_of_a_large_team(sortie):
    plan = sortie.json("plan", "air-campaign", "--planner", "rollout")
    assert sum(len(route["targets"]) for route in plan["routes"]) > 0
    assert plan["packages"] > 0


def test_a_budget_in_seconds_cannot_be_solved_exactly(sortie):
    planner = "rollout:seconds=0.001"
    assert sortie.json("run", "two-targets", "--planner", planner, "--episodes", 3)["futures"] > 0
    assert "clock" in sortie("solve", "two-targets", "--planner", planner, status=2).stderr


def test_an_unknown_base_lists_the_known_ones(sortie):
    done = sortie("run", "two-targets", "--planner", "rollout:base=cbab", status=2)
    assert "cbba" in done.stderr


def test_the_worst_case_is_safer_where_the_truth_is_at_its_worst(sortie):
    words = ["solve", "air-package", "--set", "sams.*.kill=0.9", "--set", "sams.*.suppress=0.5"]
    words += ["--believe", "sams.*.kill=0..0.9", "--planner"]
    worst = sortie.json(*words, "rollout:aim=worst")["value"]
    assert worst >= 0
    assert worst > sortie.json(*words, "rollout")["value"]


def test_rollout_says_when_its_budget_left_a_decision_to_the_base(sortie):
    words = ["run", "seven-targets", "--episodes", 50, "--planner"]
    starved = sortie.json(*words, "rollout:budget=1,listing=0")
    assert starved["over_budget"] > 1
    assert starved["mean"] == sortie.json(*words, "cbba")["mean"]
    assert sortie.json(*words, "rollout")["over_budget"] == 0
