"""What the comparisons share: their options, and how seeds are dealt out."""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--run", default="build/bin/tuff-run", help="the path of tuff-run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    parser.add_argument("--jobs", "-j", type=int, default=1)
    parser.add_argument("--oracle", help="compare the interpreter with this cpu-oracle instead")
    parser.add_argument(
        "--plant", nargs=2, metavar=("OP", "WRONG"),
        help="give the device WRONG for each OP, as a miscompile would; succeed if that is caught",
    )  # fmt: skip
    return parser


def in_batches(seeds: range, size: int, ways: int) -> list[range]:
    """The seeds of a batch are equal modulo `ways`, so they run in the same way."""
    span = size * ways
    return [
        seeds[start + way : start + span : ways]
        for start in range(0, len(seeds), span)
        for way in range(min(ways, len(seeds) - start))
    ]


def output_of(command: list[str], text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def check_seeds(
    description: str | None, program: Callable[[int], str], check: Callable[[Path, str], None]
) -> int:
    """Checks each seed's program in turn, up to the first that raises a RuntimeError."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--tools", type=Path, default=Path("build/bin"), help="their folder")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    options = parser.parse_args()
    for seed in range(options.first, options.first + options.count):
        try:
            check(options.tools, program(seed))
        except RuntimeError as error:
            print(f"{program(seed)}\n// seed {seed}: {error}")
            return 1
    print(f"{options.count} programs agree")
    return 0
