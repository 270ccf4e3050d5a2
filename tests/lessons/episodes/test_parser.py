"""Episode text gives the episodes that it describes, or an error with its position and cure."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdviz import LessonError
from tdviz.lessons.episodes.parser import parse_episodes
from tdviz.lessons.episodes.records import Declarations, Episode
from tdviz.lessons.episodes.writer import format_episode


def parse_text(text, **declared):
    sets = {key: frozenset(names) for key, names in declared.items()}
    names = frozenset().union(*sets.values())
    return parse_episodes([text], Declarations(names, **sets))


@pytest.mark.parametrize(
    "text",
    [
        "A 2 B -1",
        "A, +2, B, −1, terminal.",
        "A,2,B,-1",
        "A; 2; B; -1",
        " A\t2 ,B -2/2 ",
        "(A, 2, B, -1, end)",
        "[A, 2, B, -1, T]",
        "A 2 → B -1 → end",
        "A+2 → B−1 → end",
        "A+2 → B −1",
        "A +2 → B−1 → end",
        "A -> B (+2) -> end (-1)",
        "A → B (+2), B → end (-1)",
        "A, r=2, B, r=-1",
        "A, left, 2, B, stay, -1, end",
        "(A, left, 2, B) (B, stay, -1, end)",
        "(A, left, B, 2), (B, stay, end, -1)",
        "Episode 1\nA, left, B, 2\nB, stay, end, -1",
        "1. A, 2, B, -1, DONE",
        "2) A 2 B -1",
        "Episode 3: A 2 B -1",
        "A\u200b, 2,\xa0B\ufeff, –1",
    ],
)
def test_every_form_gives_the_same_episode(text):
    (episode,) = parse_text(text)
    assert episode.source_states == ("A", "B")
    assert episode.rewards == (2, -1)
    assert not episode.truncated
    assert episode.actions == (("left", "stay") if "left" in text else ())


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("S1,0,S2,1", ("S1", "S2")),
        ("Class 1, -2, Face book, 0", ("Class 1", "Face book")),
        ("(1, 3) -1 (1,3) -1", ("(1,3)", "(1,3)")),
        ("C, 1, C, 2, end.", ("C", "C")),
    ],
)
def test_names(text, states):
    assert parse_text(text)[0].source_states == states


def test_a_disconnected_transition_starts_a_new_episode():
    episodes = parse_text("(A, go, 1, B) (B, go, 2, end) (B, go, 3, end)")
    assert [episode.rewards for episode in episodes] == [(1, 2), (3,)]


@pytest.mark.parametrize(
    ("text", "declared", "truncated"),
    [
        ("A 1 Z", {"terminal": ["Z"]}, False),
        ("A 1 B 1 A", {}, True),
        ("A 1 Z", {"non_terminal": ["Z"]}, True),
        ("A 1 T", {}, False),
        ("A 1 T\nT 1", {}, True),
        ("A 1 Z ...", {}, True),
        ("A 1 Z…", {}, True),
    ],
)
def test_the_last_state_decides_termination(text, declared, truncated):
    assert parse_text(text, **declared)[0].truncated is truncated


@pytest.mark.parametrize(
    ("text", "fragments"),
    [
        ("A 1 Z", ["column 5", 'terminal = ["Z"]', "'...'"]),
        ("A 1\nB 0,5", ["line 2, column 3", "'0.5'", "'0, 5'"]),
        ("(A, 1, B, 2", ["column 1", "never closed"]),
        ("A, 1,, B, 2", ["column 6", "remove one comma"]),
        ("A 1 B 2. B 1", ["column 8", "start a new line"]),
        ("A+3 → B → end", ["put a space between the state and its reward"]),
        ("A 1 B 2 …", ["needs its last state"]),
    ],
)
def test_errors_give_position_and_cure(text, fragments):
    with pytest.raises(LessonError) as caught:
        parse_text(text)
    for fragment in fragments:
        assert fragment in str(caught.value)


NAME_POOLS = [
    ["A", "B", "C"],
    ["S1", "S2", "s10"],
    ["(0,0)", "(1,3)", "(2,10)"],
    ["Ωμέγα", "状態", "Tuần"],
    ["Lab work", "Class 1", "Pub"],
]
# Each form is (first state, each step, separator). A tuple form repeats the source state.
FORMS = {
    "spaces": ("{s}", "{r} {n}", " "),
    "commas": ("{s}", "{r}, {n}", ", "),
    "compact": ("{s}", "{r},{n}", ","),
    "semicolons": ("{s}", "{r}; {n}", "; "),
    "tagged": ("{s}", "r={r}, {n}", ", "),
    "reward then arrow": ("{s}", "{r} → {n}", " "),
    "arrow then reward": ("{s}", "-> {n} ({r})", " "),
    "actions": ("{s}", "{a}, {r}, {n}", ", "),
    "tuples": (None, "({s}, {a}, {r}, {n})", " "),
    "tuples with the reward last": (None, "({s}, {a}, {n}, {r})", ", "),
    "lines": (None, "{s}, {a}, {n}, {r}", "\n"),
}


def make_episode(rng, names, has_actions):
    count = rng.randint(1, 6)
    truncated = rng.random() < 0.25
    last_state = rng.choice(names if truncated else ["end", "terminal", "T", "Done"])
    return Episode(
        states=(*rng.choices(names, k=count), last_state),
        rewards=tuple(rng.choice([0, 1, -1, 10, -0.5, 2.25]) for _ in range(count)),
        actions=tuple(rng.choices(["left", "right", "stay"], k=count * has_actions)),
        truncated=truncated,
    )


def print_episode(rng, episode, form_name, number):
    first, step, separator = FORMS[form_name]
    parts = [first.format(s=episode.states[0])] if first else []
    for index, reward in enumerate(episode.rewards):
        reward_text = rng.choice(["{:g}", "{:+g}"]).format(reward).replace("-", rng.choice("-−"))
        action = episode.actions[index] if episode.actions else ""
        source, target = episode.states[index : index + 2]
        parts.append(step.format(s=source, a=action, r=reward_text, n=target))
    text = separator.join(parts) + (rng.choice([" ...", " …"]) if episode.truncated else "")
    if form_name == "lines":
        return f"Episode {number}\n{text}"
    if form_name in ("commas", "actions"):
        text = rng.choice(["{}", "({})", "[{}]"]).format(text)
    label = rng.choice(["", f"{number}. ", f"{number}) ", f"Episode {number}: "])
    return label + text + ("" if episode.truncated else rng.choice(["", ".", "\u200b"]))


@pytest.mark.parametrize("form_name", FORMS)
def test_random_episodes_round_trip(form_name):
    for seed in range(60):
        rng = random.Random(seed)
        allows_phrases = "," in FORMS[form_name][1] or form_name == "semicolons"
        names = rng.choice(NAME_POOLS if allows_phrases else NAME_POOLS[:-1])
        has_actions = "{a}" in FORMS[form_name][1]
        episodes = [make_episode(rng, names, has_actions) for _ in range(rng.randint(1, 4))]
        lines = [print_episode(rng, each, form_name, n) for n, each in enumerate(episodes, 1)]
        texts = rng.choice([lines, ["\n".join(lines)], ["\r\n\r\n".join(lines)]])
        assert parse_episodes(texts, Declarations()) == episodes, texts


FRAGMENTS = [*"AB()[],;.…→ \n\n", " A", " B", " 1", " -2", "0.5", "end", " left", "r=", "Episode 1"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(max_size=12))
def test_any_text_gives_episodes_or_a_located_error(text):
    try:
        episodes = parse_text(text)
    except LessonError as error:
        assert re.search(r"column \d+ of .*: .+; .+", str(error), re.DOTALL)
        return
    rewritten = [format_episode(episode) for episode in episodes]
    assert parse_episodes(rewritten, Declarations()) == episodes
    for episode in episodes:
        assert not any(re.search(r"^[(\[][^\d-]|[,;.…]$", state) for state in episode.states)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_the_writer_preserves_every_reward(rewards, truncated):
    states = tuple(f"s{index}" for index in range(len(rewards) + truncated))
    episode = Episode(states, tuple(rewards), truncated=truncated)
    assert parse_text(format_episode(episode)) == [episode]


@pytest.mark.parametrize(
    ("text", "name"),
    [("Room-1 → end 5", "Room-1"), ("x+1, left, 5, end", "x+1"), ('"A+1" → end 5', "A+1")],
)
def test_name_that_ends_in_a_signed_number_stays_whole(text, name):
    (episode,) = parse_episodes([text], Declarations())
    assert (episode.states[0], list(episode.rewards)) == (name, [5])
