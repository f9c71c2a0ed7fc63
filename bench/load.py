"""Loading and refusing scenario files"""

import json
import time
from collections.abc import Iterator

from harness import Bench, Figure, Timed


def check(bench: Bench, path: object, status: int = 0) -> Timed:
    """Runs `check` within 1 GB of address space."""
    script = 'ulimit -v 1048576; exec "$0" check "$1"'
    return bench.time("sh", "-c", script, bench.program, path, status=status)


def measure_growth(bench: Bench) -> Iterator[Figure]:
    seconds = []
    for targets in (10_000, 100_000):
        sizes = ("--uavs", targets // 10, "--targets", targets, "--sams", targets // 100)
        path = bench.save("air.json", "generate", "air", "--grid", *sizes)
        seconds.append(bench.sortie("describe", path, repeat=3).seconds)
    text = path.read_text()
    start = time.perf_counter()
    json.loads(text)
    peer = time.perf_counter() - start
    growth = seconds[1] / seconds[0]
    yield Figure(
        f"`describe` on `generate air --grid` with 100,000 targets ({len(text) / 1e6:.0f} MB)",
        f"{seconds[1]:.2f} s, {growth:.1f} times a tenth of the size",
        "at most 15 times",
        growth <= 15,
        f"Python's `json.loads`, which only parses: {peer:.2f} s ({seconds[1] / peer:.1f} times)",
    )


def measure_refusals(bench: Bench) -> Iterator[Figure]:
    node = {"id": "n", "x": 0, "y": 0}
    edges = [{"from": "node-00001", "to": "node-00002", "length": 1.25}] * 1_000_000
    texts = {
        "64 MiB": " " * (65 << 20),
        "nesting": "[" * 1_000_000,
        "nodes": json.dumps({"nodes": [node] * 100_001}),
        "edges": json.dumps({"edges": [*edges, edges[0]]}),
        "nodes, after a million edges": json.dumps({"edges": edges, "nodes": [node] * 100_001}),
        "values": json.dumps([[0] * 1_000_000] * 7),
    }
    path = bench.scratch / "past.json"
    seconds = {}
    for limit, text in texts.items():
        path.write_text(text)
        seconds[limit] = check(bench, path, status=2).seconds
    slowest = max(seconds, key=seconds.__getitem__)
    yield Figure(
        "`check` under `ulimit -v` of 1 GB on a file past a limit, slowest of six",
        f"{seconds[slowest]:.2f} s ({slowest})",
        "within 1 s",
        seconds[slowest] <= 1,
    )


def measure(bench: Bench) -> Iterator[Figure]:
    yield from measure_growth(bench)
    yield from measure_refusals(bench)
