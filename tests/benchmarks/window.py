"""Time the window at 1920×1080: python -m tests.benchmarks.window [PART ...]

It needs a display of that size (Xvfb will do), and matplotlib for one baseline.
"""

import gc
import math
import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import tomlkit
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import tdviz
from tdviz.algorithms.parameters import ALPHA, GAMMA
from tdviz.gui.plotting.chart import Chart
from tdviz.lessons.document.commands import add_stop
from tdviz.lessons.loader import list_built_in_names
from tests.benchmarks import baselines
from tests.benchmarks.engine import make_walk
from tests.support.driver import WindowDriver, process_events
from tests.support.lessons import vary_lesson

# The real command, which leaves at the point where it would wait for events.
OUR_WINDOW = """
import os, tdviz.cli
from PySide6.QtWidgets import QApplication
def exec(app):
    next(each for each in app.topLevelWidgets() if each.isVisible()).grab()
    os._exit(0)
QApplication.exec = exec
tdviz.cli.main([])
"""


def open_timed_window(lesson):
    window = tdviz.open_window(tdviz.load(lesson))
    window.setGeometry(0, 0, 1920, 1080)
    run_event_loop(0.3)
    gc.collect()
    gc.freeze()  # as the tdviz command does
    return WindowDriver(window)


def run_event_loop(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def time_action(action):
    """Milliseconds from an action to its picture."""
    start_time = perf_counter()
    action()
    QApplication.processEvents()
    QApplication.processEvents()
    return 1000 * (perf_counter() - start_time)


def time_frames(driver, count=600):
    driver.window.panels.toggle_playing()
    times = [time_action(lambda: driver.window.panels.advance_time(1 / 60)) for _ in range(count)]
    driver.window.panels.pause_all()
    return times


def report_times(what, times):
    print(
        f"{what:46} median {np.median(times):5.1f} ms, "
        f"99th {np.percentile(times, 99):5.1f}, worst {max(times):5.1f}"
    )


def jump_all_panels(driver, step):
    for panel in driver.window.panels.visible_panels:
        panel.controller.jump_to_step(step)
    driver.finish_replay()


def measure_frames():
    driver = open_timed_window("intro")
    report_times("intro, both panels playing", time_frames(driver, 2400))
    for panel in driver.window.panels.visible_panels:
        panel.controller.set_rate(60)
    report_times("intro, both panels step in every frame", time_frames(driver))
    figures = [chart.figure for chart in driver.window.findChildren(Chart) if chart.isVisible()]
    driver.window.panels.clock.is_manual = False
    run_event_loop(1)
    before = process_time()
    run_event_loop(2)
    print(f"CPU in 2 s while paused: {1000 * (process_time() - before):.1f} ms")
    driver.close_window()
    print(f"the same curves in plain pyqtgraph: {baselines.pyqtgraph_frame(figures):.0f} ms")
    print(f"the same curves in matplotlib: {baselines.matplotlib_frame(figures):.0f} ms")


def measure_lessons():
    """Each lesson's frames at its own speed and at top speed, in the window and presented."""
    for is_presenting in (False, True):
        driver = open_timed_window("intro")
        driver.window.controllers.appearance.set_presenting(is_presenting)
        for name in list_built_in_names():
            driver.open_lesson(name)
            driver.wait_for_experiment()
            times = time_frames(driver, 180)
            for panel in driver.window.panels.visible_panels:
                panel.controller.set_rate(math.inf)
            report_times(f"{name}{', presented' * is_presenting}", times)
            report_times("  at top speed", time_frames(driver, 90))
        driver.close_window()


def time_stepping_frames(driver, step):
    """Frame times from `step` on, with a step's work in every frame."""
    jump_all_panels(driver, step)
    process_events()
    for panel in driver.window.panels.visible_panels:
        panel.controller.set_rate(60)
    return time_frames(driver, 90)


def measure_long_runs():
    for lesson in ("intro", "random-walk"):
        driver = open_timed_window(lesson)
        report_times(f"{lesson}, playing a new run", time_stepping_frames(driver, 1000))
        # The positions take turns, so that a drift in the machine's speed meets them all alike.
        positions = (1000, 1_000_000, 1_990_000)
        rounds = np.array(
            [[time_stepping_frames(driver, step) for step in positions] for _ in range(10)]
        )
        costs = rounds.mean(axis=2)
        for index, step in enumerate(positions):
            report_times(f"{lesson}, playing after {step:,} steps", rounds[:, index].ravel())
            if index:
                print(f"  {np.median(costs[:, index] / costs[:, 0]):.2f}× a frame after 1,000")
        jumps = np.random.default_rng(0).integers(0, 1_990_000, 40).tolist()
        slider = driver["chain.timeline"]
        report_times(
            f"{lesson}, a jump",
            [time_action(lambda to=to, slider=slider: slider.setValue(to)) for to in jumps],
        )
        driver.close_window()
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def measure_top_speed():
    driver = open_timed_window("random-walk")
    driver.window.panels.clock.is_manual = False
    driver.model.playback.rate = math.inf
    driver.controller.set_playing(True)
    run_event_loop(3)
    rate = driver.model.simulation.step / 3
    print(f"top speed, five-state walk with 7 learners: {rate:,.0f} steps a second")
    driver.close_window()


def measure_controls():
    driver = open_timed_window("intro")
    jump_all_panels(driver, 900)
    times = {}
    for panel in ("chain", "bandit"):
        for name in (
            "step",
            "back",
            "skip",
            "learner.1",
            "learner.all",
            "learner.0",
            "average",
            "parameters",
            "parameters",
            "alone",
            "alone",
        ):
            times[f"{panel}.{name}"] = max(
                times.get(f"{panel}.{name}", 0), time_action(driver[f"{panel}.{name}"].click)
            )
        driver[f"{panel}.scope.run"].click()
        slider = driver[f"{panel}.alpha"]
        report_times(
            f"{panel}, α over the whole run",
            [time_action(lambda to=to, slider=slider: slider.setValue(to)) for to in range(5, 45)],
        )
    report_times("buttons", list(times.values()))
    print("slowest button:", max(times, key=times.get))
    print(f"theme: {time_action(driver.window.controllers.appearance.toggle_palette):.0f} ms")
    report_times(
        "opening a lesson",
        [time_action(lambda name=name: driver.open_lesson(name)) for name in list_built_in_names()],
    )
    driver.close_window()


def measure_stalls(action, is_finished):
    """Return the longest gap between ticks of a 1 ms timer, and the total time, in milliseconds."""
    loop = QEventLoop()
    tick_times = [perf_counter()]

    def record_tick():
        tick_times.append(perf_counter())
        if len(tick_times) > 3 and is_finished():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(record_tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * np.diff(tick_times).max(), 1000 * (tick_times[-1] - tick_times[0])


def measure_experiments():
    for lesson in (
        "random-walk",
        "testbed",
        "drifting-testbed",
        "cliff",
        "deadly-triad",
        "n-step",
        "td-lambda",
    ):
        driver = open_timed_window(lesson)
        model = driver.model
        sweep = lesson in ("n-step", "td-lambda")
        model.view_state.select_main(chart := "sweep" if sweep else "runs")
        change = partial(
            driver.controller.set_parameter, *((GAMMA, 0.9) if sweep else (ALPHA, 0.02))
        )
        driver.wait_for_experiment()
        previous = model.experiments.get_outcome(chart)
        driver.window.panels.clock.is_manual = False
        driver.controller.set_playing(True)
        stall, first = measure_stalls(
            change, lambda m=model, c=chart, p=previous: m.experiments.get_outcome(c) is not p
        )
        later, rest = measure_stalls(lambda: None, lambda m=model: not m.experiments.worker.is_busy)
        print(
            f"{lesson:18} first curve {first:4.0f} ms, all {first + rest:5.0f} ms, "
            f"longest stall {max(stall, later):3.0f} ms"
        )
        driver.close_window()


def measure_exports():
    driver = open_timed_window("intro")
    jump_all_panels(driver, 9)
    jobs = driver.window.controllers.exports
    for ending in ("png", "pdf", "svg", "gif", "csv", "md", "tex"):
        path = Path(os.environ["XDG_CONFIG_HOME"], f"export.{ending}")

        def start_export(path=path, still=ending in ("png", "pdf", "svg")):
            if still:
                jobs._save_picture("window", path)
            else:
                jobs._start_export({"panel": "chain", "steps": 9, "size": (1100, 800)}, path)

        stall, whole = measure_stalls(
            start_export, lambda: not (jobs.jobs or driver.window.background.is_busy)
        )
        print(
            f"{ending}: {whole:5.0f} ms in all, longest stall {stall:3.0f} ms, "
            f"{path.stat().st_size // 1000} kB"
        )
    driver.close_window()


def time_process(*arguments):
    """A whole Python process, with its bytecode cached as it is for a user."""
    cache = str(Path(os.environ["XDG_CONFIG_HOME"], "bytecode"))
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    start_time = perf_counter()
    subprocess.run(
        [sys.executable, *arguments], check=True, env=environment, stdout=subprocess.DEVNULL
    )
    return perf_counter() - start_time


def measure_start_up():
    pairs = [
        (time_process("-c", OUR_WINDOW), time_process("-c", baselines.BARE_WINDOW))
        for _ in range(10)
    ]
    ours, bare = np.median(pairs[1:], axis=0)
    print(f"start to first picture: {ours:.2f} s, {ours / bare:.2f}× a bare window ({bare:.2f} s)")


def measure_commands():
    directory = os.environ["XDG_CONFIG_HOME"]
    for command in (
        "run intro",
        "run random-walk --episodes 1000 --format csv",
        "run random-walk --episodes 10000 --format csv",
        "experiment testbed",
        "experiment testbed --runs 20000",
        f"export intro -o {directory}/a.pdf",
        f"worksheet four-state -o {directory}/a.pdf",
        f"flashcards -o {directory}/a.pdf",
    ):
        best = min(time_process("-m", "tdviz", *command.split()) for _ in range(2))
        print(f"{best:5.2f} s  tdviz {command.replace(directory, '.')}")


def measure_many_lessons():
    driver = open_timed_window("intro")
    sizes = []
    for _ in range(10):
        for name in list_built_in_names():
            driver.open_lesson(name)
            process_events()
        gc.collect()
        sizes.append(int(Path("/proc/self/statm").read_text().split()[1]) * 4 // 1024)
    print("MB in use after each 20 lessons:", *sizes)
    driver.close_window()


def write_lesson(name, data):
    path = Path(os.environ["XDG_CONFIG_HOME"], f"{name}.toml")
    path.write_text(tomlkit.dumps(data), "utf-8")
    return path


def write_batch_walk(size, position=0):
    chain = make_walk(size, learners=[{"method": "batch-td"}, {"method": "batch-mc"}]).data["chain"]
    keys = {"position": position, "start": 3, "show": {"learner": "all"}}
    return write_lesson(f"walk-{size}-{position}", {"chain": chain | keys})


def measure_freezes():
    driver = open_timed_window("intro")
    window = driver.window
    window.panels.clock.is_manual = False

    def is_idle():
        return not (window.background.is_busy or driver.model.timeline.is_replaying)

    def report_stall(name, action, is_finished=is_idle):
        stall, total = measure_stalls(action, is_finished)
        print(f"{name:58} longest stall {stall:4.0f} ms, in all {total:6.0f} ms", flush=True)

    def trigger_action(name):
        return window.named_actions[name].trigger

    open_lesson = window.documents.open_lesson
    data = vary_lesson("td-lambda", position=1_000_000).data
    path = write_lesson("long", data)

    def is_loaded():
        return not window.background.is_busy

    report_stall("td-lambda at step 1,000,000: open", partial(open_lesson, path), is_loaded)
    report_stall("td-lambda at step 1,000,000: Q", trigger_action("predict"))
    path = write_batch_walk(998, 400)
    report_stall("1,000 states, batch learners, at step 400", partial(open_lesson, path))
    for size in (98, 298, 998):
        driver.open_lesson(write_batch_walk(size))
        driver.controller.set_rate(math.inf)
        deadline = perf_counter() + 2
        name = f"top speed, batch learners, {size + 2:,} states"
        report_stall(name, trigger_action("play"), lambda end=deadline: perf_counter() > end)
        window.panels.pause_all()
    rows = [
        {"from": f"state {a}", "to": f"state {(a + b) % 1000}", "reward": b}
        for a in range(1000)
        for b in range(1, 15)
    ]
    path = write_lesson("large", {"chain": {"gamma": 0.9, "transitions": rows}})
    label = f"a lesson of {path.stat().st_size // 1000} KB"
    report_stall(f"{label}: open", partial(open_lesson, path))
    bookmark = partial(window.documents.apply_command, partial(add_stop, name="Stop"))
    report_stall(f"{label}: bookmark", bookmark)
    report_stall(f"{label}: save", trigger_action("save"))
    report_stall(f"{label}: undo", trigger_action("undo"))
    driver.open_lesson("random-walk")
    exports = window.controllers.exports
    exports._start_export({"steps": 50_000}, path.with_suffix(".md"))
    for document in window.documents.documents:
        document.mark_saved(document.state, document.file)
    QApplication.setQuitOnLastWindowClosed(False)
    report_stall("quit during a Markdown export of 50,000 steps", window.close, window.isHidden)


def measure_tour_stops():
    driver = open_timed_window("tour")
    driver.window.start_presenting()
    run_event_loop(0.3)
    indices = [*range(1, len(driver.documents.state.stops)), 0] * 3
    visit_stop = driver.window.controllers.tour.visit_stop
    report_times("moving to a stop", [time_action(partial(visit_stop, index)) for index in indices])
    driver.close_window()


PARTS = (
    measure_freezes,
    measure_tour_stops,
    measure_frames,
    measure_lessons,
    measure_top_speed,
    measure_controls,
    measure_experiments,
    measure_exports,
    measure_start_up,
    measure_commands,
    measure_long_runs,
    measure_many_lessons,
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_CONFIG_HOME"] = directory
        for part in PARTS:
            if part.__name__.removeprefix("measure_") in sys.argv[1:] or not sys.argv[1:]:
                part()
