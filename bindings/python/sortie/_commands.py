"""The program's commands, each returning what it prints with --json."""

import os
import warnings
from typing import Any

from ._errors import BadInput, whole
from ._library import library
from ._planner import Planner
from ._session import MAX_EPISODE, Changes, Scenario, Session, encode, encode_spec

Spec = str | os.PathLike[str]


def load(scenario: Scenario, *, set: Changes = None) -> dict[str, Any]:
    """Checks a scenario and returns it as plain data, which every function here accepts."""
    return Session(scenario, set).json(library.sortie_session_scenario)


def run(
    scenario: Scenario,
    planner: Spec | Planner | None = None,
    *,
    episodes: int = 1000,
    first: int = 0,
    rows: bool = False,
    set: Changes = None,
    believe: Changes = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | None = None,
) -> dict[str, Any]:
    """Simulates episodes. With `rows`, the result has a row for each of them too."""
    session = Session(scenario, set, believe, seed, threads, memory)
    result = session.json(
        library.sortie_session_run,
        session.name(planner),
        whole("episodes", episodes, 1, MAX_EPISODE),
        whole("first", first, 0, MAX_EPISODE),
        rows,
    )
    if not rows:
        del result["rows"]
    return result


def solve(
    scenario: Scenario,
    planner: Spec | Planner | None = None,
    *,
    method: str | None = None,
    set: Changes = None,
    believe: Changes = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | None = None,
) -> dict[str, Any]:
    """Finds the exact optimal expected return, or that of a planner."""
    session = Session(scenario, set, believe, seed, threads, memory)
    if believe and planner is None:
        warnings.warn("believe has no effect on the optimum; name a planner", stacklevel=2)
    return session.json(library.sortie_session_solve, session.name(planner), encode(method))


def plan(
    scenario: Scenario,
    planner: Spec | Planner | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    set: Changes = None,
    believe: Changes = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | None = None,
) -> dict[str, Any]:
    """Gives the routes from tick 0. `out` saves them, for "follow:plan=FILE"."""
    session = Session(scenario, set, believe, seed, threads, memory)
    return session.json(library.sortie_session_plan, session.name(planner), encode(out))


def learn(
    scenario: Scenario,
    learner: Spec = "icca",
    *,
    planner: Spec | Planner | None = None,
    steps: int = 100_000,
    runs: int = 1,
    episodes: int = 2000,
    points: int | None = None,
    out: str | os.PathLike[str] | None = None,
    set: Changes = None,
    believe: Changes = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | None = None,
) -> dict[str, Any]:
    """Trains a learner, with `planner` as its option of that name. `out` saves the policy of run
    0, for "policy:file=FILE"."""
    if out is not None and callable(planner):
        raise BadInput(
            "a policy file names its planner, and cannot hold a function; leave out `out`, or "
            "give the planner as a spec or a plug-in"
        )
    session = Session(scenario, set, believe, seed, threads, memory)
    spec = encode_spec(learner) or b""
    if name := session.name(planner):
        spec += b"%splanner=[%s]" % (b"," if b":" in spec else b":", name)
    for line in session.call(library.sortie_session_review_learner, spec).splitlines():
        warnings.warn(line.decode(errors="replace"), stacklevel=2)
    return session.json(
        library.sortie_session_learn,
        spec,
        whole("steps", steps, 0, 10**12),
        whole("runs", runs, 1, 10**6),
        whole("episodes", episodes, 1, 10**9),
        0 if points is None else whole("points", points, 1, 100),
        encode(out),
    )
