"""Checks routes against a TOPTW file itself, in exact arithmetic and with no help from Sortie."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any


def decimals_of(path: Path) -> int:
    return 2 if path.stem.startswith("pr") else 1


def checked_score(path: Path, plan: Any) -> float:
    """The score of `plan --json`, flown on direct legs; an error if a route breaks a rule."""
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()][2:]
    points = [[Fraction(field) for field in row] for row in rows]
    scale: int = 10 ** decimals_of(path)

    def travel(first: int, second: int) -> Fraction:
        square = sum((points[first][axis] - points[second][axis]) ** 2 for axis in (1, 2))
        return Fraction(math.isqrt(math.floor(square * scale**2)), scale)

    served: list[int] = []
    for route in plan["routes"]:
        here, now = 0, Fraction(0)
        for customer in (int(name.removeprefix("t")) for name in route["targets"]):
            now = max(now + travel(here, customer), points[customer][-2])
            if now > points[customer][-1] or customer in served:
                raise ValueError(f"{path.name}: customer {customer} is served late or twice")
            here, now = customer, now + points[customer][3]
            served.append(customer)
        if now + travel(here, 0) > points[0][-1]:
            raise ValueError(f"{path.name}: {route['uav']} is back too late")
    return float(sum(points[customer][4] for customer in served))
