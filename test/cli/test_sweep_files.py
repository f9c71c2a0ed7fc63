"""No database mixes two versions of a plan, a policy or a plug-in."""

import json
import os
import shutil
import signal

from sweeping import make_study  # noqa: F401


def test_files_that_change_during_a_sweep(study, sortie):
    plan, rebuilt, written = (study.folder / name for name in ("plan.json", "faulty.so", "w.so"))
    sortie("plan", "two-targets", "--out", plan)
    study.build_plugin()
    shutil.copy(rebuilt, written)
    planners = ["follow:plan=plan.json", "./w.so", "./faulty.so", "random"]
    process = study.write(planners=planners, episodes=10**9).start("--threads", 1)
    study.await_results(process)

    before, text = plan.stat(), plan.read_text()
    plan.write_text(text.replace("\n", " "))  # neither its size nor its date shows the edit
    os.utime(plan, ns=(before.st_atime_ns, before.st_mtime_ns))
    rebuilt.unlink()  # as a linker does, which leaves the loaded version whole
    rebuilt.write_text("another version")
    with written.open("ab") as plugin:
        plugin.write(b"more")
    study.await_true(process, "SELECT count(failure) > 1 FROM cells")
    process.send_signal(signal.SIGINT)
    process.communicate()
    rows = study.rows()
    assert [row["status"] for row in rows] == ["failed", "failed", "partial", "partial"]
    assert "plan.json changed while the sweep ran" in rows[0]["failure"]

    plan.write_text(text)
    resumed = study.write(planners=planners[:1], episodes=1).sweep("--json")
    assert json.loads(resumed.stdout)["episodes"] == 0
    assert study.rows()[0]["status"] == "done"


def test_files_that_keep_their_contents_fail_nothing(study, sortie):
    plan, plugin = study.folder / "plan.json", study.folder / "faulty.so"
    sortie("plan", "two-targets", "--out", plan)
    study.build_plugin()
    planners = ["follow:plan=plan.json", "./faulty.so"]
    process = study.write(planners=planners, episodes=10**9).start("--threads", 1)
    study.await_results(process)
    for path in (plan, plugin):
        path.touch()
        path.chmod(0o700)
        os.link(path, f"{path}.backup")
    os.replace(shutil.copy(plan, study.folder / "copy"), plan)
    process.send_signal(signal.SIGINT)  # the task under way is still checked and recorded
    process.communicate()
    assert [row["status"] for row in study.rows()] == ["partial", "partial"]


def test_a_file_that_a_policy_names_is_watched_too(study, sortie):
    here = {"cwd": study.folder}
    sortie("plan", "two-targets.json", "--out", "plan.json", **here)
    learner = ["--learner", "icca:planner=[follow:plan=plan.json]", "--steps", 10]
    sortie("learn", "two-targets.json", *learner, "--out", "policy.json", **here)
    study.write(planners=["policy:file=policy.json"], episodes=5).sweep(**here)
    with (study.folder / "plan.json").open("a") as plan:
        plan.write("\n")
    assert json.loads(study.sweep("--json", **here).stdout)["episodes"] == 5


def test_a_policy_is_found_beside_the_sweep_and_compared_on_a_resume(study, sortie):
    policy = study.folder / "slip=0.json"
    study.write(planners=["policy:file=slip=0.json"], episodes=20)
    for steps in (10, 2000):
        sortie("learn", "two-targets", "--learner", "q", "--steps", steps, "--out", policy)
        assert json.loads(study.sweep("--json").stdout)["episodes"] == 20
        alone = sortie.json(
            "run", "two-targets", "--planner", f"policy:file={policy}", "--episodes", 20
        )
        assert [row["fingerprint"] for row in study.rows()] == [alone["fingerprint"]]
