"""The keys of MDPs that are too large for a graph."""

LAKE = ("SFFF", "FHFH", "FFFH", "HFFG")
_MOVES = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}


def make_lake_keys(format_name):
    """Return FrozenLake 4×4 without slipping. `format_name` takes a row and a column."""
    cells = {(row, column): LAKE[row][column] for row in range(4) for column in range(4)}
    transitions = []
    for (row, column), letter in cells.items():
        for action, (down, right) in _MOVES.items() if letter in "SF" else ():
            end = min(3, max(0, row + down)), min(3, max(0, column + right))
            names = {"from": format_name(row, column), "to": format_name(*end)}
            transitions.append(names | {"action": action, "reward": int(cells[end] == "G")})
    terminal = [format_name(*cell) for cell, letter in cells.items() if letter in "HG"]
    return {"transitions": transitions, "terminal": terminal, "gamma": 0.9}


def make_corridor_keys(state_count):
    """Return a corridor from s1 to the end, whose states are listed in alphabetical order."""
    transitions = [
        {"from": f"s{state}", "action": action, "to": end, "reward": -1}
        for state in sorted(range(1, state_count + 1), key=str)
        for action, end in (
            ("back", f"s{max(1, state - 1)}"),
            ("forward", f"s{state + 1}" if state < state_count else "end"),
        )
    ]
    return {"transitions": transitions, "terminal": ["end"]}
