"""The baselines: each job as a straightforward standard-library loop.

They do the work that the engine does (sample, learn, and measure each point of the curve), but
keep only the mean, and share nothing between learners.
"""

import math
import random
from itertools import pairwise


def walk_episode(rng, size, left, noise):
    """The states and rewards of a walk from the middle of 1 … size; 0 and size + 1 end it."""
    states = [(size + 1) // 2]
    rewards = []
    while 0 < states[-1] <= size:
        state = states[-1] + (1 if rng.random() < 0.5 else -1)
        reward = 1.0 if state > size else left if state == 0 else 0.0
        states.append(state)
        rewards.append(reward + rng.gauss(0, noise) if noise else reward)
    return states, rewards


def learn_td(values, states, rewards, alpha, gamma):
    for state, reward, after in zip(states, rewards, states[1:], strict=False):
        values[state] += alpha * (reward + gamma * values[after] - values[state])


def monte_carlo(values, states, rewards, alpha, gamma):
    returns = []
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
        returns.append(total)
    for state, total in zip(states, reversed(returns), strict=False):
        values[state] += alpha * (total - values[state])


def n_step(n):
    def learn_episode(values, states, rewards, alpha, gamma):
        for t, state in enumerate(states[:-1]):
            end = min(t + n, len(rewards))
            target = values[states[end]]
            for reward in reversed(rewards[t:end]):
                target = reward + gamma * target
            values[state] += alpha * (target - values[state])

    return learn_episode


def td_lambda(lam):
    def learn_episode(values, states, rewards, alpha, gamma):
        traces = [0.0] * len(values)
        for state, reward, after in zip(states, rewards, states[1:], strict=False):
            step = alpha * (reward + gamma * values[after] - values[state])
            traces[state] += 1
            for each, trace in enumerate(traces):
                values[each] += step * trace
                traces[each] = gamma * lam * trace

    return learn_episode


def compute_rms(values, truth):
    return math.dist(values[1 : len(truth) + 1], truth) / math.sqrt(len(truth))


def walk_curves(learners, runs, episodes, size=5, left=0.0, gamma=1.0, noise=0.0):
    """Learners are (rule, α) pairs. Errors are from the truth at γ = 1, at the same cost."""
    rng = random.Random(0)
    truth = [left + (1 - left) * state / (size + 1) for state in range(1, size + 1)]
    curves = [[0.0] * episodes for _ in learners]
    for curve, (learn_episode, alpha) in zip(curves, learners, strict=True):
        for _ in range(runs):
            values = [0.0, *[(1 + left) / 2] * size, 0.0]
            for episode in range(episodes):
                learn_episode(values, *walk_episode(rng, size, left, noise), alpha, gamma)
                curve[episode] += compute_rms(values, truth) / runs
    return curves


def batch_curves(runs, episodes, size=5):
    """Monte Carlo's averages, and TD's fixed point by sweeps over the counts, to within 1e-6."""
    rng = random.Random(0)
    truth = [state / (size + 1) for state in range(1, size + 1)]
    curves = [[0.0] * episodes for _ in range(2)]
    for _ in range(runs):
        by_td, by_mc = ([0.0, *[0.5] * size, 0.0] for _ in range(2))
        visits, rights, returns = ([0] * (size + 2) for _ in range(3))
        for episode in range(episodes):
            states, rewards = walk_episode(rng, size, 0.0, 0.0)
            for state, after in pairwise(states):
                visits[state] += 1
                rights[state] += after > state
                returns[state] += rewards[-1]
                by_mc[state] = returns[state] / visits[state]
            change = 1.0
            while change > 1e-6:
                change = 0.0
                for state in range(1, size + 1):
                    if visits[state]:
                        right = rights[state] / visits[state]
                        new = right * (by_td[state + 1] + (state == size))
                        new += (1 - right) * by_td[state - 1]
                        change = max(change, abs(new - by_td[state]))
                        by_td[state] = new
            curves[0][episode] += compute_rms(by_td, truth) / runs
            curves[1][episode] += compute_rms(by_mc, truth) / runs
    return curves


def long_walk(steps, size=5, alpha=0.1):
    """TD(0), keeping nothing but its estimates."""
    rng = random.Random(0)
    values = [0.0, *[0.5] * size, 0.0]
    state = (size + 1) // 2
    for _ in range(steps):
        after = state + (1 if rng.random() < 0.5 else -1)
        reward = 1.0 if after > size else 0.0
        values[state] += alpha * (reward + values[after] - values[state])
        state = after if 0 < after <= size else (size + 1) // 2
    return values


def rare_trap(runs, episodes, chance, stay, alpha=0.1):
    """TD(0) where an episode is one step, unless it falls into a state that it seldom leaves."""
    rng = random.Random(0)
    curve = [0.0] * episodes
    truth = [1 + chance / (1 - stay), 1 / (1 - stay)]
    for _ in range(runs):
        values = [0.0, 0.0, 0.0]
        for episode in range(episodes):
            state = 1
            while state:
                after = 2 if rng.random() < (chance if state == 1 else stay) else 0
                values[state] += alpha * (1 + values[after] - values[state])
                state = after
            curve[episode] += compute_rms(values, truth) / runs
    return curve


def epsilon_greedy(rng, values, epsilon):
    if rng.random() < epsilon:
        return rng.randrange(len(values))
    best = max(values)
    return rng.choice([index for index, value in enumerate(values) if value == best])


def bandit_curves(learners, runs, steps, arms=10, drift=0.0):
    """Learners are (α, ε) pairs, with None for 1/n."""
    rng = random.Random(0)
    curves = []
    for alpha, epsilon in learners:
        rewards = [0.0] * steps
        optimal = [0] * steps
        for _ in range(runs):
            means = [0.0 if drift else rng.gauss(0, 1) for _ in range(arms)]
            values = [0.0] * arms
            counts = [0] * arms
            best = max(means)
            for step in range(steps):
                arm = epsilon_greedy(rng, values, epsilon)
                reward = rng.gauss(means[arm], 1)
                counts[arm] += 1
                values[arm] += (alpha or 1 / counts[arm]) * (reward - values[arm])
                rewards[step] += reward
                optimal[step] += means[arm] == best
                if drift:
                    means = [mean + rng.gauss(0, drift) for mean in means]
                    best = max(means)
        curves.append((rewards, optimal))
    return curves


def long_clicks(steps, means=(0.02, 0.05, 0.035), epsilon=0.1):
    rng = random.Random(0)
    values = [0.0] * len(means)
    counts = [0] * len(means)
    for _ in range(steps):
        arm = epsilon_greedy(rng, values, epsilon)
        counts[arm] += 1
        values[arm] += ((rng.random() < means[arm]) - values[arm]) / counts[arm]
    return values


def cliff_curves(runs, episodes, alpha=0.5, epsilon=0.1):
    """SARSA, then Q-learning."""
    rng = random.Random(0)
    curves = [[0.0] * episodes for _ in range(2)]
    headings = ((-1, 0), (0, 1), (1, 0), (0, -1))
    for sarsa, curve in zip((True, False), curves, strict=True):
        for _ in range(runs):
            values = [[[0.0] * 4 for _ in range(12)] for _ in range(4)]
            for episode in range(episodes):
                row = 3
                column = 0
                action = epsilon_greedy(rng, values[row][column], epsilon)
                while (row, column) != (3, 11):
                    here = values[row][column]
                    (down, right) = headings[action]
                    row = min(max(row + down, 0), 3)
                    column = min(max(column + right, 0), 11)
                    reward = -1
                    if row == 3 and 0 < column < 11:
                        column = 0
                        reward = -100
                    there = values[row][column]
                    if sarsa:
                        following = epsilon_greedy(rng, there, epsilon)
                        here[action] += alpha * (reward + there[following] - here[action])
                    else:
                        here[action] += alpha * (reward + max(there) - here[action])
                        following = epsilon_greedy(rng, there, epsilon)
                    action = following
                    curve[episode] += reward / runs
    return curves


def move_on_cliff(state, action):
    """Return the reward and the next cell. Cells count across the rows, and 47 is the goal."""
    down, right = ((-1, 0), (0, 1), (1, 0), (0, -1))[action]
    cell = min(max(state // 12 + down, 0), 3) * 12 + min(max(state % 12 + right, 0), 11)
    return (-100, 36) if 36 < cell < 47 else (-1, cell)


CLIFF_MOVES = [[move_on_cliff(state, action) for action in range(4)] for state in range(48)]


def n_step_sarsa_curve(runs, episodes=500, n=4, alpha=0.5, epsilon=0.1, gamma=1.0):
    rng = random.Random(0)
    curve = [0.0] * episodes
    for _ in range(runs):
        values = [[0.0] * 4 for _ in range(48)]
        for episode in range(episodes):
            state = 36
            action = epsilon_greedy(rng, values[state], epsilon)
            pending = []
            while state != 47:
                reward, next_state = CLIFF_MOVES[state][action]
                pending.append((state, action, reward))
                curve[episode] += reward / runs
                state = next_state
                action = epsilon_greedy(rng, values[state], epsilon)
                while pending and (len(pending) == n or state == 47):
                    target = values[state][action]
                    for step in reversed(pending):
                        target = step[2] + gamma * target
                    first_state, first_action, _ = pending.pop(0)
                    row = values[first_state]
                    row[first_action] += alpha * (target - row[first_action])
    return curve


def dyna_q_curve(runs, episodes=500, planning_steps=5, alpha=0.5, epsilon=0.1, gamma=1.0):
    rng = random.Random(0)
    curve = [0.0] * episodes
    for _ in range(runs):
        values = [[0.0] * 4 for _ in range(48)]
        model = {}
        tried_actions = [[] for _ in range(48)]
        visited = []
        for episode in range(episodes):
            state = 36
            while state != 47:
                action = epsilon_greedy(rng, values[state], epsilon)
                reward, next_state = CLIFF_MOVES[state][action]
                curve[episode] += reward / runs
                if not tried_actions[state]:
                    visited.append(state)
                if (state, action) not in model:
                    tried_actions[state].append(action)
                model[state, action] = (reward, next_state)
                row = values[state]
                row[action] += alpha * (reward + gamma * max(values[next_state]) - row[action])
                for _ in range(planning_steps):
                    state = visited[int(rng.random() * len(visited))]
                    action = tried_actions[state][int(rng.random() * len(tried_actions[state]))]
                    reward, reached = model[state, action]
                    row = values[state]
                    row[action] += alpha * (reward + gamma * max(values[reached]) - row[action])
                state = next_state
    return curve


def ucb_curve(runs, steps=1000, arms=10, c=2.0):
    rng = random.Random(0)
    curve = [0.0] * steps
    for _ in range(runs):
        means = [rng.gauss(0, 1) for _ in range(arms)]
        values = [0.0] * arms
        counts = [0] * arms
        for step in range(steps):
            log_t = math.log(step + 1)
            bounds = [
                q + c * math.sqrt(log_t / n) if n else math.inf
                for q, n in zip(values, counts, strict=True)
            ]
            arm = epsilon_greedy(rng, bounds, 0)
            reward = rng.gauss(means[arm], 1)
            counts[arm] += 1
            values[arm] += (reward - values[arm]) / counts[arm]
            curve[step] += reward / runs
    return curve


def double_q_curve(runs, episodes=300, alpha=0.1, epsilon=0.1):
    """The maximization-bias problem."""
    rng = random.Random(0)
    curve = [0.0] * episodes
    for _ in range(runs):
        tables = [[[0.0] * 2, [0.0] * 10] for _ in range(2)]
        for episode in range(episodes):
            for state in (0, 1):
                sums = [a + b for a, b in zip(tables[0][state], tables[1][state], strict=True)]
                action = epsilon_greedy(rng, sums, epsilon)
                own, other = tables if rng.random() < 0.5 else tables[::-1]
                target = rng.gauss(-0.1, 1) if state else 0.0
                if (state, action) == (0, 0):
                    target = other[1][epsilon_greedy(rng, own[1], 0)]
                own[state][action] += alpha * (target - own[state][action])
                if (state, action) == (0, 1):
                    curve[episode] += 1 / runs
                    break
    return curve


def monte_carlo_control_curve(runs, episodes=300, epsilon=0.2):
    """The slippery 3×4 grid."""
    rng = random.Random(0)
    curve = [0.0] * episodes
    headings = ((-1, 0), (0, 1), (1, 0), (0, -1))
    cells = {(row, column) for row in range(3) for column in range(4)} - {(1, 1)}
    exits = {(0, 3): 1.0, (1, 3): -1.0}
    for _ in range(runs):
        values = {cell: [0.0] * 4 for cell in cells}
        counts = {cell: [0] * 4 for cell in cells}
        for episode in range(episodes):
            cell = (2, 0)
            steps = []
            while cell not in exits:
                action = epsilon_greedy(rng, values[cell], epsilon)
                draw = rng.random()
                down, right = headings[(action + (draw < 0.1) - (draw > 0.9)) % 4]
                following = (cell[0] + down, cell[1] + right)
                following = following if following in cells else cell
                steps.append((cell, action, exits.get(following, -0.04)))
                cell = following
            total = 0.0
            returns = {}
            for cell, action, reward in reversed(steps):
                returns[cell, action] = total = total + reward
            for (cell, action), target in returns.items():
                counts[cell][action] += 1
                values[cell][action] += (target - values[cell][action]) / counts[cell][action]
            curve[episode] += total / runs
    return curve
