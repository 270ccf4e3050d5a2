import os
import subprocess
import sys

import pytest

from tdviz.cli import main
from tdviz.gui.printing.pages import open_pdf
from tdviz.gui.printing.table import Column, Row, draw_table
from tdviz.teaching.flashcards import load_flashcards
from tests.support.lessons import save_lesson
from tests.support.mdps import PLANNERS, make_control_lesson
from tests.support.pdf import read_pages

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def pdf(tmp_path):
    def write_pdf(*words):
        assert main([*words, "-o", str(tmp_path / "out.pdf")]) == 0
        return tmp_path / "out.pdf"

    return write_pdf


@pytest.mark.parametrize(("paper", "width"), [("a4", b"595"), ("letter", b"612")])
def test_the_four_state_worksheet_has_its_key_on_a_new_page(pdf, paper, width):
    path = pdf("worksheet", "four-state", "--paper", paper)
    assert b"/MediaBox [0 0 " + width in path.read_bytes()
    assert b"/Subtype /Image" not in path.read_bytes()
    *question_pages, key = read_pages(path)
    questions = " ".join(question_pages)
    assert "Apply TD(0) with α = 0.5 to these 3 episodes." in questions
    assert "0.875" not in questions and "true 3" not in questions
    assert key.startswith("Answer key")
    assert "V(X) ← 1 + 0.5 [1 + 1 × 0.75 − 1] = 1.375" in key
    assert "end at V(W) = 1.5, V(X) = 1.375, V(Y) = 0.875" in key


def test_all_question_sheets_come_before_all_keys(pdf):
    pages = read_pages(pdf("worksheet", "three-state", "--variants", "2"))
    pages = [page for page in pages if "page 1" in page]
    expected = [f"{kind} · variant {n}" for kind in ("Worksheet", "Answer key") for n in (1, 2)]
    assert [page[: len(each)] for page, each in zip(pages, expected, strict=True)] == expected


def test_a_long_table_loses_no_row_and_repeats_its_heading(pdf):
    pages = read_pages(pdf("worksheet", "four-state", "--episodes", "20"))
    questions = [page for page in pages if "· Worksheet page" in page]
    assert " ".join(questions).count("Y → Z, r = 1") == 2 * 20  # a table for each method
    assert all("Step Move Old estimate" in page for page in questions if "r = 1" in page)


def test_a_page_ends_neither_within_a_row_nor_with_a_groups_title(tmp_path):
    lines = [f"line{number}" for number in range(40)]  # two such rows do not fit on a page
    rows = [Row(["Title"], "group"), Row(["\N{LINE SEPARATOR}".join(lines)])] * 3
    with open_pdf(path := tmp_path / "table.pdf", "a4", "Table") as pages:
        pages.begin_section("")
        draw_table(pages, [Column("Heading", 0)], rows)
    assert read_pages(path) == [" ".join(["Heading", "Title", *lines])] * 3


def test_names_stay_text_and_a_cut_off_episode_is_explained(pdf, tmp_path):
    lesson = tmp_path / "names.toml"
    lesson.write_text('title = "<b>R&D</b>"\n[chain]\nepisodes = ["a<b 1 <i> 2 c ..."]')
    questions, key = read_pages(pdf("worksheet", str(lesson)))
    assert "<b>R&D</b>" in questions and "a<b → <i> (+1) → c (+2), cut off" in questions
    assert "V(a<b) = 0.5, V(<i>) = 1" in key and "There is no update" in key
    assert "a<b → <i>, r = 1" in questions and "V(<i>) ← 0 + 0.5 [2 + 1 × 0 − 0] = 1" in key


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("predictor", "V(A) = 0.75, V(B) = 0.75"),
        ("td-lambda", "by their traces"),
        ("n-step", "V(S) ← 0 + 0.4 ["),
        ("continuing", "There is no update"),
        ("testbed", "Q(J) ="),
    ],
)
def test_each_kind_of_method_is_worked(pdf, name, expected):
    assert expected in " ".join(read_pages(pdf("worksheet", name)))


def test_flashcards_print_one_a_page_or_five(pdf):
    cards = load_flashcards()
    for card, page in zip(cards, read_pages(pdf("flashcards")), strict=True):
        for text in (card.topic, card.question, card.answer):
            assert "".join(text.split()) in page.replace(" ", "")
    assert len(read_pages(pdf("flashcards", "--compact"))) == -(-len(cards) // 5)


@pytest.mark.parametrize("command", ["worksheet", "flashcards"])
@pytest.mark.parametrize(("name", "message"), [("x.png", ".pdf"), ("no/x.pdf", "does not exist")])
def test_a_wrong_path_is_named_and_nothing_is_left(command, name, message, tmp_path, capsys):
    assert main([command, "-o", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_worksheet_needs_no_display_and_no_pyqtgraph(tmp_path):
    script = (
        "import sys; from tdviz.cli import main; "
        "sys.exit(main(['worksheet', '-o', sys.argv[1]]) or 'pyqtgraph' in sys.modules)"
    )
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    subprocess.run([sys.executable, "-c", script, tmp_path / "x.pdf"], env=env, check=True)
    assert (tmp_path / "x.pdf").read_bytes().startswith(b"%PDF")


def test_a_planners_model_that_is_too_large_to_draw_is_listed(pdf, tmp_path):
    rows = [
        {"from": f"s{index}", "action": "go", "to": to, "reward": index, "probability": share}
        for index in range(15)
        for to, share in ((f"s{(index + 1) % 15}", 0.25), ("end", 0.75))
    ]
    lesson = make_control_lesson(transitions=rows, terminal=["end"], learners=PLANNERS)
    save_lesson(lesson, path := tmp_path / "large.toml")
    assert "s14 go → s0 (0.25, +14), end (0.75, +14)" in read_pages(pdf("worksheet", str(path)))[0]
