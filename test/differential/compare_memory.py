#!/usr/bin/env python3
"""Check --bufferize on random programs that are mostly updates, stores and control flow.

Each runs in the interpreter as it is, and again after lowering, with and without groups. Both must
print the same, and the lowered program must free all that it allocates.
"""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

from body import Body
from seeds import check_seeds, output_of

T, HALF = "tensor<4xi32>", "tensor<2xi32>"
M, WHOLE = "memref<4xi32, strided<[?], offset: ?>>", "memref<8xi32>"
MAPS = "indexing_maps = [affine_map<(i) -> ({})>, affine_map<(i) -> (i)>]"
PRELUDE = f"""
ml_program.global private mutable @g0(dense<[1, 2, 3, 4]> : {T}) : {T}
ml_program.global private mutable @g1(dense<[5, 6, 7, 8]> : {T}) : {T}
memref.global "private" @memory : {WHOLE} = dense<[9, 8, 7, 6, 5, 4, 3, 2]>
"""
LOWERINGS = [
    "--normalize-tensors --bufferize",
    "--normalize-tensors --fuse-tensors --hoist-constants --bufferize",
    "--normalize-tensors --fuse-tensors --choose-schedules --bufferize --emit-kernels"
    " --plan-memory",
]


class Writer(Body):
    """Writes one function's body. `tensors` and `memrefs` are the values in scope."""

    def __init__(self, rng: random.Random, callees: int) -> None:
        super().__init__()
        self.rng, self.callees = rng, callees
        self.tensors: list[str] = []
        self.memrefs: list[str] = []
        self.depth = 0

    def number(self, bound: int, type_: str = "index") -> str:
        return self.add(f"arith.constant {self.rng.randrange(bound)} : {type_}")

    def tensor(self) -> str:
        """Mostly a recent one, which then often dies, so that it can be updated in place."""
        return self.rng.choice(self.tensors[-self.rng.choice([1, 1, 2, 3, 99]) :])

    def show(self, tensor: str) -> None:
        for i in range(4):
            at = self.add(f"arith.constant {i} : index")
            element = self.add(f"tensor.extract {tensor}[{at}] : {T}")
            self.lines.append(f"vector.print {element} : i32")

    def condition(self) -> str:
        element = self.add(f"tensor.extract {self.tensor()}[{self.number(4)}] : {T}")
        return self.add(f"arith.trunci {element} : i32 to i1")

    def block(self, arguments: list[str], results: int, end: str = "scf.yield") -> None:
        tensors, memrefs = self.tensors, self.memrefs
        self.tensors, self.memrefs = tensors + arguments, list(memrefs)
        self.depth += 1
        for _ in range(self.rng.randrange(4 if self.depth > 1 else 14)):
            self.step()
        self.depth -= 1
        yielded = ", ".join(self.tensor() for _ in range(results))
        self.lines.append(f"{end} {yielded} : {', '.join([T] * results)}")
        self.tensors, self.memrefs = tensors, memrefs

    def insert(self) -> list[str]:
        value, at = self.number(100, "i32"), self.number(4)
        return [self.add(f"tensor.insert {value} into {self.tensor()}[{at}] : {T}")]

    def move_slice(self) -> list[str]:
        steps = [f"[{self.number(2)}] [2] [{self.rng.randint(1, 2)}]" for _ in range(2)]
        part = self.add(f"tensor.extract_slice {self.tensor()}{steps[0]} : {T} to {HALF}")
        if self.rng.random() < 0.5:
            part = self.add(f"arith.addi {part}, {part} : {HALF}")
        whole = self.tensor()
        return [self.add(f"tensor.insert_slice {part} into {whole}{steps[1]} : {HALF} into {T}")]

    def compute(self) -> list[str]:
        maps = MAPS.format(self.rng.choice(["i", "3 - i"]))
        x, y, z = self.name(), self.name(), self.name()
        return [
            self.add(
                f'linalg.generic {{{maps}, iterator_types = ["parallel"]}} '
                f"ins({self.tensor()} : {T}) outs({self.tensor()} : {T}) {{\n"
                f"^bb0({x}: i32, {y}: i32):\n{z} = arith.subi {x}, {y} : i32\n"
                f"linalg.yield {z} : i32\n}} -> {T}"
            )
        ]

    def load(self) -> list[str]:
        if self.rng.random() < 0.6:
            return [self.add(f"ml_program.global_load @g{self.rng.randrange(2)} : {T}")]
        return [self.add(f"bufferization.to_tensor {self.memref()} : {M} to {T}")]

    def store(self) -> list[str]:
        if self.rng.random() < 0.6:
            text = f"ml_program.global_store @g{self.rng.randrange(2)} = {self.tensor()} : {T}"
        else:
            operands = f"{self.tensor()} in writable {self.memref()}"
            text = f"bufferization.materialize_in_destination {operands} : ({T}, {M}) -> ()"
        self.lines.append(text)
        return []

    def memref(self) -> str:
        if not self.memrefs or self.rng.random() < 0.2:
            whole = self.add(f"memref.get_global @memory : {WHOLE}")
            step = self.add(f"arith.constant {self.rng.randint(1, 2)} : index")
            view = f"memref.subview {whole}[{self.number(2)}] [4] [{step}] : {WHOLE} to {M}"
            self.memrefs.append(self.add(view))
        return self.rng.choice(self.memrefs)

    def select(self) -> list[str]:
        operands = f"{self.condition()}, {self.tensor()}, {self.tensor()}"
        return [self.add(f"arith.select {operands} : {T}")]

    def branch(self) -> list[str]:
        results = [self.name(), self.name()]
        self.lines.append(f"{', '.join(results)} = scf.if {self.condition()} -> ({T}, {T}) {{")
        self.block([], 2)
        self.lines.append("} else {")
        self.block([], 2)
        self.lines.append("}")
        return results

    def loop(self) -> list[str]:
        results, carried = [self.name(), self.name()], [self.name(), self.name()]
        one = self.add("arith.constant 1 : index")
        bounds = f"{self.name()} = {one} to {self.number(5)} step {one}"
        initial = ", ".join(f"{name} = {self.tensor()}" for name in carried)
        self.lines.append(
            f"{', '.join(results)} = scf.for {bounds} iter_args({initial}) -> ({T}, {T}) {{"
        )
        self.block(carried, 2)
        self.lines.append("}")
        return results

    def call(self) -> list[str]:
        """Through a value, so that it is not inlined."""
        if not self.callees:
            return []
        type_ = f"({T}, {M}) -> {T}"
        callee = self.add(f"func.constant @f{self.rng.randrange(self.callees)} : {type_}")
        return [
            self.add(f"func.call_indirect {callee}({self.tensor()}, {self.memref()}) : {type_}")
        ]

    def step(self) -> None:
        steps: list[Callable[[], list[str]]] = [self.insert, self.move_slice, self.compute]
        steps = 2 * [*steps, self.load, self.store] + [self.select, self.call]
        if self.depth < 3:
            steps += [self.branch, self.loop]
        self.tensors += self.rng.choice(steps)()
        if self.rng.random() < 0.15:
            self.show(self.tensor())


def program(seed: int) -> str:
    rng, text = random.Random(seed), PRELUDE
    for i in range(2):
        w = Writer(rng, i)
        w.memrefs = ["%m"]
        w.block(["%t"], 1, "return")
        body = "\n".join(w.lines)
        text += f"func.func @f{i}(%t: {T}, %m: {M}) -> {T} {{\n{body}\n}}\n"
    w = Writer(rng, 2)
    w.tensors = [w.add(f"arith.constant dense<[3, 1, 4, 1]> : {T}")]
    for _ in range(rng.randrange(4, 20)):
        w.step()
    for tensor in [w.tensor(), *w.call(), *w.load(), *w.load(), *w.load()]:
        w.show(tensor)
    body = "\n".join(w.lines)
    return f"{text}func.func @main() {{\n{body}\nreturn\n}}\n"


def with_counted_allocations(text: str) -> str:
    """Makes the program print a line for each allocation, and another for each that it frees."""
    text = re.sub(
        r"^.* = memref\.alloc\(.*$", r'\g<0>\nvector.print str "alloc\\n"', text, flags=re.M
    )
    return re.sub(r"^ *memref\.dealloc .*$", r'\g<0>\nvector.print str "free\\n"', text, flags=re.M)


def check(tools: Path, text: str) -> None:
    run = [str(tools / "tuff-run"), "--device=interpreter", "-"]
    expected = output_of(run, text).split()
    for passes in LOWERINGS:
        lowered = output_of([str(tools / "tuff-opt"), "--verify-each", *passes.split()], text)
        words = output_of(run, with_counted_allocations(lowered)).split()
        if [word for word in words if word not in ("alloc", "free")] != expected:
            raise RuntimeError(f"the output differs after {passes}")
        if words.count("alloc") != words.count("free"):
            raise RuntimeError(f"memory leaks after {passes}")


if __name__ == "__main__":
    sys.exit(check_seeds(__doc__, program, check))
