"""Tables on which sweeps converge slowly or never, against closed forms."""

import itertools
import json
import random
from fractions import Fraction

import pytest

AVERAGE = {"criterion": "average"}


def table(states, rows, start, terminal=(), **keys):
    """The states are shuffled, so that no method gains from their order."""
    names = random.Random(1).sample(range(states), states)
    transitions = [
        {"from": names[at], "action": action, "to": names[to], "chance": chance, "reward": reward}
        for at, action, to, chance, reward in rows
    ]
    ends = {"start": names[start], "terminal": [names[state] for state in terminal]}
    return json.dumps({"kind": "mdp", "states": states, **ends, **keys, "transitions": transitions})


def two_arms(n, lefts=(0.7,), rivals=False):
    """Haddad and Monmege's chain. Each step along an arm falls back to the middle half the time,
    so an episode takes 2^n ticks, and it ends on the left as often as it sets out that way."""
    rows = []
    for action, left in enumerate(lefts):
        rows += [(n, action, n - 1, left, 0), (n, action, n + 1, 1 - left, 0)]
    for i in range(1, n):
        rows += [(i, 0, i - 1, 0.5, int(i == 1)), (n + i, 0, n + i + 1, 0.5, 0)]
        rows += [(i, 0, n, 0.5, 0), (n + i, 0, n, 0.5, 0)]
        rows += [(i, 1, i - 1, 0.4, int(i == 1)), (i, 1, n, 0.6, 0)] if rivals else []
    return table(2 * n + 1, rows, n, (0, 2 * n))


def walk(n, cost=0, stakes=(1,)):
    """A fair game, which pays 1 at the top unless each tick has a cost. A stake of 0 passes."""
    rows = [
        (i, stake, i + move, 0.5, -cost or int(i + move == n))
        for i in range(1, n)
        for stake in stakes
        for move in (stake, -stake)
        if stake <= min(i, n - i)
    ]
    return table(n + 1, rows, n // 4, (0, n))


def ring(n, **keys):
    return table(n, [(i, 0, (i + 1) % n, 1, int(i == 0)) for i in range(n)], 0, **keys)


def river(n):
    """Strehl and Littman's RiverSwim. Swimming upstream for ever is at the top 6/7 of the time."""
    rows = []
    for i in range(n):
        top, down = int(i == n - 1), max(i - 1, 0)
        rows += [(i, 0, down, 1, 0.005 * (i == 0)), (i, 1, down, 0.05, top)]
        rows += [(i, 1, i + 1 - top, 0.35, top), (i, 1, i, 0.6, top)]
    return table(n, rows, 0, **AVERAGE)


def reflecting(n):
    rows = [(i, 0, min(max(i + move, 0), n - 1), 0.5, i / n) for i in range(n) for move in (1, -1)]
    return table(n, rows, 0, **AVERAGE)


def long_way(n):
    """Quitting pays 1 anywhere, and the far end 100."""
    rows = [(i, 0, n, 1, 1) for i in range(n)]
    rows += [(i, 1, i + 1, 1, 100 * (i == n - 1) - 0.001) for i in range(n)]
    return table(n + 1, rows, 0, (n,))


CASES = {
    "two arms": (lambda: two_arms(300), 0.7),
    "chances too small for a double": (lambda: two_arms(3000), 0.7),
    "an advantage too small to see": (lambda: two_arms(1200, (0.6, 0.7, 0.5)), 0.7),
    "many such": (lambda: two_arms(100, (0.6, 0.7), rivals=True), 0.7),
    "ruin": (lambda: walk(4000), 0.25),
    "ruin with a pass": (lambda: walk(4000, stakes=(0, 1)), 0.25),
    "ruin with ties": (lambda: walk(1200, stakes=(1, 2)), 0.25),
    "duration": (lambda: walk(4000, cost=1), -1000 * 3000),
    "discounted ring": (lambda: ring(2000, discount=1 - 2**-30), 1 / (1 - (1 - 2**-30) ** 2000)),
    "average ring": (lambda: ring(2000, **AVERAGE), 1 / 2000),
    "reflecting": (lambda: reflecting(3000), 2999 / 6000),
    "river": (lambda: river(3000), 6 / 7),
    "long way": (lambda: long_way(3000), 97),
}


@pytest.mark.parametrize("name", CASES)
def test_the_default_method_changes_course(sortie, name):
    make, optimum = CASES[name]
    solved = sortie.json("solve", "-", stdin=make())
    assert solved["value"] == pytest.approx(optimum, rel=1e-9)
    assert (solved["ended_with"], solved["proved"]) == ("policy", True)
    assert solved["sweeps"] < 300


def test_a_planner_is_valued_and_flown_on_a_slow_chain(sortie):
    text = two_arms(600, (0.6, 0.7))
    for planner, value in (("random", 0.65), ("optimal", 0.7)):
        solved = sortie.json("solve", "-", "--planner", planner, stdin=text)
        assert solved["value"] == pytest.approx(value)


def test_what_rounding_hides_is_not_called_proved(sortie):
    text = two_arms(3000, (0.6, 0.7), rivals=True)
    solved = sortie.json("solve", "-", stdin=text)
    assert not solved["proved"]
    assert 0.59 < solved["at_least"] <= 0.7
    assert "bound" not in solved
    assert "rounding hides" in sortie("run", "-", stdin=text, status=1).stderr


def exact_values(choices, discount):
    """Of one row for each state but the last, which is terminal, by elimination in fractions."""
    n = len(choices)
    rows = []
    for state, (reward, chances) in enumerate(choices):
        row = [Fraction(int(to == state)) - discount * chances.get(to, 0) for to in range(n)]
        rows.append([*row, Fraction(reward)])
    for i, pivot in enumerate(rows):
        for row in rows:
            if row is not pivot:
                share = row[i] / pivot[i]
                row[:] = [own - share * other for own, other in zip(row, pivot, strict=True)]
    return [row[n] / row[i] for i, row in enumerate(rows)]


@pytest.mark.parametrize("seed", range(30))
def test_the_proved_error_holds_where_chances_are_tiny(sortie, seed):
    draw, n = random.Random(seed), 4
    keys = [{}, {"discount": 1 - 2**-40}, AVERAGE][seed % 3]
    # An average is the limit of the discounted total, per tick.
    discount = 1 - Fraction(1, 2**999) if keys == AVERAGE else Fraction(keys.get("discount", 1))
    actions, rows = [[] for _ in range(n)], []
    for state, action in itertools.product(range(n), range(2)):
        rare, reward = Fraction(1, 2 ** draw.choice((1, 20, 45))), draw.randint(-3, 2)
        onward = (state + 1) % n if keys == AVERAGE else state + 1
        chances = {draw.choice([to for to in range(state + 1) if to != onward]): 1 - rare}
        chances[onward] = rare
        actions[state].append((reward, chances))
        rows += [(state, action, to, float(chance), reward) for to, chance in chances.items()]
    best = max(exact_values(policy, discount)[0] for policy in itertools.product(*actions))
    best *= 1 - discount if keys == AVERAGE else 1
    solved = sortie.json("solve", "-", stdin=table(n + 1, rows, 0, (n,), **keys), timeout=20)
    if solved["proved"]:
        assert abs(Fraction(solved["value"]) - best) <= solved["error"]
        assert solved["value"] == pytest.approx(float(best), rel=1e-8, abs=1e-8)
    else:
        assert solved["at_least"] <= best <= solved.get("bound", best)
