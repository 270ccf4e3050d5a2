"""Solve a worksheet from its printed text, in exact arithmetic that shares no code with tdviz.

A model is a list of transitions, as a lesson file states them.
"""

import re
from collections import Counter, UserDict, defaultdict
from fractions import Fraction
from types import SimpleNamespace

from tests.support import textbook

NUMBER = r"[-+]?\d+(?:\.\d+)?(?:e-?\d+)?"
_CHAIN_METHODS = {
    "Batch TD": "batch-td",
    "Batch Monte Carlo": "batch-mc",
    "Monte Carlo": "mc",
    "TD(λ)": "td-lambda",
    "TD": "n-step",
}


def normalize_text(text):
    return re.sub(r"(?<=\d),(?=\d)", "", text).replace("\N{NBSP}", " ").replace("−", "-")


def find_number(prefix, text, default=None):
    match = re.search(rf"{prefix} ({NUMBER})", text)
    return Fraction(match[1]) if match else default


def parse_equations(text):
    """Return "V(A) = 1, Q(B, left) ≈ 2" as {"A": 1, "B left": 2}."""
    matches = re.findall(rf"[VQ]\(([^)]+)\) [=≈] ({NUMBER})", text)
    return {name.replace(",", ""): Fraction(value) for name, value in matches}


def parse_initial_values(names, facts, task):
    for text in (task, facts):
        if (value := find_number("(?:estimates of|starts at)", text)) is not None:
            return defaultdict(Fraction, dict.fromkeys(names, value))
        if values := parse_equations(text):
            return defaultdict(Fraction, {name: values[name] for name in names})
    raise AssertionError(f"no initial values are stated: {facts}")


def get_exact_row(row):
    return Fraction(row["probability"]).limit_denominator(1000), Fraction(str(row["reward"]))


def parse_chain_episodes(lines):
    episodes = []
    for line in lines:
        rewards = [Fraction(each) for each in re.findall(rf"\(({NUMBER})\)", line)]
        states = [line.split()[0], *re.findall(r"→ (\S+)", line)]
        episodes.append((states, rewards, not line.endswith("cut off")))
    return episodes


def parse_chain_learner(facts, task):
    method = next(method for name, method in _CHAIN_METHODS.items() if name in task)
    horizon = re.search(r"(\d+)-step", task)
    return SimpleNamespace(
        method=method,
        gamma=find_number("γ =", facts),
        alpha=find_number("α =", task),
        lambda_=find_number("λ =", task),
        horizon=int(horizon[1]) if horizon else 1,
        visits="every" if "every-visit" in task else "first",
        traces="replacing" if "replacing" in task else "accumulating",
    )


def solve_linear_values(equations, values):
    """Solve V(s) = Σ p (r + V(s′)) for the keys of `equations`, whose terms are (p, r, γ, s′)."""
    states = list(equations)
    matrix = []
    for state in states:
        row = [Fraction(state == each) for each in states] + [Fraction()]
        for probability, reward, gamma, next_state in equations[state]:
            row[-1] += probability * reward
            if next_state in equations:
                row[states.index(next_state)] -= probability * gamma
            else:
                row[-1] += probability * gamma * values[next_state]
        matrix.append(row)
    for column in range(len(states)):
        matrix[column:] = sorted(matrix[column:], key=lambda row: not row[column])
        pivot = matrix[column] = [each / matrix[column][column] for each in matrix[column]]
        for row in matrix:
            if row is not pivot:
                row[:] = [a - row[column] * b for a, b in zip(row, pivot, strict=True)]
    return {state: row[-1] for state, row in zip(states, matrix, strict=True)}


def solve_chain_truth(model, gamma):
    equations = defaultdict(list)
    for row in model:
        equations[row["from"]].append((*get_exact_row(row), gamma, row["to"]))
    return solve_linear_values(dict(equations), defaultdict(Fraction))


class TrackedValues(UserDict):
    """Estimates that remember whether any update changed one, even if a later one undid that."""

    has_changed = False

    def __setitem__(self, state, value):
        self.has_changed |= value != self.data.get(state, value)
        self.data[state] = value

    def __missing__(self, state):
        return 0


def iterate_chain_values(values, episodes, learner):
    """Yield the estimates after each step. Each prefix of the experience is learned afresh."""
    for index, (states, rewards, terminated) in enumerate(episodes):
        for length in range(1, len(rewards) + 1):
            seen = episodes[:index]
            if length == len(rewards):
                seen = [*seen, (states, rewards, terminated)]
            elif learner.method == "td-lambda" or (
                learner.method == "n-step" and length >= learner.horizon
            ):
                seen = [*seen, (states[: length + 1], rewards[:length], None)]
            yield _learn_chain(TrackedValues(values), seen, learner)


def _learn_chain(values, episodes, learner):
    if learner.method == "batch-td":
        moves = defaultdict(list)
        for states, rewards, _ in episodes:
            for state, reward, next_state in zip(states, rewards, states[1:], strict=False):
                moves[state].append((reward, learner.gamma, next_state))
        equations = {s: [(Fraction(1, len(m)), *each) for each in m] for s, m in moves.items()}
        values.update(solve_linear_values(equations, values))
    elif learner.method == "batch-mc":
        textbook.run_batch_monte_carlo(values, episodes, learner)
    elif learner.method == "mc":
        counts = Counter()
        for state, target in textbook.iterate_returns(episodes, learner):
            _apply_update(values, counts, state, target, learner.alpha)
    elif learner.method == "n-step":
        _learn_n_step(values, episodes, learner)
    else:
        _learn_with_traces(values, episodes, learner)
    return values


def _apply_update(values, counts, key, target, alpha):
    counts[key] += 1
    values[key] += (Fraction(1, counts[key]) if alpha is None else alpha) * (target - values[key])


def _learn_n_step(values, episodes, learner):
    counts = Counter()
    for states, rewards, terminated in episodes:
        pending_count = learner.horizon - 1 if terminated is None else 0
        for start in range(len(rewards) - pending_count):
            end = min(start + learner.horizon, len(rewards))
            target = textbook.sum_discounted(
                [*rewards[start:end], values[states[end]]], learner.gamma
            )
            _apply_update(values, counts, states[start], target, learner.alpha)


def _learn_with_traces(values, episodes, learner):
    for states, rewards, _ in episodes:
        traces = defaultdict(Fraction)
        for state, reward, next_state in zip(states, rewards, states[1:], strict=False):
            error = reward + learner.gamma * values[next_state] - values[state]
            traces[state] = 1 if learner.traces == "replacing" else traces[state] + 1
            for each in traces:
                values[each] += learner.alpha * error * traces[each]
                traces[each] *= learner.gamma * learner.lambda_


def learn_pulls(values, pulls, task):
    """Return the estimates after `pulls`, each (arm, reward)."""
    values = values.copy()
    counts = Counter()
    alpha = find_number("α =", task)
    change = re.search(r"After step (\d+), set α to (1/n|[\d.]*\d)", task)
    for step, (arm, reward) in enumerate(pulls):
        if change and step == int(change[1]):
            alpha = None if change[2] == "1/n" else Fraction(change[2])
        _apply_update(values, counts, arm, reward, alpha)
    return values


def find_best_keys(values):
    return [key for key, value in values.items() if value == max(values.values())]


def list_actions(model):
    actions = defaultdict(dict)
    for row in model:
        actions[row["from"]][row.get("action")] = None
    return {state: list(each) for state, each in actions.items()}


def learn_action_values(model, facts, task, lines, table_indices):
    """Return Q by "state action", and the updated states. `table_indices` is by step."""
    actions = list_actions(model)
    pairs = [f"{state} {action}" for state in actions for action in actions[state]]
    initial_values = parse_initial_values(pairs, facts, task)
    tables = [initial_values.copy() for _ in range(1 + ("Double" in task))]
    counts = [Counter(), Counter()]
    gamma, alpha = find_number("γ =", facts), find_number("α =", task)
    ties = {int(step): action for action, step in re.findall(r"(\w+) at step (\d+)", task)}
    step = 0
    for line in lines:
        moves = re.findall(rf", (\w+) → (\w+) \(({NUMBER})\)", line)
        states = [line.split(",")[0], *(state for _, state, _ in moves)]
        last_action = re.search(r"\), (\w+), cut off", line)
        taken = [*(action for action, _, _ in moves), last_action and last_action[1]]
        visits = [f"{state} {action}" for state, action in zip(states, taken, strict=True)]
        rewards = [Fraction(reward) for _, _, reward in moves]
        for index, reward in enumerate(rewards):
            step += 1
            own = table_indices.get(step, 0)
            row = {
                a: tables[own][f"{states[index + 1]} {a}"]
                for a in actions.get(states[index + 1], ())
            }
            if "Monte Carlo" in task:
                is_skipped = visits[index] in visits[:index] and "first visit" in task
                if is_skipped or line.endswith("cut off"):
                    continue
                next_value = textbook.sum_discounted(rewards[index + 1 :], gamma)
            elif not row:
                next_value = 0
            elif "Double" in task:
                best = [ties[step]] if step in ties else find_best_keys(row)
                assert set(best) <= set(find_best_keys(row))
                (next_value,) = {tables[1 - own][f"{states[index + 1]} {a}"] for a in best}
            elif "Q-learning" in task or "Expected" in task:
                epsilon = find_number("ε =", task, 0)
                mean = sum(row.values()) / len(row)
                next_value = (1 - epsilon) * max(row.values()) + epsilon * mean
            elif taken[index + 1]:
                next_value = row[taken[index + 1]]
            else:
                continue
            target = reward + gamma * next_value
            _apply_update(tables[own], counts[own], visits[index], target, alpha)
    assert len(tables) == 1 or "the mean of the two tables" in task
    values = {pair: sum(table[pair] for table in tables) / len(tables) for pair in pairs}
    return values, {pair.split()[0] for pair in counts[0] + counts[1]}


def compute_action_values(model, values, state, gamma):
    action_values = defaultdict(Fraction)
    for row in model:
        if row["from"] == state:
            probability, reward = get_exact_row(row)
            action_values[row.get("action")] += probability * (reward + gamma * values[row["to"]])
    return action_values


def plan_values(model, facts, task):
    """Return V by state, and the updated states."""
    policy = list_actions(model)
    states = list(policy)
    values = parse_initial_values(states, facts, task)
    gamma = find_number("γ =", facts)
    count, unit = re.search(r"this model for (\d+) (sweep|update)", task).groups()
    order = (states * int(count))[: int(count) * (len(states) if unit == "sweep" else 1)]
    keeps_policy = "Policy iteration" in task
    assert keeps_policy == ("Start from the uniform random policy" in task)
    sweep_count = 0
    for state in order:
        if state == states[0]:
            previous = values.copy()
        row = compute_action_values(model, values if "in-place" in task else previous, state, gamma)
        chosen = policy[state] if keeps_policy else find_best_keys(row)
        values[state] = sum(row[action] for action in chosen) / len(chosen)
        if keeps_policy and state == states[-1]:
            sweep_count += 1
            change = max(abs(values[each] - previous[each]) for each in states)
            if change <= find_number("more than", task) or sweep_count == find_number(
                "or after", task
            ):
                sweep_count = 0
                policy = {
                    each: find_best_keys(compute_action_values(model, values, each, gamma))
                    for each in states
                }
    return values, set(order)
