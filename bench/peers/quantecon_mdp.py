"""Times QuantEcon's DiscreteDP. Arguments: the mdp_arrays program and a Garnet file.

Its policy iteration is left out: a sparse LU of a random graph of this size does not finish."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix


def load(program: str, path: str) -> DiscreteDP:
    scenario = json.loads(Path(path).read_text())
    states, actions = scenario["states"], scenario["garnet"]["actions"]
    rows = states * actions
    entries = rows * scenario["garnet"]["successors"]
    raw = subprocess.run([program, path], capture_output=True, check=True).stdout
    wholes = np.frombuffer(raw, np.int32, rows + 1 + entries).copy()
    reals = np.frombuffer(raw, np.float64, offset=wholes.nbytes).copy()
    chances = csr_matrix((reals[rows:], wholes[rows + 1 :], wholes[: rows + 1]), (rows, states))
    pairs = np.divmod(np.arange(rows), actions)
    return DiscreteDP(reals[:rows], chances, scenario["discount"], *pairs)


def main() -> None:
    problem = load(sys.argv[1], sys.argv[2])
    problem.solve("mpi", max_iter=1)  # compiles, which is not timed
    results = []
    for method, sweeps, repeats in [("mpi", 5, 3), ("mpi", 10, 3), ("mpi", 20, 3), ("vi", 0, 1)]:
        for _ in range(repeats):
            start = time.perf_counter()
            # Its values are within half of epsilon.
            solved = problem.solve(method, epsilon=2e-6, max_iter=100_000, k=sweeps)
            seconds = time.perf_counter() - start
            name = f"{method}, k={sweeps}" if sweeps else method
            results.append({"method": name, "seconds": seconds, "value": solved.v[0]})
    print(json.dumps(min(results, key=lambda result: result["seconds"])))


if __name__ == "__main__":
    main()
