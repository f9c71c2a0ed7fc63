"""Builds things outside the tree, as users do."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Program

BUILD = Path(Program.path).parent


def shell(script, cwd, status=0, **variables):
    """Runs bash commands with some more environment variables, and returns what they print."""
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, f"{done.stdout[-1000:]}\n{done.stderr}"
    return done.stdout if status == 0 else done.stderr


def build_plugin(source, folder, packages=BUILD, compiler="cc -std=c11"):
    """Compiles a file of ours or of the test's in `folder`, with nothing but pkg-config's flags."""
    source = ROOT / source
    shell(
        f"{compiler} -O1 -Wall -Werror -shared -fPIC {shlex.quote(str(source))} "
        f"-o {source.stem}.so $(pkg-config --cflags --libs sortie)",
        folder,
        PKG_CONFIG_PATH=packages,
    )
    return folder / f"{source.stem}.so"


def source_files():
    """The files that git tracks. Skips the test in an unpacked tarball."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return shell("git ls-files -z", ROOT).split("\0")[:-1]
