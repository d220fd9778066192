"""The baseline for players who interact: the model checker Storm, for the mean alone.

Takes the number of players, who bump each other on the board that games/snakes-rules.toml has.
Prints the seconds that Storm takes to build and check the model with its default settings, and the
mean number of rounds.
"""

import sys
import tempfile
import time
import tomllib
from pathlib import Path

import stormpy


def model(players: int, jumps: dict[int, int]) -> str:
    """One command for each seat: Storm takes three times as long with one for each square."""
    seats = range(players)
    lines = ["dtmc", "module game", f"turn: [0..{players - 1}] init 0;"]
    lines += [f"x{seat}: [0..100] init 0;" for seat in seats]
    for seat in seats:
        updates = []
        for roll in range(1, 7):
            cases = "".join(f"x{seat}={source - roll} ? {to} : " for source, to in jumps.items())
            to = f"({cases}x{seat}>{100 - roll} ? x{seat} : x{seat}+{roll})"
            changes = [f"(turn'={(seat + 1) % players})", f"(x{seat}'={to})"]
            changes += [f"(x{other}'=x{other}={to} ? 0 : x{other})" for other in seats if other != seat]
            updates.append("1/6: " + " & ".join(changes))
        lines.append(f"[] turn={seat} -> {' + '.join(updates)};")
    return "\n".join(lines + ["endmodule", "rewards turn=0: 1; endrewards"])


def main() -> None:
    players = int(sys.argv[1])
    tables = tomllib.loads((Path(__file__).parents[2] / "games/snakes-rules.toml").read_text())["tables"]
    jumps = {int(source): to for source, to in (tables["ladders"] | tables["snakes"]).items()}
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write(model(players, jumps))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    started = time.perf_counter()
    finished = " | ".join(f"x{seat}=100" for seat in range(players))
    properties = stormpy.parse_properties(f"R=? [F {finished}]", program)
    chain = stormpy.build_model(program, properties)
    result = stormpy.model_checking(chain, properties[0])
    mean = result.get_value(chain.initial_states[0])
    print(time.perf_counter() - started, mean)


main()
