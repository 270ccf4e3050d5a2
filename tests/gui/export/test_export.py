import csv
import os
import re
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor, ImageSequence
from PySide6.QtGui import QColor, QGuiApplication

import tdviz
from tdviz.cli import main
from tdviz.gui.system import describe_missing_library
from tdviz.gui.theme.palette import LIGHT
from tests.support.driver import process_events
from tests.support.pdf import read_pages

NAMES = ["a<b", "=1+1", "50%_x", "状態"]


@pytest.fixture
def special_names(tmp_path):
    links = ", ".join(f'{{ from = "{a}", to = "{b}", reward = 1 }}' for a, b in pairwise(NAMES))
    path = tmp_path / "awkward.toml"
    path.write_text(
        f'title = "<i>&"\n[chain]\nterminal = ["状態"]\ntransitions = [{links}]', "utf-8"
    )
    return str(path)


def run_export(qapp, *arguments):
    assert main(["export", *map(str, arguments)]) == 0


def read_svg_labels(path):
    return {each.get("aria-label") for each in ElementTree.parse(path).findall(".//{*}path")}


def test_svg_and_pdf_are_vectors_with_names_as_text(qapp, special_names, tmp_path):
    run_export(qapp, special_names, "-o", svg := tmp_path / "a.svg")
    root = ElementTree.parse(svg).getroot()
    assert {*NAMES, "1.5", "1.375", "0.875"} <= read_svg_labels(svg)
    assert not root.findall(".//{*}image") and not root.findall(".//{*}text")  # outlines only
    scales = {
        each.get("transform", "matrix(1,").split(",")[0]
        for each in root.iter()
        if each.find("{*}path[@aria-label]") is not None
    }
    assert scales == {"matrix(1", "matrix(0"}  # no axis is rescaled; a rotated label has 0
    run_export(qapp, special_names, "-o", pdf := tmp_path / "a.pdf", "--chart", "values")
    assert pdf.read_bytes().startswith(b"%PDF") and b"/Subtype /Image" not in pdf.read_bytes()


def test_png_on_white_and_a_gif_that_moves(qapp, tmp_path):
    run_export(qapp, "intro", "-o", png := tmp_path / "a.png", "--white", "--theme", "dark")
    with Image.open(png) as image:
        assert (image.size, image.getpixel((1, 1))) == ((1600, 900), (255, 255, 255))
    run_export(
        qapp, "three-state", "-o", gif := tmp_path / "a.gif", "--steps", 1, "--size", "1024x720"
    )
    with Image.open(gif) as image:
        frames = {frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(image)}
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
        assert (image.info["loop"], min(durations)) == (0, 50) and durations[-1] > 2000
    assert len(frames) > 10
    assert len({frame[: 3 * 1024 * 50] for frame in frames}) == 1  # no message pushes in on top


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_pixels_have_the_colors_of_the_palette(qapp, tmp_path, name):
    run_export(qapp, "three-state", "-o", tmp_path / name, "--steps", 1, "--size", "1024x720")
    with Image.open(tmp_path / name) as image:
        image.seek(image.n_frames - 1)
        pixel_counts = {color: count for count, color in image.convert("RGB").getcolors(10**6)}
    for color in (LIGHT.learners[0], LIGHT.error):
        assert pixel_counts.get(ImageColor.getrgb(color), 0) > 100


def test_a_charts_data_is_safe_for_a_spreadsheet(qapp, special_names, tmp_path):
    run_export(qapp, special_names, "-o", path := tmp_path / "a.csv", "--chart", "values")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert ["TD(0), =1+1", "9", "1.375", ""] in rows
    assert not [cell for row in rows for cell in row if cell.startswith("=")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.bmp"], "must end in"),
        (["-o", "no/such/a.png"], "directory does not exist"),
        (["-o", "a.png", "--chart", "valus"], "did you mean 'values'"),
        (["-o", "a.png", "--steps", "3000000"], "at most 2,000,000"),
    ],
)
def test_export_errors(qapp, arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "three-state", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_the_export_menu(open_driver, tmp_path):
    driver = open_driver(theme="dark")
    driver.press_keys("E", "E", "E")
    driver.finish_animation()
    driver.select_menu_item("export", "White background")
    driver.select_menu_item("export", "Copy a picture of", "The window")
    assert QGuiApplication.clipboard().image().pixelColor(1, 1) == QColor("white")
    QGuiApplication.clipboard().clear()
    driver.select_menu_item("export", "Save a picture of", "Chart: Values")
    driver.select_file(tmp_path / "chart.png")
    driver.select_menu_item("export", "Worked steps")
    driver.select_file(tmp_path / "steps.md")
    driver.select_menu_item("export", "Data (CSV) of", "Chart: TD error")
    driver.select_file(tmp_path / "errors.csv")
    driver.wait_for_export()
    with Image.open(tmp_path / "chart.png") as image:
        assert image.getpixel((1, 1)) == (255, 255, 255)
    assert "W 1.5, X 1.375, Y 0.875" in (tmp_path / "steps.md").read_text("utf-8")
    assert (tmp_path / "errors.csv").read_text("utf-8").endswith("error,9,0.25,\n")


@pytest.mark.parametrize(("item", "name"), [("Animation", "a.gif"), ("Interactive", "a.html")])
def test_an_export_shows_progress_and_can_be_cancelled(open_driver, tmp_path, qtbot, item, name):
    driver = open_driver("four-state")
    driver.select_menu_item("export", item)
    if item == "Animation":
        driver.accept_form()
    driver.select_file(tmp_path / name)
    qtbot.waitUntil(lambda: driver.message.endswith("%"), timeout=30_000)
    driver.click_widget("message.cancel")
    driver.wait_for_export()
    assert "was not written" in driver.message
    assert [each.name for each in tmp_path.iterdir() if each.is_file()] == []


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="only Linux can lack a display")
def test_with_no_display_the_window_says_so_and_export_works(tmp_path):
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}

    def run_tdviz(*arguments):
        command = [sys.executable, "-m", "tdviz", *arguments]
        return subprocess.run(command, env=bare, capture_output=True, text=True, check=False)

    window = run_tdviz()
    assert window.returncode == 2 and "DISPLAY is not set" in window.stderr
    done = run_tdviz("export", "cliff", "-o", str(tmp_path / "a.png"))
    assert (done.returncode, done.stderr, (tmp_path / "a.png").exists()) == (0, "", True)


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-icccm.so.4", "libxcb-icccm4"),
        ("libdbus-1.so.3", "libdbus-1-3"),
    ],
)
def test_a_missing_library_is_named_with_its_package(library, package):
    message = describe_missing_library(f"{library}: cannot open shared object file")
    assert library in message and f"apt install {package} " in message


def test_the_practice_menu_prints(open_driver, tmp_path):
    driver = open_driver("four-state")
    for item, name in (("Print a worksheet", "sheet.pdf"), ("Print the flashcards", "cards.pdf")):
        driver.select_menu_item("practice", item)
        driver.accept_form()
        driver.select_file(tmp_path / name)
        driver.wait_for_export()
        assert driver.message.startswith(f"Wrote {tmp_path / name}")
        assert (tmp_path / name).read_bytes().startswith(b"%PDF")
    assert (tmp_path / "sheet-key.pdf").read_bytes().startswith(b"%PDF")


def test_an_export_has_no_controls(qapp, tmp_path):
    run_export(qapp, "intro", "-o", path := tmp_path / "a.svg")
    texts = read_svg_labels(path)
    assert {"Chain", "Values over time", "TD(0)"} <= texts
    assert not {"Play", "Step", "Table", "from now", "Export"} & texts


def test_quitting_during_an_export_waits_or_cancels(open_driver, tmp_path, qtbot):
    driver = open_driver("random-walk")
    driver.controller.jump_to_step(200_000)
    driver.select_menu_item("export", "Worked steps")
    driver.select_file(tmp_path / "steps.md")
    assert not driver.window.close()
    process_events()
    assert driver.message == "tdviz quits when steps.md is written."
    driver.click_widget("message.cancel and quit")
    qtbot.waitUntil(driver.window.isHidden, timeout=30_000)
    assert [each.name for each in tmp_path.iterdir() if each.is_file()] == []


def test_the_presenters_layout_is_exported(qapp, tmp_path):
    run_export(qapp, "four-state", "--present", "--steps", "8", "-o", path := tmp_path / "a.svg")
    texts = read_svg_labels(path)
    assert {"Four-state chain", "1.375", "true 2", "episode 3 · step 8"} <= texts
    assert not {"Values over time", "Play"} & texts


def test_a_label_outside_the_plot_area_is_not_clipped_in_svg(qapp, tmp_path):
    run_export(qapp, "doctor", "--steps", 20, "-o", path := tmp_path / "a.svg")
    root = ElementTree.parse(path).getroot()
    (group,) = root.findall(".//{*}path[@aria-label='true mean']/../..[@clip-path]")
    label = group.find(".//{*}path[@aria-label='true mean']")
    clip = root.find(f".//*[@id='{group.get('clip-path')[5:-1]}']/{{*}}path")
    clip_right = max(map(float, re.findall(r"[ML]([-\d.]+),", clip.get("d"))))
    assert float(label.get("transform").split()[4]) + 60 < clip_right


def test_the_tour_has_a_vector_page_for_each_stop(qapp, tmp_path):
    run_export(qapp, "tour", "--tour", "-o", path := tmp_path / "tour.pdf")
    pages = read_pages(path)
    stops = tdviz.load("tour").root.bookmarks
    assert all(page.startswith(stop.name) for page, stop in zip(pages, stops, strict=True))
    assert "1.375" in pages[9] and b"/Subtype /Image" not in path.read_bytes()


def test_a_slide_shows_its_finished_experiment(qapp, tmp_path):
    (lesson := tmp_path / "bias.toml").write_text(
        """[chain]
        terminal = "C"
        transitions = [{ from = "A", to = "B", reward = 1 }, { from = "B", to = "C", reward = 6 }]
        learners = [{ method = "td" }, { method = "mc" }]
        experiment = { runs = 7, episodes = 5 }
        [[bookmarks]]
        name = "Many runs"
        show = { main = "runs" }"""
    )
    run_export(qapp, lesson, "--tour", "-o", path := tmp_path / "tour.pdf")
    (page,) = read_pages(path)
    assert "RMS error" in page and "Monte Carlo" in page


def test_the_key_is_kept_apart_from_the_questions(qapp, tmp_path):
    sheet, key = tmp_path / "sheet.pdf", tmp_path / "key.pdf"
    assert main(["worksheet", "four-state", "-o", str(sheet), "--key", str(key)]) == 0
    assert "1.375" in "".join(read_pages(key))
    assert "Episode" in (questions := "".join(read_pages(sheet))) and "1.375" not in questions


def test_in_a_gif_the_card_and_charts_wait_for_the_token(qapp, tmp_path):
    path = tmp_path / "a.gif"
    run_export(qapp, "three-state", "-o", path, "--steps", 1, "--size", "1024x720", "--present")
    with Image.open(path) as image:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(image)]

    def find_first_change(box):
        parts = [frame.crop(box).tobytes() for frame in frames]
        return next(index for index, part in enumerate(parts) if part != parts[0])

    diagram, card = (0, 100, 1024, 450), (0, 540, 1024, 650)
    assert find_first_change(card) >= find_first_change(diagram) + 3
