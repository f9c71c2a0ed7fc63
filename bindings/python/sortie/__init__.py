"""Sortie simulates, plans and solves UAV target assignment.

`sortie.batch` (NumPy) and `sortie.gym` (Gymnasium) hold the environments."""

from ._commands import learn, load, plan, run, solve
from ._errors import BadInput, Error
from ._library import library as _library
from ._planner import Planner, Uav, View
from ._session import Changes, Scenario, scenarios

__version__: str = _library.sortie_session_version().decode()

__all__ = [
    "BadInput",
    "Changes",
    "Error",
    "Planner",
    "Scenario",
    "Uav",
    "View",
    "learn",
    "load",
    "plan",
    "run",
    "scenarios",
    "solve",
]
