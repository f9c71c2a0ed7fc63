"""Fixtures for the tests that drive the program."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


class Program:
    """Runs `sortie` from the project's root and checks its exit status."""

    path = os.environ.get("SORTIE", str(ROOT / "build" / "sortie"))

    def __call__(self, *words, status=0, stdin=None, **options):
        done = subprocess.run(
            [self.path, *map(str, words)],
            input=stdin or "",
            capture_output=True,
            text=True,
            check=False,
            **{"cwd": ROOT, "timeout": 300, **options},
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)


@pytest.fixture(scope="session")
def sortie():
    return Program()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark files, for `make check-public`."""
    return Path(os.environ["SORTIE_DATA"])
