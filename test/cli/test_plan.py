"""The plan command, plan files and the planner that follows them."""

import json
import math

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
    assert plan["score"] == pytest.approx(0.8 * 100 - 6)
    assert plan["routes"][0] == {
        "uav": "striker-1",
        "targets": ["depot"],
        "starts": [3],
        "nodes": ["west", "base"],
    }
    assert plan["idle"] == ["striker-2", "weasel"]
    assert [left["target"] for left in plan["unassigned"]] == ["mobile"]
    assert "likeliest outcome" in sortie("plan", AIR, "--planner", planner).stdout


def test_a_plan_of_format_2_is_flown_as_written(sortie):
    planner = "follow:plan=test/stored/plan-2.json"
    retries = 100 * (1 - 0.2**3) - (5 + 0.2 + 0.2**2)
    never_home = -1 - 150
    changes = ["--set", "uavs.striker.shots=5"]
    for command, key in [("solve", "value"), ("plan", "score")]:
        found = sortie.json(command, AIR, "--planner", planner, *changes)
        assert found[key] == pytest.approx(retries + never_home)


def one_target(horizon, target, uav=None, **top):
    """A base "b", and a target "t" worth 100 at "n", one tick away."""
    nodes = [{"id": "b", "x": 0, "y": 0, "base": True}, {"id": "n", "x": 1, "y": 0}]
    uavs = [{"id": "u", "base": "b", "loss": 1000} | (uav or {})]
    targets = [{"id": "t", "at": "n", "reward": 100} | target]
    return {"horizon": horizon, "nodes": nodes, "uavs": uavs, "targets": targets} | top


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    return file


HIDES = {"duration": 1, "emerge": 0.5, "hide": 0.3, "window": [2, 3]}
RETRY = {"success": 0.5, "retry": True}


@pytest.mark.parametrize("planner", ["cbba", "packages", "search:budget=1000"])
@pytest.mark.parametrize(
    ("mission", "value"),
    [
        (one_target(4, HIDES), 100 * (0.7 * 0.7 + 0.3 * 0.5)),
        (one_target(5, RETRY), 100 * (1 - 0.5**4)),
        (one_target(5, RETRY | {"duration": 1}), 100 * (1 - 0.5**3)),
        # These go on for longer than a price counts.
        (one_target(200, RETRY | {"success": 0.01}), 100 * (1 - 0.99**199)),
        (one_target(200, {"hidden": True, "emerge": 0.01, "duration": 1}), 100 * (1 - 0.99**198)),
        # It leaves as soon as it has hit, also where it could have stayed aloft.
        (one_target(5, RETRY, fuel_cost=1), 93.75 - (2 + 0.5 + 0.25 + 0.125)),
        (one_target(3, RETRY, fuel_cost=1, must_land=False), 87.5 - (2 + 0.5)),
        (one_target(5, {"hidden": True, "emerge": 0.5, "duration": 1}), 100 * (1 - 0.5**3)),
    ],
)
def test_a_saved_plan_keeps_its_retries_and_waits(sortie, write, root, planner, mission, value):
    scenario, saved = write("mission.json", mission), write("plan.json", {})
    plan = sortie.json("plan", scenario, "--planner", planner, "--out", saved)
    schema = json.loads((root / "scenarios/schema/plan.schema.json").read_text())
    jsonschema.validate(json.loads(saved.read_text()), schema)
    flown = sortie.json("solve", scenario, "--planner", f"follow:plan={saved}")
    assert (plan["score"], plan["stderr"]) == (pytest.approx(value), 0)
    assert flown["value"] == pytest.approx(value)
    assert json.loads(saved.read_text())["format"] == 1 + ("until" in saved.read_text())


@pytest.mark.parametrize("planner", ["cbba", "packages"])
def test_a_slip_costs_no_retry_where_time_is_spare(sortie, write, planner):
    mission = one_target(30, RETRY | {"duration": 1}, {"shots": 2}, slip=0.2)
    plan = sortie.json("plan", write("mission.json", mission), "--planner", planner)
    assert plan["score"] == pytest.approx(75, abs=0.25)


def test_a_package_that_sets_out_from_its_depot_is_saved_in_order(sortie, write):
    mission = one_target(9, {"success": 0.8, "duration": 0}, {"shots": 1})
    mission["nodes"][0]["refuel"] = True
    mission["nodes"].append({"id": "c", "x": 0, "y": 1, "base": True})
    mission["targets"].append({"id": "behind", "at": "n", "reward": 100})
    plan = sortie.json("plan", write("mission.json", mission), "--planner", "packages")
    assert (plan["score"], plan["routes"][0]["nodes"]) == (pytest.approx(80), ["n", "b"])


def test_the_plan_for_air_package_is_worth_no_less_than_its_packages_are_priced_at(sortie):
    assert 245.9 <= sortie.json("plan", AIR)["score"] <= sortie.json("solve", AIR)["value"]


OUT, STRIKE, HOME = {"go": "n"}, {"engage": "t"}, {"go": "b"}
TIMED = {"duration": 1}


@pytest.mark.parametrize(
    ("mission", "orders", "value"),
    [
        (one_target(4, HIDES), [OUT, STRIKE, HOME], 64),
        (one_target(4, TIMED), [OUT, STRIKE | {"tick": 3}, HOME], 0),
        (one_target(4, TIMED), [OUT, STRIKE, HOME | {"tick": 9}], 100),
        (one_target(4, TIMED, fuel_cost=1), [OUT | {"tick": 3}, HOME], 0),
        (one_target(9, RETRY, {"fuel": 3}), [OUT, STRIKE | {"until": 9}, HOME], 75),
        # After a slip it stays on the ground. A slip on the way home is the plan's own risk.
        (one_target(3, TIMED, slip=0.5), [OUT, STRIKE, HOME], 0.5 * (100 - 0.5 * 1000)),
        # With no flight home to miss, it is flown as written.
        (one_target(2, TIMED), [OUT, STRIKE], 100 - 1000),
        (one_target(2, TIMED, must_land=False), [OUT, STRIKE, HOME], 100),
    ],
)
def test_follow_starts_nothing_that_would_miss_the_flight_home(
    sortie, write, mission, orders, value
):
    planner = f"follow:plan={write('plan.json', route(*orders, uav='u'))}"
    flown = sortie.json("solve", write("mission.json", mission), "--planner", planner)
    assert flown["value"] == pytest.approx(value)


def test_a_uav_that_turned_back_flies_its_next_sortie(sortie, write):
    mission = one_target(9, TIMED | {"window": [7, 7]}, {"fuel": 3})
    mission["nodes"][0]["refuel"] = True
    mission["nodes"].append({"id": "far", "x": 3, "y": 0})
    plan = route(OUT, {"go": "far"}, HOME, OUT | {"tick": 6}, STRIKE, HOME, uav="u")
    planner = f"follow:plan={write('plan.json', plan)}"
    assert sortie.json("solve", write("m.json", mission), "--planner", planner)["value"] == 100


def test_the_score_is_true_whatever_the_planner_believes(sortie, write):
    scenario = write("mission.json", one_target(3, {"success": 0.5}))
    plan = sortie.json("plan", scenario, "--believe", "targets.t.success=0.9")
    assert (plan["score"], plan["believed_score"]) == pytest.approx((50, 90))
    nominal = sortie.json("plan", scenario, "--planner", "cbba:model=nominal")
    assert nominal["score"] == pytest.approx(50)
    assert "believed_score" not in nominal


def test_a_planner_without_routes_gets_the_score_of_the_orders_that_are_saved(sortie, write):
    scenario = write("mission.json", one_target(2, {"success": 0.6}))
    plan = sortie.json("plan", scenario, "--planner", "optimal")
    assert (plan["likeliest"], plan["score"]) == (True, pytest.approx(60))


def test_a_sampled_score_is_tight_and_repeatable(sortie, follow, root, tmp_path):
    path, scenario = tmp_path / "saved.json", "scenarios/air-campaign.json"
    plan = sortie.json("plan", scenario, "--out", path, "--threads", 1)
    rewards = sum(t["reward"] for t in json.loads((root / scenario).read_text())["targets"])
    assert 0 < 4 * plan["stderr"] < rewards / 100
    assert sortie.json("plan", scenario, "--threads", 3)["score"] == plan["score"]
    run = json.loads(follow(path.read_text(), scenario, "--episodes", 5000, "--seed", 2).stdout)
    assert abs(run["mean"] - plan["score"]) <= 4 * math.hypot(run["stderr"], plan["stderr"])


def test_a_sampled_score_allows_for_a_loss_too_rare_to_be_seen(sortie, write):
    site = {"id": "s", "x": 1, "y": 0, "range": 0.1, "kill": 1e-7}
    mission = one_target(2, {}, {"loss": 1e4}, sams=[site])
    # These only make it too large to solve.
    bystander = {"at": "n", "reward": 0, "success": 0, "hide": 0.5, "emerge": 0.5}
    mission["targets"] += [bystander | {"id": f"t{k}"} for k in range(20)]
    plan = sortie.json("plan", write("mission.json", mission))
    assert plan["episodes"] > 0
    assert plan["ci95"][0] < 100 - 1e-7 * (100 + 2e4) < plan["ci95"][1]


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
        (route({"go": "west", "until": 3}), 'only an "engage" has one'),
        (route({"go": "west"}, {"tick": 3, "engage": "depot", "until": 2}), "orders[1].until"),
        (route(uav="striker"), 'did you mean "striker-1"'),
        ({"routes": route({"go": "west"})["routes"] * 2}, "already has a route"),
        (route() | {"format": 3}, "format"),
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
