"""`run`, `describe` and what all commands share."""

import csv
import json
import os
import pty
import resource
import shutil
import signal
import statistics
import subprocess

import pytest

WINDY = "scenarios/seven-targets-windy.json"
RANDOM = ("run", WINDY, "--planner", "random")
ENDLESS = (*RANDOM, "--episodes", "1e13")


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("planner", ["random", "cbba", "cbba:drop=0.3,rounds=1"])
def test_threads_change_nothing(sortie, tmp_path, planner):
    results = []
    for threads in (1, 2, 7):
        rows = tmp_path / f"{threads}.csv"
        words = ("--planner", planner, "--episodes", 3000, "--threads", threads, "--csv", rows)
        result = sortie.json("run", WINDY, *words)
        del result["seconds"]
        results.append((result, rows.read_text()))
    assert results[0] == results[1] == results[2]


def test_rows_match_the_summary_and_lone_episodes(sortie, tmp_path):
    result = sortie.json(*RANDOM, "--episodes", 500, "--csv", tmp_path / "rows.csv")
    rows = read_rows(tmp_path / "rows.csv")
    returns = [float(row["return"]) for row in rows]
    assert [int(row["episode"]) for row in rows] == list(range(500))
    assert len(set(returns)) > 20
    assert result["mean"] == pytest.approx(statistics.fmean(returns))
    assert result["stderr"] == pytest.approx(statistics.stdev(returns) / 500**0.5)
    assert result["quantiles"]["p50"] == statistics.median_low(returns)
    assert returns[result["worst_episode"]] == min(returns)
    assert result["any_loss"] == sum(row["uavs_lost"] != "0" for row in rows) / 500
    assert result["targets_done"] == pytest.approx(sum(result["completion"].values()))
    assert result["losses"] == {"uav": result["uavs_lost"]}
    for episode in (0, 137, 499):
        alone = sortie.json(*RANDOM, "--first", episode, "--episodes", 1)
        assert alone["mean"] == returns[episode]
        assert alone["fuel_used"] == int(rows[episode]["fuel_used"])


def test_rows_on_stdout_are_only_rows(sortie):
    done = sortie(*RANDOM, "--episodes", 3, "--csv", "-")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["episode", "0", "1", "2"]
    assert "fingerprint" in done.stderr


def test_seeds_differ(sortie):
    assert len({sortie.json(*RANDOM, "--seed", seed)["fingerprint"] for seed in range(4)}) == 4


def test_a_trace_accounts_for_the_return(sortie, tmp_path):
    path = tmp_path / "trace.jsonl"
    result = sortie.json(*RANDOM, "--episodes", 20, "--trace", path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    returns = [line["return"] for line in lines if line["event"] == "END"]
    assert statistics.fmean(returns) == pytest.approx(result["mean"])
    rewards = sum(line.get("reward", 0) for line in lines)
    assert rewards / 20 - result["fuel_used"] == pytest.approx(result["mean"])


def test_a_scenario_comes_from_stdin(sortie, root):
    piped = sortie.json("run", "-", "--planner", "random", stdin=(root / WINDY).read_text())
    assert piped["fingerprint"] == sortie.json(*RANDOM)["fingerprint"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rnu"], 'did you mean "run"'),
        (["run"], "usage: sortie run FILE"),
        (["run", WINDY, "extra"], 'unexpected "extra"'),
        ([*RANDOM, "--epsiodes", "5"], "did you mean --episodes"),
        ([*RANDOM, "--episodes"], "needs a value"),
        ([*RANDOM, "--episodes", "0"], "--episodes must be a whole number from 1"),
        ([*RANDOM, "--episodes", "1,000"], 'not "1,000"'),
        ([*RANDOM, "--seed", "-1"], "--seed must be"),
        ([*RANDOM, "--memory", "lots"], "500M or 2G"),
        (["run", WINDY, "--planner", "CBBA"], "letter case"),
        (["run", WINDY, "--planner", "cbba:bundel=2"], 'did you mean "bundle"'),
        (["run", WINDY, "--planner", "cbba:bundle"], "has no value"),
        (["run", WINDY, "--planner", "cbba:bundle=1,bundle=2"], "given twice"),
        (["run", WINDY, "--planner", "cbba:times=slow"], "one of shift|frozen"),
        (["run", WINDY, "--planner", "rollout:base=[cbba"], "brackets"),
        (["run", "nowhere.json"], "nowhere.json"),
    ],
)
def test_bad_usage_names_the_cause(sortie, words, message):
    done = sortie(*words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_an_output_never_replaces_an_input(sortie, root, tmp_path):
    scenario = shutil.copy(root / WINDY, tmp_path / "mine.json")
    (tmp_path / "link").symlink_to(scenario)
    plan = tmp_path / "plan.json"
    sortie("plan", scenario, "--out", plan)
    before = scenario.read_bytes(), plan.read_bytes()
    sortie("run", scenario, "--csv", tmp_path / "link", status=2)
    sortie("run", scenario, "--planner", f"follow:plan={plan}", "--trace", plan, status=2)
    sortie("run", scenario, "--csv", tmp_path / "a", "--trace", f"{tmp_path}/./a", status=2)
    assert (scenario.read_bytes(), plan.read_bytes()) == before


def test_a_failed_write_keeps_the_old_file(sortie, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("old")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    done = sortie(*RANDOM, "--episodes", 9999, "--csv", rows, status=1, preexec_fn=fill_the_disk)
    assert "cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_and_a_full_disk_are_failures(sortie, root):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full:
        for stdout in (writer, full):
            done = subprocess.run(
                [sortie.path, *RANDOM], cwd=root, stdout=stdout, stderr=subprocess.PIPE, check=False
            )
            assert (done.returncode, b"cannot write" in done.stderr) == (1, True)


def test_a_terminal_shows_progress_and_ctrl_c_leaves_only_a_partial_file(sortie, root, tmp_path):
    ours, theirs = pty.openpty()
    command = [sortie.path, *ENDLESS, "--threads", "1", "--csv", tmp_path / "rows.csv"]
    with subprocess.Popen(command, cwd=root, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"s left" not in shown:
            shown += os.read(ours, 999)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv.partial"]


def test_describe(sortie):
    assert {"random", "cbba", "follow"} <= {p["name"] for p in sortie.json("describe")["planners"]}
    automata = sortie.json("describe", WINDY)["automata"]
    assert {row["to"] for row in automata["uav"]} == {"BASE", "INGRESS", "EGRESS", "DEAD"}
    assert "uav and target move together on TARGET_ENGAGE" in sortie("describe", WINDY).stdout
    dot = sortie("describe", WINDY, "--dot").stdout
    assert dot.count("->") == sum(map(len, automata.values()))
