"""Every public TOPTW file imports with the distances that whole-number arithmetic gives."""

import json
import math
from decimal import Decimal


def test_every_distance_is_cut_exactly(sortie, data):
    paths = sorted(data.glob("toptw/*.txt"))
    assert paths
    for path in paths:
        decimals = 2 if path.name.startswith("pr") else 1
        text = sortie("import", "toptw", path, "--uavs", 1, "--decimals", decimals).stdout
        rows = [line.split() for line in path.read_text().splitlines()[2:] if line.strip()]
        places = {f"n{row[0]}": [int(Decimal(word) * 1000) for word in row[1:3]] for row in rows}
        mission = json.loads(text)
        assert len(mission["targets"]) == len(rows) - 1
        for edge in mission["edges"]:
            (x, y), (u, v) = places[edge["from"]], places[edge["to"]]
            thousandths = math.isqrt((x - u) ** 2 + (y - v) ** 2)
            assert edge["length"] == thousandths // 10 ** (3 - decimals), (path, edge)
