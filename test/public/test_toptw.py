"""CBBA on the public team orienteering files."""

import csv

import pytest


def test_every_file_plans_and_earns_its_score(sortie, data, tmp_path):
    folder = data / "toptw"
    with (folder / "best-known.csv").open() as rows:
        best = {(row["instance"], int(row["vehicles"])): row for row in csv.DictReader(rows)}
    files = sorted(folder.glob("*.txt"))
    assert files
    for index, file in enumerate(files):
        uavs = 4 - index % 4
        path = tmp_path / "mission.json"
        path.write_text(sortie("import", "toptw", file, "--uavs", uavs).stdout)
        plan = sortie.json("plan", path)
        run = sortie.json("run", path, "--episodes", 1)
        assert plan["converged"], file.name
        assert run["mean"] == pytest.approx(plan["score"]), file.name
        assert run["uavs_lost"] == run["replans"] == 0, file.name
        assert 0 < plan["score"] <= 1.02 * float(best[file.stem, uavs]["best_known"]), file.name
