#!/usr/bin/env python3
"""Check that loops over small tiles are launched only if their iterations are independent.

Most tiles keep apart, and the rest just fail to. Each update depends on those before it, so
another order gives another result. A program runs unlowered, with its races checked, and on a
device.
"""

from __future__ import annotations

import random
import sys
from dataclasses import dataclass
from pathlib import Path

from body import Body
from seeds import check_seeds, output_of

SIDE = 128
WHOLE = {"memref": f"memref<{SIDE}x{SIDE}xi32>", "tensor": f"tensor<{SIDE}x{SIDE}xi32>"}
M, T = WHOLE.values()
SAME = "affine_map<(i, j) -> (i, j)>"
PRELUDE = f"""
func.func private @numbers(%factor: index) -> {M} {{
  %m = memref.alloc() : {M}
  affine.for %n = 0 to {SIDE * SIDE} {{
    %wide = arith.muli %n, %factor : index
    %x = arith.index_cast %wide : index to i32
    affine.store %x, %m[%n floordiv {SIDE}, %n mod {SIDE}] : {M}
  }}
  return %m : {M}
}}
func.func private @show(%m: {M}) {{
  %odd = arith.constant 31 : i32
  %hash = affine.for %n = 0 to {SIDE * SIDE} iter_args(%h = %odd) -> i32 {{
    %x = affine.load %m[%n floordiv {SIDE}, %n mod {SIDE}] : {M}
    %scaled = arith.muli %h, %odd : i32
    %next = arith.addi %scaled, %x : i32
    affine.yield %next : i32
  }}
  vector.print %hash : i32
  return
}}
"""
# Offsets in `own`, the counter of the axis, and in `other`. Each lies in [0, 100].
OFFSETS = [
    "{own} + 1", "{own} + s", "{own} * 2", "50 - {own}", "{own} + {other}", "{other}", "3",
    "{own} floordiv 2", "{own} mod 7", "{own} + {other} mod 2", "{own} * 2 + {other} mod 3",
    "{own} - {other} + 50", "{own} * 2 - {own} floordiv 3", "{own} * s",
]  # fmt: skip


@dataclass
class Tile:
    array: str
    place: str  # offsets, sizes and strides
    type: str


class Writer(Body):
    """Writes a function that updates %a and %b. Its argument %s is 1 or 2."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__()
        self.rng = rng
        self.kind = rng.choice(list(WHOLE))
        self.whole = WHOLE[self.kind]
        self.steps = [rng.randint(1, 3), rng.randint(1, 3)]
        self.sizes = [rng.choice([step, step, step, 1, step + 1]) for step in self.steps]
        self.shape = "{}x{}xi32".format(*self.sizes)
        self.offsets = [self.offset(axis, "{own}") for axis in range(2)]
        self.latest = {"a": "%a", "b": "%b"}

    def index(self, expression: str) -> str:
        return self.add(f"affine.apply affine_map<(i, j)[s] -> ({expression})>(%i, %j)[%s]")

    def offset(self, axis: int, usual: str) -> str:
        chosen = self.rng.choice(OFFSETS) if self.rng.random() < 0.15 else usual
        return chosen.format(own="ij"[axis], other="ji"[axis])

    def tile(self, array: str) -> Tile:
        offsets = [self.index(self.offset(axis, self.offsets[axis])) for axis in range(2)]
        strides = [1 + (self.rng.random() < 0.05) for _ in range(2)]
        type_ = f"tensor<{self.shape}>"
        if self.kind == "memref":
            type_ = f"memref<{self.shape}, strided<{[strides[0] * SIDE, strides[1]]}, offset: ?>>"
        return Tile(array, f"[{', '.join(offsets)}] {self.sizes} {strides}", type_)

    def view(self, tile: Tile) -> str:
        op = "memref.subview" if self.kind == "memref" else "tensor.extract_slice"
        return self.add(f"{op} {self.latest[tile.array]}{tile.place} : {self.whole} to {tile.type}")

    def combine(self, x: str, x_type: str, y: str, y_type: str) -> str:
        """y = y * 3 + x"""
        new, old, twice, thrice, total = (self.name() for _ in range(5))
        text = (
            f"linalg.generic {{indexing_maps = [{SAME}, {SAME}], "
            f'iterator_types = ["parallel", "parallel"]}} '
            f"ins({x} : {x_type}) outs({y} : {y_type}) {{\n^bb0({new}: i32, {old}: i32):\n"
            f"{twice} = arith.addi {old}, {old} : i32\n{thrice} = arith.addi {twice}, {old} : i32\n"
            f"{total} = arith.addi {thrice}, {new} : i32\nlinalg.yield {total} : i32\n}}"
        )
        if self.kind == "tensor":
            return self.add(f"{text} -> {y_type}")
        self.lines.append(text)
        return y

    def update_tile(self) -> None:
        source, target = self.tile(self.rng.choice("abb")), self.tile(self.rng.choice("aaab"))
        x, x_type = self.view(source), source.type
        if self.rng.random() < 0.15:  # through a tile that every iteration shares
            x_type = f"{self.kind}<{self.shape}>"
            x = self.combine(x, source.type, "%shared", x_type)
        y = self.combine(x, x_type, self.view(target), target.type)
        if self.kind == "tensor":
            into = f"{self.latest[target.array]}{target.place} : {target.type} into {T}"
            self.latest[target.array] = self.add(f"tensor.insert_slice {y} into {into}")

    def move_element(self) -> None:
        source, target = (
            "[{}, {}]".format(*(self.index(self.offset(i, self.offsets[i])) for i in range(2)))
            for _ in range(2)
        )
        if self.kind == "memref":
            x = self.add(f"memref.load %a{source} : {M}")
            self.lines.append(f"memref.store {x}, %b{target} : {M}")
        else:
            x = self.add(f"tensor.extract {self.latest['a']}{source} : {T}")
            self.latest["b"] = self.add(f"tensor.insert {x} into {self.latest['b']}{target} : {T}")

    def nest(self, loops: list[tuple[str, int, int]]) -> None:
        """Each loop is a counter, a trip count and a step."""
        if not loops:
            self.update_tile()
            for _ in range(self.rng.randrange(3)):
                self.rng.choice([self.update_tile, self.update_tile, self.move_element])()
            return
        (counter, trips, step), first = loops[0], self.rng.randrange(3)
        bounds = [self.add(f"arith.constant {n} : index") for n in (first, trips * step, step)]
        if self.rng.random() < 0.2:
            bounds[1] = self.add(f"arith.addi {bounds[1]}, %s : index")
        header = "scf.for {} = {} to {} step {}".format(counter, *bounds)
        if self.kind == "memref":
            self.lines.append(f"{header} {{")
            self.nest(loops[1:])
        else:
            a, b, result = self.name(), self.name(), self.name()
            carried = f"iter_args({a} = {self.latest['a']}, {b} = {self.latest['b']})"
            self.lines.append(f"{result}:2 = {header} {carried} -> ({T}, {T}) {{")
            self.latest = {"a": a, "b": b}
            self.nest(loops[1:])
            self.lines.append(f"scf.yield {self.latest['a']}, {self.latest['b']} : {T}, {T}")
            self.latest = {"a": f"{result}#0", "b": f"{result}#1"}
        self.lines.append("}")

    def function(self) -> str:
        loops = [("%i", 16, self.steps[0]), ("%j", 16, self.steps[1]), ("%round", 2, 1)]
        self.rng.shuffle(loops)
        if self.kind == "memref":
            self.lines += [
                f"%shared = memref.alloca() : memref<{self.shape}>",
                "%one = arith.constant 1 : i32",
                f"linalg.fill ins(%one : i32) outs(%shared : memref<{self.shape}>)",
            ]
            self.nest(loops)
            return "func.func @f(%a: {0}, %b: {0}, %s: index) {{\n{1}\nreturn\n}}\n".format(
                M, "\n".join(self.lines)
            )
        self.lines.append(f"%shared = arith.constant dense<1> : tensor<{self.shape}>")
        self.lines += [f"%{x} = bufferization.to_tensor %m{x} : {M} to {T}" for x in "ab"]
        self.nest(loops)
        self.lines += [
            f"bufferization.materialize_in_destination {value} in writable %m{x} : ({T}, {M}) -> ()"
            for x, value in self.latest.items()
        ]
        return "func.func @f(%ma: {0}, %mb: {0}, %s: index) {{\n{1}\nreturn\n}}\n".format(
            M, "\n".join(self.lines)
        )


def program(seed: int) -> str:
    """The second call passes one array twice."""
    return f"""{PRELUDE}{Writer(random.Random(seed)).function()}
func.func @main() {{
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %a = call @numbers(%1) : (index) -> {M}
  %b = call @numbers(%2) : (index) -> {M}
  call @f(%a, %b, %1) : ({M}, {M}, index) -> ()
  call @show(%a) : ({M}) -> ()
  call @f(%b, %b, %2) : ({M}, {M}, index) -> ()
  call @show(%b) : ({M}) -> ()
  return
}}
"""


def check(tools: Path, text: str) -> None:
    run = [str(tools / "tuff-run"), "-"]
    lower = [str(tools / "tuff-opt"), "--verify-each", "--vulkan-pipeline=until=plan-memory"]
    expected = output_of([*run, "--device=interpreter"], text)
    lowered = output_of(lower, text)
    if output_of([*run, "--check"], lowered) != expected:
        raise RuntimeError("the output differs after lowering")
    if output_of([*run, "--no-cache"], text) != expected:
        raise RuntimeError("the output differs on the device")


if __name__ == "__main__":
    sys.exit(check_seeds(__doc__, program, check))
