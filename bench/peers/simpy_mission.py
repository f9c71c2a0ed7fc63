"""The baseline: a mission under random orders, written plainly in SimPy.

It covers the keys that ten-targets uses: edges of length 1, fuel, windows, success and retry.
usage: simpy_mission.py FILE EPISODES
"""

import json
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import simpy


class Mission:
    def __init__(self, scenario: dict[str, Any]) -> None:
        self.scenario = scenario
        self.bases = {node["id"] for node in scenario["nodes"] if node.get("base")}
        self.neighbours = defaultdict(list)
        for edge in scenario["edges"]:
            self.neighbours[edge["from"]].append(edge["to"])
            self.neighbours[edge["to"]].append(edge["from"])
        self.targets_at = defaultdict(list)
        for target in scenario["targets"]:
            self.targets_at[target["at"]].append(target)
        self.orders = 0
        self.total = 0.0
        self.done: set[str] = set()
        self.missed_at: dict[str, int] = {}

    def engage(self, node: str, now: int) -> None:
        for target in self.targets_at[node]:
            name = target["id"]
            opens, closes = target.get("window", (0, now))
            # A UAV that arrives in the same tick as a miss still has its own try.
            if name in self.done or self.missed_at.get(name, now) < now:
                continue
            if not opens <= now <= closes:
                continue
            if random.random() < target["success"]:
                self.done.add(name)
                self.total += target["reward"]
            elif not target.get("retry"):
                self.missed_at[name] = now

    def fly(self, env: Any, uav: dict[str, Any]) -> Iterator[Any]:
        node, fuel = uav["base"], uav["fuel"]
        while env.now < self.scenario["horizon"]:
            self.orders += 1
            goal = random.choice([node, *self.neighbours[node]]) if fuel else node
            airborne = goal != node or node not in self.bases
            yield env.timeout(1)
            if airborne:
                node, fuel = goal, fuel - 1
                self.total -= self.scenario["fuel_cost"]
                if fuel == 0 and node not in self.bases:
                    break
                self.engage(node, env.now)
        if node not in self.bases:
            self.total -= uav["loss"]

    def episode(self) -> float:
        self.total, self.done, self.missed_at = 0.0, set(), {}
        env = simpy.Environment()
        for uav in self.scenario["uavs"]:
            for _ in range(uav.get("count", 1)):
                env.process(self.fly(env, uav))
        env.run()
        return self.total


def main() -> None:
    random.seed(1)
    mission = Mission(json.loads(Path(sys.argv[1]).read_text()))
    start = time.perf_counter()
    returns = [mission.episode() for _ in range(int(sys.argv[2]))]
    result = {
        "seconds": time.perf_counter() - start,
        "decisions": mission.orders,
        "mean": statistics.fmean(returns),
        "stderr": statistics.stdev(returns) / len(returns) ** 0.5,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
