"""Random MDPs, and the control methods as plain loops that share no code with tdviz."""

import random
from collections import defaultdict

from tdviz.lessons.lesson import create_lesson

PLANNERS = [{"method": "policy-iteration"}, {"method": "value-iteration"}]
FIGURE_4_1 = {"map": "G...\n....\n....\n.S.G", "learners": PLANNERS}
SEALED_CELL = {"map": "S..G#.", "learners": PLANNERS}
FREE_LOOP = {
    "terminal": ["end"],
    "transitions": [
        {"from": "A", "action": "wait", "to": "A", "reward": 0},
        {"from": "A", "action": "go", "to": "end", "reward": -1},
    ],
    "learners": PLANNERS,
}


def make_transitions(seed):
    """Return an MDP in which every action may end the episode. States have 1 to 3 actions."""
    rng = random.Random(seed)
    states = [f"s{index}" for index in range(rng.randint(2, 5))]
    rows = []
    for state in states:
        for action in "abc"[: rng.randint(1, 3)]:
            destinations = [*rng.sample(states, rng.randint(0, 2)), "end"]
            weights = [rng.randint(1, 4) for _ in destinations]
            rows += [
                {
                    "from": state,
                    "action": action,
                    "to": to,
                    "reward": rng.randint(-5, 5),
                    "probability": weight / sum(weights),
                }
                for to, weight in zip(destinations, weights, strict=True)
            ]
    return rows


def make_control_lesson(**keys):
    return create_lesson({"control": keys}, "test")


def make_mdp_lesson(seed, learners, **keys):
    rows = make_transitions(seed)
    return make_control_lesson(
        transitions=rows, terminal=["end"], learners=learners, **{"gamma": 0.9} | keys
    )


def compute_action_values(rows, values, state, gamma):
    action_values = defaultdict(float)
    for row in rows:
        if row["from"] == state:
            action_values[row["action"]] += row["probability"] * (
                row["reward"] + gamma * values[row["to"]]
            )
    return action_values


def iterate_values(rows, gamma, sweep_count, in_place=False):
    values = defaultdict(float)
    for _ in range(sweep_count):
        source = values if in_place else values.copy()
        for state in dict.fromkeys(row["from"] for row in rows):
            values[state] = max(compute_action_values(rows, source, state, gamma).values())
    return {state: value for state, value in values.items() if state != "end"}


def learn_from_moves(method, rows, moves, gamma, alpha, epsilon=0.1):
    """Return the Q-table after `moves`, each (state, action, reward, next state)."""
    table = {row["from"]: {} for row in rows} | {"end": {"none": 0.0}}
    for row in rows:
        table[row["from"]][row["action"]] = 0.0
    episode = []
    for (state, action, reward, next_state), following in zip(
        moves, [*moves[1:], None], strict=True
    ):
        values = table[next_state].values()
        episode.append((state, action, reward))
        targets = {}
        if method == "mc":
            total = 0
            for visited, taken, paid in reversed(episode if next_state == "end" else []):
                targets[visited, taken] = total = paid + gamma * total
        elif next_state == "end":
            targets[state, action] = reward
        elif method == "sarsa":
            targets[state, action] = reward + gamma * table[next_state][following[1]]
        else:
            share = epsilon * (method == "expected-sarsa")
            targets[state, action] = reward + gamma * (
                (1 - share) * max(values) + share * sum(values) / len(values)
            )
        for (visited, taken), target in targets.items():
            table[visited][taken] += alpha * (target - table[visited][taken])
        episode = [] if next_state == "end" else episode
    return {f"{s} {a}": value for s, row in table.items() for a, value in row.items() if s != "end"}
