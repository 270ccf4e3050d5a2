"""Time the engine beside plain loops: python -m tests.benchmarks.engine [WORD ...]

Words pick the rows that contain them. Times are wall-clock, the best of three. A plain loop's time
is proportional to its runs, so a slow one plays a share of them and is scaled up, as marked.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from time import perf_counter

import tdviz
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.episodes.records import Declarations
from tdviz.lessons.experiments import create_lesson_request
from tdviz.lessons.lesson import create_lesson
from tdviz.simulation.experiment import create_recorder
from tests.benchmarks import plain_loops as plain
from tests.support.lessons import vary_lesson


@dataclass(frozen=True)
class Case:
    name: str
    engine: Callable[[], object]
    loop: Callable[[int], object]  # takes a number of runs, or of steps
    size: int
    played: int  # how much of `size` the plain loop really plays
    target: str = ""


def make_walk(size, noise=0.0, **keys):
    transitions = [
        {"from": state, "to": next_state, "reward": int(next_state > size), "noise": noise}
        for state in range(1, size + 1)
        for next_state in (state - 1, state + 1)
    ]
    ends = {"start": (size + 1) // 2, "terminal": [0, size + 1]}
    return vary_lesson("random-walk", transitions=transitions, **ends, **keys)


def make_rare_trap(chance, stay):
    transitions = (
        ("A", "end", 1 - chance),
        ("A", "B", chance),
        ("B", "B", stay),
        ("B", "end", 1 - stay),
    )
    chain = {
        "terminal": "end",
        "transitions": [
            {"from": a, "to": b, "probability": p, "reward": 1} for a, b, p in transitions
        ],
        "learners": [{"method": "td", "alpha": 0.1}],
        "experiment": {"episodes": 100},
    }
    return create_lesson({"chain": chain}, "trap")


def make_experiment_case(name, lesson, runs, loop, played, target=""):
    return Case(name, partial(tdviz.experiment, lesson, runs=runs), loop, runs, played, target)


def make_agent_case(name, learner, loop, runs=20):
    """Time the runs in this process, and so on one core."""
    recorder = create_recorder(
        create_lesson_request(vary_lesson("cliff", learners=[learner]), None)
    )
    return Case(name, partial(recorder.measure_runs, range(runs)), loop, runs, runs, "0.67×")


def make_run_case(name, lesson, loop, steps=1_000_000):
    engine = partial(tdviz.run, lesson, steps=steps, summary=True)
    return Case(name, engine, loop, steps, steps)


def list_cases():
    load = tdviz.load
    seven = [(plain.learn_td, alpha) for alpha in (0.05, 0.1, 0.15)]
    seven += [(plain.monte_carlo, alpha) for alpha in (0.01, 0.02, 0.03, 0.04)]
    walks = partial(plain.walk_curves, seven, episodes=100)
    testbed = partial(plain.bandit_curves, [(None, 0), (None, 0.01), (None, 0.1)], steps=1000)
    drifting = partial(plain.bandit_curves, [(None, 0.1), (0.1, 0.1)], steps=10_000, drift=0.01)
    cliff = vary_lesson("cliff", learners=[{"method": "sarsa"}, {"method": "q-learning"}])
    cliffs = partial(plain.cliff_curves, episodes=500)

    def make_sweep_loop(lesson, rule):
        alphas = lesson.get_table("chain").experiment.alphas
        learners = [(rule(each), a) for each in lesson.get_config("chain").learners for a in alphas]
        return partial(plain.walk_curves, learners, episodes=10, size=19, left=-1.0)

    n_steps = make_sweep_loop(load("n-step"), lambda each: plain.n_step(each.n))
    traces = make_sweep_loop(load("td-lambda"), lambda each: plain.td_lambda(each.lambda_))
    wide = make_walk(200, experiment={"episodes": 3})
    trap = partial(plain.rare_trap, episodes=100, chance=1e-5, stay=1 - 1e-5)
    one_learner = vary_lesson("random-walk", learners=[{"method": "td", "alpha": 0.1}])
    double_q = vary_lesson("maximization-bias", learners=[{"method": "double-q", "alpha": 0.1}])
    mc_keys = {"epsilon": 0.2, "experiment": {"episodes": 300}}
    mc_control = vary_lesson("slippery-grid", learners=[{"method": "mc"}], **mc_keys)
    ucb = vary_lesson("ucb", learners=[{"method": "ucb"}])
    return [
        make_experiment_case("UCB, 2,000 × 1,000", ucb, 2000, plain.ucb_curve, 50, "10×"),
        make_experiment_case("Double Q, 4,000 × 300", double_q, 4000, plain.double_q_curve, 300),
        make_experiment_case(
            "MC control, 1,000 × 300", mc_control, 1000, plain.monte_carlo_control_curve, 50
        ),
        make_experiment_case(
            "Five-state walk, 7 × 100 × 100", load("random-walk"), 100, walks, 100
        ),
        make_experiment_case("Testbed, 3 × 2,000 × 1,000", load("testbed"), 2000, testbed, 100),
        make_experiment_case("n-step sweep, 10 × 11 × 100 × 10", load("n-step"), 100, n_steps, 4),
        make_experiment_case(
            "Batch TD and MC, 100 × 100",
            load("batch"),
            100,
            partial(plain.batch_curves, episodes=100),
            100,
        ),
        make_experiment_case("Cliff, 2 × 50 × 500", cliff, 50, cliffs, 20),
        make_experiment_case("Cliff, 2 × 1,000 × 500", cliff, 1000, cliffs, 20),
        make_agent_case(
            "Cliff, 4-step SARSA, one core", {"method": "4-step SARSA"}, plain.n_step_sarsa_curve
        ),
        make_agent_case("Cliff, Dyna-Q, one core", {"method": "dyna-q"}, plain.dyna_q_curve),
        make_run_case("One chain run, 1,000,000 steps", one_learner, plain.long_walk),
        make_run_case("One bandit run, 1,000,000 steps", load("ads"), plain.long_clicks),
        make_experiment_case(
            "Walk, γ = 0.9", make_walk(5, gamma=0.9), 100, partial(walks, gamma=0.9), 100
        ),
        make_experiment_case(
            "Walk, noisy rewards", make_walk(5, noise=1), 100, partial(walks, noise=1), 100
        ),
        make_experiment_case("Walk, 1,000 runs", load("random-walk"), 1000, walks, 100),
        make_experiment_case(
            "Walk, 200 states, 3 episodes", wide, 100, partial(walks, episodes=3, size=200), 10
        ),
        make_experiment_case("TD(λ) sweep, 8 × 12 × 100 × 10", load("td-lambda"), 100, traces, 3),
        make_experiment_case(
            "Drifting arms, 2 × 500 × 10,000", load("drifting-testbed"), 500, drifting, 5
        ),
        make_experiment_case(
            "Testbed, 100 arms",
            vary_lesson("testbed", arms=[{"count": 100, "spread": 1}]),
            2000,
            partial(testbed, arms=100),
            30,
        ),
        make_experiment_case("Testbed, 20,000 runs", load("testbed"), 20_000, testbed, 100),
        make_experiment_case(
            "Rare long episodes, 5,000 × 100", make_rare_trap(1e-5, 1 - 1e-5), 5000, trap, 5000
        ),
    ]


def time_work(work):
    times = []
    while len(times) < 3 and sum(times) < 1.5:
        start_time = perf_counter()
        work()
        times.append(perf_counter() - start_time)
    return min(times)


def report_parser_times():
    """Parsing is linear if ten times the text takes about ten times as long."""
    texts = ["(A, go, +1, B, stay, -0.5, B, go, 2, end)\n" * size for size in (500, 5000)]
    suffixes = count()  # the parser caches a text that it has seen

    def parse_text(text):
        return parse_episodes([f"{text}A {next(suffixes)}"], Declarations())

    short, long = (time_work(partial(parse_text, text)) for text in texts)
    print(f"Parsing 500 and 5,000 episodes: {short:.3f} s and {long:.3f} s")


def report_planning_times():
    rows = ["." * 39 + "G", *["." * 40] * 23, "S" + "." * 39]
    for sweep, sweep_count in (("synchronous", 150), ("in-place", 100)):
        learners = [{"method": "value-iteration", "sweep": sweep}]
        keys = {"map": rows, "slip": 0.2, "gamma": 0.99, "learners": learners}

        def solve_grid(keys=keys, sweep_count=sweep_count):
            return tdviz.run(
                create_lesson({"control": keys}, "grid"), sweeps=sweep_count, summary=True
            )

        result = solve_grid()
        values = result.learners[0].state_values
        error = max(abs(values[state] - each) for state, each in result.true_state_values.items())
        seconds = time_work(solve_grid)
        print(
            f"Value iteration, 1,000 cells, {sweep_count} {sweep} "
            f"sweeps: {seconds:.2f} s, error {error:.0e}"
        )


def main(arguments):
    print(f"{'Work':36}{'Engine':>8}{'Plain':>9} {'Speed-up':>9}  Target")
    for case in list_cases():
        if not arguments or any(word.casefold() in case.name.casefold() for word in arguments):
            engine = time_work(case.engine)
            loop = time_work(partial(case.loop, case.played)) * case.size / case.played
            scaled = "*" if case.played < case.size else " "
            figures = f"{engine:8.3f}{loop:9.2f}{scaled}{loop / engine:8.2f}×"
            print(f"{case.name:36}{figures}  {case.target}", flush=True)
    print("* scaled up from fewer runs")
    report_parser_times()
    report_planning_times()


if __name__ == "__main__":
    main(sys.argv[1:])
