"""Choose moves on several columns at once, taking their effects on risk and worth to add up.

Each function gets, for every move, its column and its change in risk, worth and length, with the
`slack` in risk and the `room` for conditions. It returns the positions of the moves to make.
"""

import numpy as np

from whybox.core.compiled import compiled

EXCESS_COST = 15.0  # worth lost for each unit of risk over the limit
_LEVELS, _LEAST_RISK, _RISK_STEP = 400, -14.0, 0.05


@compiled
def best_pair(
    column: np.ndarray,
    risk: np.ndarray,
    worth: np.ndarray,
    length: np.ndarray,
    slack: float,
    room: int,
) -> np.ndarray:
    """The best one or two moves. The first move changes nothing, and pairs with any other."""
    best, chosen = 0.01 - EXCESS_COST * max(-slack, 0.0), np.zeros(2, np.intp)
    for a in range(len(risk)):
        for b in range(a + 1, len(risk)):
            if (a == 0 or column[a] != column[b]) and length[a] + length[b] <= room:
                score = worth[a] + worth[b] - EXCESS_COST * max(risk[a] + risk[b] - slack, 0.0)
                if score > best:
                    best, chosen[0], chosen[1] = score, a, b
    return chosen


@compiled
def best_combination(
    column: np.ndarray,
    risk: np.ndarray,
    worth: np.ndarray,
    length: np.ndarray,
    slack: float,
    room: int,
) -> np.ndarray:
    """The best moves on any number of columns: a knapsack, solved on a grid of risks."""
    columns = column.max() + 1
    # At each level of risk, the best (worth, exact risk, length), and how it was reached.
    states = np.full((columns + 1, _LEVELS, 3), -np.inf)
    steps = np.zeros((columns + 1, _LEVELS, 2), np.intp)
    states[0, 0] = 0.0
    first = 1
    for j in range(columns):
        last = first
        while last < len(column) and column[last] == j:
            last += 1
        record = -np.inf
        for level in range(_LEVELS):
            if states[j, level, 0] > record:  # a riskier state must be worth more
                record, so_far, conditions = (
                    states[j, level, 0],
                    states[j, level, 1],
                    states[j, level, 2],
                )
                for k in range(first - 1, last):
                    move = k if k >= first else 0
                    total = so_far + risk[move]
                    to = min(max(int((total - _LEAST_RISK) / _RISK_STEP), 0), _LEVELS - 1)
                    if (
                        record + worth[move] > states[j + 1, to, 0]
                        and conditions + length[move] <= room
                    ):
                        states[j + 1, to, 0], states[j + 1, to, 1] = record + worth[move], total
                        states[j + 1, to, 2] = conditions + length[move]
                        steps[j + 1, to, 0], steps[j + 1, to, 1] = level, move
        first = last
    best, level, chosen = -np.inf, 0, np.zeros(columns, np.intp)
    for end in range(_LEVELS):
        score = states[columns, end, 0] - EXCESS_COST * max(states[columns, end, 1] - slack, 0.0)
        if score > best:
            best, level = score, end
    for j in range(columns, 0, -1):
        level, chosen[j - 1] = steps[j, level, 0], steps[j, level, 1]
    return chosen
