"""Compares what a program printed with what it should print.

Output is compared line by line and token by token. Blank lines, the amount of space between
tokens and the address in `base@ = 0x...` are ignored.

  * Text must be identical. So must two numbers that both look like integers, even if they came
    from floats: the output does not say which they are.
  * If either number has a point or an exponent, or is -0, they are floats and must agree within
    a relative 1e-4 or an absolute 1e-5. A line `// TOLERANCE: 1e-2` in the program sets both.
  * Floats are printed with six digits, so an integer with more never matches a float.
  * Any NaN matches any NaN. An infinity matches only one of the same sign.
"""

import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path

from harness import Failure

NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|nan|inf)", re.ASCII)
INTEGER = re.compile(r"(?!-0$)-?\d+", re.ASCII)
TOKEN = re.compile(rf"{NUMBER.pattern}(?!\w)|\w+|\S", re.ASCII)
ADDRESS = re.compile(r"base@ = (?:0x[0-9a-fA-F]+|0\b)")
FLOAT_DIGITS = 6


@dataclass(frozen=True)
class Tolerance:
    relative: float = 1e-4
    absolute: float = 1e-5


def read_tolerance(source: str) -> Tolerance:
    match = re.search(r"^//\s*TOLERANCE:(.*)$", source, re.MULTILINE)
    if not match:
        return Tolerance()
    text = match[1].strip()
    if not NUMBER.fullmatch(text) or not 0 <= float(text) < 1:
        raise Failure(f"TOLERANCE must be a number from 0 to below 1, not {text!r}")
    return Tolerance(float(text), float(text))


def tokens_match(expected: str, actual: str, tolerance: Tolerance) -> bool:
    if expected == actual:
        return True
    if not (NUMBER.fullmatch(expected) and NUMBER.fullmatch(actual)):
        return False
    integers = [token for token in (expected, actual) if INTEGER.fullmatch(token)]
    if len(integers) == 2 or any(len(token.lstrip("-")) > FLOAT_DIGITS for token in integers):
        return False
    a, b = float(expected), float(actual)
    if math.isnan(a) or math.isnan(b):
        return math.isnan(a) and math.isnan(b)
    return math.isclose(a, b, rel_tol=tolerance.relative, abs_tol=tolerance.absolute)


def tokenize(output: str) -> list[tuple[int, list[str]]]:
    """The tokens of each line that has any, with its line number."""
    lines = map(TOKEN.findall, ADDRESS.sub("base@ = ADDRESS", output).split("\n"))
    return [(number, tokens) for number, tokens in enumerate(lines, 1) if tokens]


def describe(token: str) -> str:
    return repr(token) if token else "the end of the line"


def compare(expected_output: str, actual_output: str, tolerance: Tolerance) -> None:
    expected_lines, actual_lines = tokenize(expected_output), tokenize(actual_output)
    for (number, expected_line), (_, actual_line) in zip(expected_lines, actual_lines):
        pairs = itertools.zip_longest(expected_line, actual_line, fillvalue="")
        for position, (expected, actual) in enumerate(pairs, 1):
            if not tokens_match(expected, actual, tolerance):
                raise Failure(
                    f"line {number}, token {position}:"
                    f" expected {describe(expected)}, got {describe(actual)}"
                )
    if len(actual_lines) < len(expected_lines):
        raise Failure(f"line {expected_lines[len(actual_lines)][0]}: the output ends early")
    if len(actual_lines) > len(expected_lines):
        raise Failure(f"line {actual_lines[len(expected_lines)][0]}: unexpected extra output")


def check_output(program: Path, output: str) -> None:
    """Require the output that NAME.out, beside NAME.mlir, holds."""
    tolerance = read_tolerance(program.read_text(errors="replace"))
    compare(program.with_suffix(".out").read_text(errors="backslashreplace"), output, tolerance)
