"""The words that have a conventional meaning in typed text."""

import re

_END_WORDS = frozenset({"end", "terminal", "terminate", "terminated", "done", "t"})
SUBSCRIPT = r"(?:[_0-9₀-₉]{0,6}|_?[tnₜₙ])"

EPISODE_WORD = re.compile(r"(?i)(?:.* )?(?:episode|ep|trajectory|traj|trial|rollout)")
STEP_WORD = re.compile(r"(?i)(?:.* )?(?:t|k|n|step|time|timestep|pull|transition|iteration|sweep)")
# These label an episode in one text, and name a state in another.
WEAK_LABEL_WORD = re.compile(r"(?i)run|game|sequence|sample|path|round|day|attempt|try|test|e|τ")
ARM_WORD = re.compile(r"(?i)a|arm|action|lever|machine|bandit|choice")
STATE_WORD = re.compile(r"(?i)s|state")
REWARD_WORD = re.compile(rf"(?i)(?:r|rewards?|payoffs?){SUBSCRIPT}")
SYMBOL = re.compile(r"[^\W\d_]_?[0-9₀-₉]*['′’]?|\(.*\)")  # a name such as A, s1 or (0,1)

# The pattern of each column's heading, in a table of steps.
STEP_HEADINGS = {
    "from": rf"s{SUBSCRIPT}|(current |start |from )?state|from|source|obs(ervation)?",
    "action": rf"a{SUBSCRIPT}|action",
    "to": r"(s|state)['′’]|(next|new|to)([ _](state|obs))?"
    r"|s_?(next|\{?t\+1\}?)|successor|destination",
    "reward": r"r(_?\{?t(\+1)?\}?| ?\(.*\))?|reward",
}


def is_end_word(name: str) -> bool:
    """Return whether `name` is a conventional name for a terminal state."""
    return name.casefold() in _END_WORDS
