"""What the diagrams and the update card paint, checked against hand calculations."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import tdviz
from tdviz.gui.theme.palette import LIGHT
from tdviz.lessons.loader import parse_lesson
from tests.support.chains import RESEARCH_WEEK
from tests.support.driver import to_pixel
from tests.support.lessons import make_lesson
from tests.support.painting import Recording

BLUE, ORANGE = LIGHT.learners[:2]
# Step 1 of TD(0): V(A) = 4 + 0.25 (−2 + 0.5 × 2 − 4) = 2.75. The true values are 1 and 6.
CHAIN = """[chain]
gamma = 0.5
terminal = "C"
initial_value = { A = 4, B = 2 }
transitions = [{ from = "A", to = "B", reward = -2 }, { from = "B", to = "C", reward = 6 }]
learners = [{ method = "td", alpha = 0.25 }, { method = "mc" }]
"""


@pytest.fixture
def chain_driver(open_driver):
    driver = open_driver(parse_lesson(CHAIN, "chain"))
    driver.press_keys("Right")
    driver.advance_time(2, 2)
    return driver


def list_column_texts(recording, name):
    x = recording.find_text(name).center.real
    return [
        shape.text for shape in recording.shapes if shape.text and abs(shape.center.real - x) < 9
    ]


def test_chain_labels(chain_driver):
    diagram = Recording(chain_driver["chain.view"])
    assert list_column_texts(diagram, "A") == ["A", "2.75", "true 1"]
    assert list_column_texts(diagram, "B") == ["B", "2", "true 6"]
    assert "δ = −5" in diagram.texts
    labels = [each for each in diagram.shapes if each.text and each.fill == LIGHT.foreground]
    labels.sort(key=lambda each: each.center.real)
    assert [each.text for each in labels] == ["A", "−2", "B", "+6", "C"]
    assert diagram.find_text("−2").fill == LIGHT.target


def test_chain_arrows_and_token(chain_driver):
    diagram = Recording(chain_driver["chain.view"])
    a_x, b_x = (diagram.find_text(name).center.real for name in "AB")
    assert all(tip.real > base.real for tip, base, _ in diagram.find_triangles(LIGHT.edge))
    ((move_tip, _, _),) = diagram.find_triangles(LIGHT.foreground)
    ((error_tip, _, _),) = diagram.find_triangles(LIGHT.error)
    assert a_x < error_tip.real < (a_x + b_x) / 2 < move_tip.real < b_x
    (token,) = diagram.find_shapes(tag="circle", fill=LIGHT.foreground)
    assert token.center.real == pytest.approx(b_x, abs=3)


def test_chain_levels_and_true_values_share_one_scale(chain_driver):
    diagram = Recording(chain_driver["chain.view"])
    bottom = diagram.find_shapes(stroke=LIGHT.muted, text="")[0].bottom  # the zero line
    levels = diagram.find_shapes(tag="rect", fill=BLUE)
    true_lines = [
        line for line in diagram.find_shapes(stroke=LIGHT.foreground) if line.stroke_width < 2
    ]
    heights = [bottom - shape.center.imag for shape in [*levels, *true_lines] if not shape.text]
    assert np.array(heights) * 6 / heights[-1] == pytest.approx([2.75, 2, 1, 6], abs=0.05)


def test_each_learner_has_its_own_color(chain_driver):
    chain_driver.click_widget("chain.learner.all")
    chain_driver.press_keys("Right")
    chain_driver.advance_time(3, 3)
    diagram = Recording(chain_driver["chain.view"])
    assert [shape.text for shape in diagram.find_shapes(tag="text", fill=BLUE)] == ["2.75", "3"]
    assert [shape.text for shape in diagram.find_shapes(tag="text", fill=ORANGE)] == ["1", "6"]


def test_hidden_truth_is_not_painted(chain_driver):
    chain_driver.press_keys("T")
    for name in ("chain.view", "chain.chart.values"):
        assert not [text for text in Recording(chain_driver[name]).texts if "true" in text]


def test_card_formula(chain_driver):
    card = Recording(chain_driver["chain.card"])
    assert "2.75 = 4 + 0.25 [ −2 + 0.5 × 2 − 4 ]" in " ".join(card.texts)
    assert card.find_text("0.25").fill == LIGHT.step_size
    assert card.find_text("−2 + 0.5 × 2").fill == LIGHT.target
    assert card.find_text("r + γ V(B)").fill == LIGHT.target


def test_card_number_line(chain_driver):
    card = Recording(chain_driver["chain.card"])
    labels = [card.find_text(text).center.real for text in ("target −1", "new 2.75", "old 4")]
    assert labels == sorted(labels)
    (target,) = card.find_shapes(tag="circle", fill=LIGHT.target)
    (old,) = card.find_shapes(tag="circle", stroke=LIGHT.foreground)
    ((new, _, _),) = card.find_triangles(BLUE)
    assert (new - old.center) / (target.center - old.center) == pytest.approx(0.25, abs=0.005)
    assert target.center.real < old.center.real


def test_a_long_chain_is_painted_as_bars(open_driver):
    transitions = [{"from": state, "to": state + 1, "reward": 1} for state in range(100)]
    initial_values = {"0": 50, "99": 25}
    chain = {"terminal": 100, "transitions": transitions, "initial_value": initial_values}
    driver = open_driver(tdviz.load("intro").replace_data({"chain": chain}))
    diagram = Recording(driver["chain.view"])
    heights = [bar.bottom - bar.top for bar in diagram.find_shapes(fill=LIGHT.get_tint(BLUE, 0.65))]
    true_marks = diagram.find_shapes(tag="rect", fill=LIGHT.foreground)
    unit = (true_marks[-1].top - true_marks[0].top) / 99
    assert [height / unit for height in heights] == pytest.approx([50, 25], abs=0.1)


def get_grid_cells(diagram, row_count, column_count):
    first, *_ = diagram.find_shapes(tag="rect", fill=LIGHT.border)
    rows, columns = np.indices((row_count, column_count))
    centers = first.center + columns * first.width + 1j * rows * (first.bottom - first.top)
    return centers, first.width


def find_action(points, centers, side):
    """Return the name of the action whose wedge contains the mean of `points`."""
    point = np.mean(list(set(points.tolist())))
    row, column = np.unravel_index(np.abs(centers - point).argmin(), centers.shape)
    offset = (point - centers[row, column]) / side
    directions = {"up": -1j, "right": 1, "down": 1j, "left": -1}
    action = min(directions, key=lambda name: abs(directions[name] - offset))
    return f"r{row + 1}c{column + 1} {action}"


GRID = '[control]\nmap = ["S..", "..G"]\nepsilon = 0.3\nlearners = [{ method = "%s" }]'
GRID += '\nshow = { numbers = "action" }'


def test_grid_arrows_point_to_the_greedy_actions(open_driver):
    lesson = parse_lesson(GRID % "q-learning", "grid")
    driver = open_driver(lesson)
    driver.press_keys(*["E"] * 12)
    driver.advance_time(3, 3)
    diagram = Recording(driver["control.view"])
    centers, side = get_grid_cells(diagram, 2, 3)
    values = tdviz.run(lesson, episodes=12).learners[0].values
    rows = np.reshape(list(values.values()), (-1, 4))
    expected = np.array(list(values))[(rows == rows.max(axis=1, keepdims=True)).ravel()]
    tips = [triangle[:1] for triangle in diagram.find_triangles(LIGHT.foreground)]
    assert [find_action(tip, centers, side) for tip in tips] == expected.tolist()
    (agent,) = diagram.find_shapes(tag="circle", fill=LIGHT.foreground)
    assert agent.center == pytest.approx(centers[1, 2], abs=1)


def test_sarsa_highlights_the_updated_and_the_next_action(open_driver):
    lesson = parse_lesson(GRID % "sarsa", "grid")
    result = tdviz.run(lesson, steps=3)
    actions = [result.states[index] for index in result.learners[0].updates.state]
    driver = open_driver(lesson)
    for updated, following in pairwise(actions):
        driver.press_keys("Right")
        driver.advance_time(2, 2)
        diagram = Recording(driver["control.view"])
        centers, side = get_grid_cells(diagram, 2, 3)
        for color, expected in ((LIGHT.error, updated), (LIGHT.target, following)):
            outlines = diagram.find_shapes(stroke=color)
            assert [find_action(shape.points, centers, side) for shape in outlines] == [expected]


def test_baird_values_and_weights(open_driver):
    driver = open_driver("deadly-triad")
    driver.click_widget("triad.learner.0")
    diagram = Recording(driver["triad.view"])
    values = [shape.text for shape in diagram.find_shapes(tag="text", fill=BLUE)]
    assert values == ["3"] * 6 + ["12"]
    weights = [
        shape
        for shape in diagram.find_shapes(tag="text", fill=LIGHT.foreground)
        if shape.text.isdigit()
    ]
    assert [shape.text for shape in weights] == ["1"] * 6 + ["10", "1"]
    heights = [bar.bottom - bar.top for bar in diagram.find_shapes(fill=LIGHT.get_tint(BLUE, 0.6))]
    assert heights[6] == pytest.approx(10 * heights[0], rel=0.01)


def test_grid_cells_are_shaded_by_their_value(open_driver):
    driver = open_driver(parse_lesson(GRID % "q-learning", "grid"))
    driver.press_keys(*["E"] * 40)
    driver.finish_animation()
    image = driver["control.view"].grab().toImage()
    board = driver["control.view"].boards[0]
    values = driver.model.simulation.get_tables(0)[0, :3, 1]  # of moving right, along the top row
    points = [board.get_center(cell) + board.scale_offset(0.46 + 0.3j) for cell in range(3)]
    lightness = [image.pixelColor(to_pixel(point)).lightness() for point in points]
    assert np.argsort(lightness).tolist() == np.argsort(-values).tolist()
    assert len(set(lightness)) == 3


def test_returns_gather_the_rewards_along_the_path(chain_driver):
    chain_driver.press_keys("M", "Right")
    chain_driver.finish_animation()
    diagram = Recording(chain_driver["chain.view"])
    xs = [diagram.find_text(text).center.real for text in ("A", "G = 1", "B", "G = 6", "C")]
    assert xs == sorted(xs)
    assert [tip.real < base.real for tip, base, _ in diagram.find_triangles(LIGHT.target)] == [1, 1]


def test_the_card_and_the_charts_wait_for_the_token(chain_driver):
    chain_driver.press_keys("Right")
    chain_driver.advance_time(0.1, 1)
    assert "old 4" in Recording(chain_driver["chain.card"]).texts
    assert chain_driver.get_series("chain.chart.values", "TD(0), B").y[-1] == 2
    chain_driver.finish_animation()
    assert "old 2" in Recording(chain_driver["chain.card"]).texts
    assert chain_driver.get_series("chain.chart.values", "TD(0), B").y[-1] == 3


def test_traces_are_printed_and_every_moved_state_has_a_table_row(open_driver):
    learners = 'learners = [{ method = "td-lambda", alpha = 0.25, lambda = 0.8 }]'
    driver = open_driver(parse_lesson(CHAIN.partition("learners")[0] + learners, "chain"))
    driver.select_chart("chain", "table")
    driver.press_keys("Right", "Right")
    driver.finish_animation()
    diagram = Recording(driver["chain.view"])
    assert diagram.contains_text("z = 0.4") and diagram.contains_text("z = 1")
    assert "3.15" in driver.read_description("chain.table")  # 2.75 + 0.25 × 4 × 0.4


def test_backups_compare_the_targets_of_one_state(open_driver):
    driver = open_driver(RESEARCH_WEEK)
    driver.controller.jump_to_step(46)
    driver.select_main_view("chain", "backups")
    view = Recording(driver["chain.backups"])
    targets = [shape for shape in view.shapes if shape.text.startswith("target")]
    assert [shape.text[7:] for shape in targets] == ["17", "17", "11.61", "3.853"]
    titles = ("Monte Carlo", "2-step TD", "TD(0)", "Dynamic programming")
    for title, target in zip(titles, targets, strict=True):
        assert view.find_text(title).center.real == pytest.approx(target.center.real, abs=3)


def test_returns_over_a_two_way_pair_stay_apart(open_driver):
    text = '[chain]\nepisodes = "A, 1, B, 2, A, 3, B, 0, C, 5"\nlearners = [{ method = "mc" }]'
    driver = open_driver(parse_lesson(text, "revisit"))
    driver.present_at(1024, 768)
    driver.controller.jump_to_step(5)
    diagram = Recording(driver["chain.view"])
    arcs = diagram.find_shapes(tag="path", stroke=LIGHT.target)
    middles = [arc.points[len(arc.points) // 2] for arc in arcs]
    assert len(middles) == 4
    assert min(abs(a - b) for a, b in combinations(middles, 2)) > 10
    assert {"G = 11", "+1"} <= set(diagram.texts)  # the reward of the visit that G belongs to


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720), (1920, 1080)])
@pytest.mark.parametrize(
    "episode",
    [
        "p3, 0, p2, 0, p2, 0, p1, 1, terminal",
        "p1, 0, p1, 0, p2, 0, p2, 0, p3, 0, p3, 1, terminal",
        "p1, 0, p2, 0, p1, 0, p3, 0, p3, 0, p2, 1, terminal",
    ],
)
def test_a_return_is_on_its_own_hop_or_under_its_own_state(open_driver, size, episode):
    states = [f"p{number}" for number in range(1, 8)]
    chain = {"gamma": 0.9, "states": states, "episodes": [episode], "learners": [{"method": "mc"}]}
    driver = open_driver(make_lesson(chain=chain))
    driver.present_at(*size)
    path = episode.split(", ")[::2]
    driver.controller.jump_to_step(len(path) - 1)
    diagram = Recording(driver["chain.view"])
    geometry = driver["chain.view"].chain_geometry
    names = driver.model.environment.names
    hops = [(names[route.label.source], route.hop_points) for route in geometry.routes]
    labelled_states = set()
    for label in (each for each in diagram.shapes if each.text.startswith("G = ")):
        visit = len(path) - 2 - round(np.log(float(label.text[4:])) / np.log(0.9))
        state = path[visit]
        labelled_states.add(state)
        box = geometry.labels[names.index(state)].numbers_box
        nearest_state, _ = min(hops, key=lambda hop: np.abs(hop[1] - label.center).min())
        assert box.contains(label.center.real, label.center.imag) or nearest_state == state
    assert labelled_states == set(path[:-1])
