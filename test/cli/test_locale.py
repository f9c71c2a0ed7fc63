"""A comma-decimal locale changes nothing, in the program or in one that embeds the library."""

import os
import subprocess
import sys

import pytest

EMBEDDED = """
import locale, sys, sortie
locale.setlocale(locale.LC_ALL, "")
result = sortie.run("two-targets", "cbba:risk=0.25", set={"slip": 0.15})
print(locale.localeconv()["decimal_point"], result["mean"], result["fingerprint"])
"""


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return os.environ | {"LOCPATH": str(folder), "LC_ALL": "de_DE"}


def test_numbers_keep_their_point(sortie, german):
    words = ("run", "two-targets", "--planner", "cbba:risk=0.25", "--set", "slip=0.15")
    plain, foreign = sortie.json(*words), sortie.json(*words, env=german)
    assert foreign | {"seconds": 0} == plain | {"seconds": 0}

    package = {"PYTHONPATH": os.path.join(os.path.dirname(sortie.path), "python")}
    printed = subprocess.check_output([sys.executable, "-B", "-c", EMBEDDED], env=german | package)
    assert printed.decode().split() == [",", str(plain["mean"]), plain["fingerprint"]]
