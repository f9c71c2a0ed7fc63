"""The plan command, plan files and the planner that follows them."""

import json

import jsonschema
import pytest

AIR = "scenarios/air-package.json"


@pytest.fixture
def follow(sortie, tmp_path):
    def run(plan, scenario=AIR, *words, status=0):
        path = tmp_path / "plan.json"
        path.write_text(plan if isinstance(plan, str) else json.dumps(plan))
        planner = f"follow:plan={path}"
        return sortie("run", scenario, "--planner", planner, "--json", *words, status=status)

    return run


def route(*orders, uav="striker-1"):
    return {"routes": [{"uav": uav, "orders": list(orders)}]}


@pytest.mark.parametrize(
    "scenario", ["test/reference/cbba/5x30-b.json", "test/reference/small/00.json", AIR]
)
def test_a_saved_plan_earns_its_score(sortie, follow, root, tmp_path, scenario):
    path = tmp_path / "saved.json"
    plan = sortie.json("plan", scenario, "--planner", "cbba", "--out", path)
    schema = json.loads((root / "scenarios/schema/plan.schema.json").read_text())
    jsonschema.validate(json.loads(path.read_text()), schema)
    run = json.loads(follow(path.read_text(), scenario, "--episodes", 5000).stdout)
    assert plan["score"] > 0
    assert abs(run["mean"] - plan["score"]) <= 4 * run["stderr"] + 1e-9


def test_a_plan_of_format_1_is_flown_as_written(sortie):
    planner = "follow:plan=test/stored/plan-1.json"
    plan = sortie.json("plan", AIR, "--planner", planner)
    assert plan["likeliest"]
    assert plan["score"] == 100 - 6
    assert plan["routes"][0] == {
        "uav": "striker-1",
        "targets": ["depot"],
        "starts": [3],
        "nodes": ["west", "base"],
    }
    assert plan["idle"] == ["striker-2", "weasel"]
    assert [left["target"] for left in plan["unassigned"]] == ["mobile"]
    assert "likeliest outcome" in sortie("plan", AIR, "--planner", planner).stdout


def test_a_go_that_slips_is_given_again(follow):
    plan = route({"go": "west"}, {"engage": "depot"}, {"go": "base"})
    changes = ["--set", "slip=0.5", "--set", "horizon=90", "--episodes", 5000]
    run = json.loads(follow(plan, AIR, *changes).stdout)
    assert run["uavs_lost"] == 0
    assert abs(run["mean"] - (80 - 6)) < 4 * run["stderr"]


def test_it_waits_for_a_hidden_target_until_the_next_order_is_due(follow):
    out = [{"go": "gate"}, {"go": "north"}, {"engage": "mobile"}]
    plan = route(*out, {"tick": 5, "go": "gate"}, {"go": "base"})
    changes = ["sams.*.kill=0", "targets.mobile.hide=0", "targets.mobile.success=1"]
    words = [word for change in changes for word in ("--set", change)]
    run = json.loads(follow(plan, AIR, *words, "--episodes", 20_000).stdout)
    assert abs(run["mean"] - (400 * (1 - 0.6**5) - 7 - 0.6**4 * 0.4)) < 4 * run["stderr"]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (route({"go": "north"}), 'routes[0].orders[0].go: no edge leads from "base" to "north"'),
        (route({"go": "wset"}), 'did you mean "west"'),
        (route({"go": "base"}), "already at"),
        (route({"engage": "depot"}), 'give it a "go" first'),
        (route({"go": "west"}, {"engage": "depot"}, uav="weasel"), "only strikers"),
        (route({"tick": 3, "go": "west"}, {"tick": 2, "go": "base"}), "before the previous"),
        (route({"tick": 3}), 'either "go" or "engage"'),
        (route({"go": "west", "tik": 1}), 'did you mean "tick"'),
        (route(uav="striker"), 'did you mean "striker-1"'),
        ({"routes": route({"go": "west"})["routes"] * 2}, "already has a route"),
        (route() | {"format": 2}, "format"),
        ({"horizon": 3}, "not a plan file"),
        ('{"routes": [],}', "comma"),
    ],
)
def test_a_bad_plan_names_the_cause(follow, plan, message):
    assert message in follow(plan, status=2).stderr


def test_follow_needs_a_plan(sortie):
    assert "follow:plan=FILE" in sortie("run", AIR, "--planner", "follow", status=2).stderr


def test_the_output_never_replaces_an_input(sortie, root, tmp_path):
    path = tmp_path / "plan.json"
    text = (root / "test/stored/plan-1.json").read_text()
    path.write_text(text)
    sortie("plan", AIR, "--planner", f"follow:plan={path}", "--out", path, status=2)
    assert path.read_text() == text


def test_only_a_mission_has_routes(sortie):
    assert "only a mission" in sortie("plan", "scenarios/tracking.json", status=2).stderr


def test_a_pop_up_target_is_not_planned_for(sortie, root):
    path = root / "scenarios/pop-ups.json"
    unknown = {t["id"] for t in json.loads(path.read_text())["targets"] if t.get("known") is False}
    plan = sortie.json("plan", path, "--planner", "cbba")
    planned = {target for route in plan["routes"] for target in route["targets"]}
    assert unknown
    assert not unknown & (planned | {left["target"] for left in plan["unassigned"]})
    run = sortie.json("run", path, "--planner", "cbba", "--episodes", 200)
    assert run["mean"] - 4 * run["stderr"] > plan["score"]
