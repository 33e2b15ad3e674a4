#!/usr/bin/env python3
"""Print coefficients.h: the polynomials and constants of the math expansions. Needs mpmath.

Each polynomial is the minimax fit, by Remez's exchange on a grid, of the lowest degree whose error
in the function's final result is below a quarter of a unit in the last place.
"""

from __future__ import annotations

import struct
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

mp.mp.dps = 60
GRID_POINTS = 400
Function = Callable[[Any], Any]


class Fit(NamedTuple):
    """`value` on [low, high], where an error of e changes the result by a relative `weight * e`."""

    name: str
    comment: str
    low: Any
    high: Any
    value: Function
    weight: Function
    bits: int = 0  # of accuracy, where that is not the format's


def odd_series(name: str, function: Function, limit: Any, bits: int = 0) -> Fit:
    """The P of function(x) = x + x^3 P(x^2), for x up to `limit`."""

    def ratio(z: Any) -> Any:
        return function(mp.sqrt(z)) / mp.sqrt(z)

    comment = f"{name}(x) = x + x^3 P(x^2)"
    return Fit(
        name, comment, 0, limit**2, lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z), bits
    )


def fits(digits: int) -> Iterator[Fit]:
    """The ranges are those of the expansions, with a margin for their rounding."""
    erf_end, erfc_end = (4, 10.1) if digits == 24 else (6, 27.3)

    def scaled_erfc(t: Any) -> Any:
        x = 3 * (1 + t) / (1 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)

    yield Fit(
        "expm1", "expm1(x) = x + x^2 P(x)", -0.35, 0.35, lambda x: (mp.expm1(x) - x) / x**2, abs
    )
    yield odd_series("sinh", mp.sinh, 1)
    yield odd_series("tanh", mp.tanh, 0.625)
    yield odd_series("atanh", mp.atanh, 0.1716)
    yield Fit(
        "atanh_tail",
        "atanh(x) = x + x^3 / 3 + x^5 P(x^2), with digits to spare for powf",
        0,
        0.1716**2,
        lambda z: (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
        lambda z: z * z,
        digits + 11,
    )
    yield odd_series("sin", mp.sin, 0.79)
    yield Fit(
        "cos", "cos(x) = 1 + x^2 P(x^2)", 0, 0.79**2, lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, abs
    )
    yield odd_series("asin", mp.asin, 0.5)
    yield odd_series("atan", mp.atan, 1)
    yield Fit(
        "erf",
        "erf(x) = x + x P(x^2)",
        0,
        1,
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda _: 1,
    )
    yield Fit(
        "erf_tail",
        "erf(1 + x) = 1 - exp(P(x))",
        0,
        erf_end - 1,
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x) + mp.ldexp(1, 6 - digits),
    )
    yield Fit(
        "erfc",
        "erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (1 + 2x)",
        -1,
        (erfc_end - 3) / (erfc_end + 3),
        scaled_erfc,
        lambda _: 1,
    )
    yield Fit("cbrt", "A first guess at cbrt(x)", 1, 8, mp.cbrt, lambda x: 1 / mp.cbrt(x), 8)


def minimax(fit: Fit, terms: int) -> tuple[list[Any], Any]:
    """The coefficients, from the constant term up, and their worst error."""
    angles = [mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS)]
    grid = [fit.low + (fit.high - fit.low) * (1 - mp.cos(angle)) / 2 for angle in angles]
    points = [(x, fit.value(x), fit.weight(x)) for x in grid]
    nodes = [points[i * (GRID_POINTS - 1) // terms] for i in range(terms + 1)]
    while True:
        rows = [[x**k for k in range(terms)] + [(-1) ** i / w] for i, (x, _, w) in enumerate(nodes)]
        *coefficients, level = mp.lu_solve(rows, [y for _, y, _ in nodes])
        errors = [(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in points]
        runs = groupby(range(GRID_POINTS), key=[error > 0 for error in errors].__getitem__)
        sizes = [abs(error) for error in errors]
        peaks = [max(run, key=sizes.__getitem__) for _, run in runs]
        while len(peaks) > terms + 1:
            peaks.pop(0 if sizes[peaks[0]] < sizes[peaks[-1]] else -1)
        if max(sizes) < 1.01 * abs(level):
            return coefficients, max(sizes)
        nodes = [points[i] for i in peaks]


def shortest_polynomial(fit: Fit, digits: int) -> list[Any]:
    terms = 2
    while True:
        coefficients, error = minimax(fit, terms)
        if error < mp.ldexp(1, -(fit.bits or digits + 2)):
            return coefficients
        terms += 1


def pieces(value: Any, widths: list[int]) -> list[Any]:
    """Terms that add up to `value`: one of each width in bits, and then the rest."""
    terms = []
    for width in widths:
        with mp.workprec(width):
            terms.append(+value)
        value -= terms[-1]
    return [*terms, value]


def constants(digits: int) -> Iterator[tuple[str, str, list[Any]]]:
    half = digits // 2
    yield "ln2", "ln 2; the first term times any exponent is exact", pieces(+mp.ln2, [half])
    yield "log10_2", "log10(2), likewise", pieces(mp.log10(2), [half])
    yield "third", "1/3; the first term has half the digits", pieces(mp.mpf(1) / 3, [half])
    yield "right_angle", "pi/2, rounded, and the rest", pieces(mp.pi / 2, [digits])
    widths = [12 if digits == 24 else 33] * 3
    yield (
        "quadrant",
        "pi/2; small multiples of the first terms are exact",
        pieces(mp.pi / 2, widths),
    )


def literal(number: Any, digits: int) -> str:
    if digits == 24:
        return f"{struct.unpack('f', struct.pack('f', float(number)))[0]:.9g}"
    return repr(float(number))


def print_list(opening: str, items: list[str], closing: str) -> None:
    print(
        textwrap.fill(
            opening + ", ".join(items) + closing,
            100,
            subsequent_indent=" " * 8,
            break_on_hyphens=False,
        )
    )


def tables(digits: int) -> list[tuple[str, str, list[Any]]]:
    polynomials = [(f.name, f.comment, shortest_polynomial(f, digits)) for f in fits(digits)]
    return [*polynomials, *constants(digits)]


def main() -> None:
    print(
        "/* Printed by fit_coefficients.py. Each table has the terms for f32, then those for f64; a"
    )
    print(" * polynomial's start with the constant one. */")
    print("#ifndef TUFF_PASSES_EXPANSIONS_COEFFICIENTS_H")
    print("#define TUFF_PASSES_EXPANSIONS_COEFFICIENTS_H\n")
    print('#include "passes/expansions/formula.h"\n\n/* clang-format off */')
    for (name, comment, single), (_, _, double) in zip(tables(24), tables(53), strict=True):
        print(f"\n/* {comment}. */\nstatic const tuff_coefficients {name}_terms[] = {{")
        for digits, terms in ((24, single), (53, double)):
            print_list("    TUFF_TERMS(", [literal(term, digits) for term in terms], "),")
        print("};")
    with mp.workprec(1400):
        words = [f"0x{int(mp.ldexp(1 / (2 * mp.pi), 32 * i)) % 2**32:08x}" for i in range(38)]
    print("\n/* The bits of 1 / (2 pi), from the word before the point. */")
    print_list("static const uint32_t turns_per_radian[] = {", words, "};")
    print("\n/* clang-format on */\n\n#endif")


if __name__ == "__main__":
    main()
