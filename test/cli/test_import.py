"""`import` writes a scenario that loads, or nothing."""


def test_a_file_that_makes_no_scenario_is_refused(sortie):
    dead_end = "numStates 3\nnumActions 1\ntransition 0 0 1 5 1\ndiscount 0.9\n"
    done = sortie("import", "transitions", "-", stdin=dead_end, status=2)
    assert "<stdin>, as imported" in done.stderr
    assert not done.stdout
    mended = sortie("import", "transitions", "-", stdin=dead_end + "end 1 2\n").stdout
    assert sortie.json("solve", "-", stdin=mended)["value"] == 5
