#!/usr/bin/env python3
"""Measure the worst error of each float op on a device, in units in the last place.

For each type this writes one program, has tuff-run run it, and compares the results with those of
the C library in long double. Arguments come from every part of an op's domain: all magnitudes, the
neighbourhoods where formulas cancel or change, and the special values. A wrong NaN, infinity or
sign of zero counts as an infinite error. Vulkan lets a device flush subnormal numbers to zero, so
a subnormal result may be zero, and only --subnormals passes any as arguments.
"""

from __future__ import annotations

import argparse
import ctypes
import ctypes.util
import math
import random
import re
import shlex
import struct
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    width: int
    digits: int
    least_exponent: int

    def encode(self, number: float) -> int:
        if self.width == 64:
            return int.from_bytes(struct.pack("<d", number), "little")
        if self.name == "f16":
            number = math.copysign(math.inf, number) if abs(number) >= 65520 else number
            return int.from_bytes(struct.pack("<e", number), "little")
        return int.from_bytes(bytes(ctypes.c_float(number)), "little") >> (32 - self.width)

    def decode(self, bits: int) -> float:
        code = "<d" if self.width == 64 else "<e" if self.name == "f16" else "<f"
        size = struct.calcsize(code)
        bits = bits % 2**self.width << (8 * size - self.width)
        return float(struct.unpack(code, bits.to_bytes(size, "little"))[0])


FORMATS = [
    Format("f16", 16, 11, -14),
    Format("bf16", 16, 8, -126),
    Format("f32", 32, 24, -126),
    Format("f64", 64, 53, -1022),
]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -3.0, 1e4, -1e4, math.inf, -math.inf, math.nan]
WORKGROUP = 64


class LongDouble(ctypes.c_longdouble):
    """ctypes leaves a subclass as it is, where it would round the class itself to a float."""


LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


def libm(name: str, *arguments: float | LongDouble) -> LongDouble:
    function = getattr(LIBM, name + "l")
    function.restype = LongDouble
    result: LongDouble = function(
        *(LongDouble(a) if isinstance(a, float) else a for a in arguments)
    )
    return result


def quotient(x: float, y: float | LongDouble) -> LongDouble:
    return libm("fma", x, libm("pow", y, -1.0), -0.0)


class Op(NamedTuple):
    """`limit` is the error in f32 and f64 that --check allows. `span` bounds the evenly spread
    arguments; 0 stands for the range of the exponential."""

    name: str
    limit: float
    span: float = 4
    arity: int = 1
    reference: Callable[..., LongDouble] | None = None

    def exact(self, *arguments: float) -> LongDouble:
        if self.reference:
            return self.reference(*arguments)
        return libm(self.name.split(".")[1], *arguments)


OPS = [
    Op("arith.divf", 2.5, arity=2, reference=quotient),
    Op("arith.remf", 0, 100, 2, lambda x, y: libm("fmod", x, y)),
    Op("math.fma", 0.5, arity=3),
    Op("math.floor", 0),
    Op("math.ceil", 0),
    Op("math.trunc", 0),
    Op("math.round", 0),
    Op("math.roundeven", 0, reference=lambda x: libm("nearbyint", x)),
    Op("math.sqrt", 3),
    Op("math.rsqrt", 3, reference=lambda x: quotient(1.0, libm("sqrt", x))),
    Op("math.cbrt", 2, 30),
    Op("math.exp", 4, 0),
    Op("math.exp2", 5, 0),
    Op("math.expm1", 3, 0),
    Op("math.log", 2),
    Op("math.log2", 3),
    Op("math.log10", 3),
    Op("math.log1p", 3),
    Op("math.powf", 3, 10, 2, lambda x, y: libm("pow", x, y)),
    Op("math.sin", 4, 5000),
    Op("math.cos", 4, 5000),
    Op("math.tan", 6, 5000),
    Op("math.asin", 4, 1),
    Op("math.acos", 3, 1),
    Op("math.atan", 3),
    Op("math.atan2", 4, arity=2),
    Op("math.sinh", 3, 0),
    Op("math.cosh", 3, 0),
    Op("math.tanh", 3, 10),
    Op("math.asinh", 3),
    Op("math.acosh", 4),
    Op("math.atanh", 4, 1),
    Op("math.erf", 3, 6),
    Op("math.erfc", 7, 28),
]
NARROW_LIMIT = 0.52  # Rounding from f32 costs half a unit, and the error in f32 a little more.


def random_argument(op: Op, form: Format, chance: random.Random) -> float:
    span = op.span or 3 - form.least_exponent * math.log(2)
    tiny = chance.uniform(-1, 1) * 2 ** -chance.uniform(0, form.digits)
    return chance.choice(
        [
            form.decode(chance.getrandbits(form.width)),
            chance.uniform(-span, span),
            chance.uniform(-2, 2),
            tiny,
            chance.choice([-1, 1]) + tiny,
            chance.randrange(2 ** chance.randrange(24)) * math.pi / 2,
            float(chance.randint(-30, 30)),
        ]
    )


def arguments_for(op: Op, form: Format, count: int, subnormals: bool) -> list[list[float]]:
    """`count` triples of numbers that the format holds. An op ignores those beyond its arity."""
    chance = random.Random(op.name)
    seconds = SPECIAL if op.arity > 1 else [1.0]
    specials = [
        (x, y, SPECIAL[(i + j) % len(SPECIAL)])
        for i, x in enumerate(SPECIAL)
        for j, y in enumerate(seconds)
    ]
    pairs = [[form.decode(form.encode(n)) for n in each] for each in specials]
    while len(pairs) < count:
        pair = [random_argument(op, form, chance) for _ in range(2)]
        if op.name == "math.powf" and chance.random() < 0.5 and pair[0] > 0 and pair[0] != 1:
            pair[1] = chance.uniform(-1, 1) * form.least_exponent / math.log2(pair[0])
        pair.append(1.0)
        if op.arity == 3:  # an addend that cancels the product, or overlaps its digits
            scale = chance.choice([-1, chance.uniform(-2, 2) * 2.0 ** chance.randint(-60, 60)])
            pair[2] = pair[0] * pair[1] * scale
        pair = [form.decode(form.encode(number)) for number in pair]
        if subnormals or not any(0 < abs(number) < 2.0**form.least_exponent for number in pair):
            pairs.append(pair)
    return pairs


def program(ops: list[Op], form: Format, inputs: list[list[list[float]]]) -> str:
    """A launch for each op. Numbers travel as integers, so that no digit is lost."""
    count, real, bits = len(inputs[0]), form.name, f"i{form.width}"
    source, result = f"memref<{len(ops)}x{count}x3x{bits}>", f"memref<{len(ops)}x{count}x{bits}>"
    numbers = (number for pairs in inputs for pair in pairs for number in pair)
    data = b"".join(form.encode(number).to_bytes(form.width // 8, "little") for number in numbers)
    launches = "".join(
        f"""
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {{
    %row = arith.constant {row} : index
    %i = gpu.global_id x
    %x_bits = memref.load %in[%row, %i, %c0] : {source}
    %y_bits = memref.load %in[%row, %i, %c1] : {source}
    %w_bits = memref.load %in[%row, %i, %c2] : {source}
    %w = arith.bitcast %w_bits : {bits} to {real}
    %x = arith.bitcast %x_bits : {bits} to {real}
    %y = arith.bitcast %y_bits : {bits} to {real}
    %z = {op.name} {", ".join(["%x", "%y", "%w"][: op.arity])} : {real}
    %z_bits = arith.bitcast %z : {real} to {bits}
    memref.store %z_bits, %out[%row, %i] : {result}
    gpu.terminator
  }}"""
        for row, op in enumerate(ops)
    )
    return f"""
memref.global "private" constant @arguments : {source} = dense<"0x{data.hex()}">
func.func private @printMemref{bits.upper()}(memref<*x{bits}>)
func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %threads = arith.constant {WORKGROUP} : index
  %groups = arith.constant {count // WORKGROUP} : index
  %in = memref.get_global @arguments : {source}
  %out = memref.alloc() : {result}{launches}
  %any = memref.cast %out : {result} to memref<*x{bits}>
  func.call @printMemref{bits.upper()}(%any) : (memref<*x{bits}>) -> ()
  return
}}
"""


def error_in_ulp(form: Format, got: float, exact: LongDouble) -> float:
    near = exact.value
    if math.isnan(near) or math.isnan(got):
        return 0 if math.isnan(near) and math.isnan(got) else math.inf
    if math.copysign(1, got) != math.copysign(1, near):
        return math.inf
    if got == 0 and abs(near) <= 2.0**form.least_exponent:
        return 0
    top = 2 - form.least_exponent
    if math.isinf(got):  # It stands for anything from the first number that is out of range.
        beyond = libm("exp2", float(top))
        difference = libm("fdim", beyond, libm("fabs", exact))
    else:
        difference = libm("fma", -1.0, got, exact)
    exponent = math.frexp(near)[1] if math.isfinite(near) else top
    exponent = max(exponent, form.least_exponent + 1) if near else form.least_exponent + 1
    unit = libm("exp2", float(form.digits - min(exponent, top)))
    return abs(libm("fma", difference, unit, 0.0).value)


def measure(ops: list[Op], form: Format, options: argparse.Namespace) -> list[tuple[float, str]]:
    """For each op, the worst error and a description of its case."""
    count = -(-max(options.samples, len(SPECIAL) ** 2) // WORKGROUP) * WORKGROUP
    inputs = [arguments_for(op, form, count, options.subnormals) for op in ops]
    command = [*shlex.split(options.run), "-"]
    text = program(ops, form, inputs)
    run = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"{options.run} failed on the program for {form.name}")
    results = [
        form.decode(int(bits)) for bits in re.findall(r"-?\d+", run.stdout.split("data =")[1])
    ]
    worst = []
    for row, (op, pairs) in enumerate(zip(ops, inputs, strict=True)):
        cases = zip(pairs, results[row * count : (row + 1) * count], strict=True)
        errors = [(error_in_ulp(form, z, op.exact(*xy[: op.arity])), xy, z) for xy, z in cases]
        error, xy, z = max(errors, key=lambda case: case[0])
        worst.append((error, f"{op.name}{xy[: op.arity]} in {form.name} gave {z!r}"))
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", default="build/bin/tuff-run", help="tuff-run, with any options")
    parser.add_argument("--samples", type=int, default=8192, help="arguments for each op and type")
    parser.add_argument("--types", default=",".join(form.name for form in FORMATS))
    parser.add_argument("--ops", default="", help="a regular expression that picks ops by name")
    parser.add_argument("--subnormals", action="store_true", help="use subnormal arguments too")
    parser.add_argument("--check", action="store_true", help="fail if an op exceeds its limit")
    options = parser.parse_args()
    ops = [op for op in OPS if re.search(options.ops, op.name)]
    forms = [form for form in FORMATS if form.name in options.types.split(",")]
    if not ops or not forms:
        parser.error("no op or no type is left to measure")

    columns = [measure(ops, form, options) for form in forms]
    print("| Op | " + " | ".join(form.name for form in forms) + " |")
    print("| --- " * (len(forms) + 1) + "|")
    excesses = []
    for op, row in zip(ops, zip(*columns, strict=True), strict=True):
        print(f"| `{op.name}` | " + " | ".join(f"{error:.1f}" for error, _ in row) + " |")
        for form, (error, case) in zip(forms, row, strict=True):
            limit = op.limit if form.width > 16 else op.limit and NARROW_LIMIT
            if error > limit:
                excesses.append(f"{case}: {error:.3g} ULP, where the limit is {limit}")
    for excess in excesses:
        print(excess, file=sys.stderr)
    return 1 if excesses and options.check else 0


if __name__ == "__main__":
    sys.exit(main())
