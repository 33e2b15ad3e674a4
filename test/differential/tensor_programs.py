"""A random tensor program is a few steps, each of which may use the results of earlier ones.

A step can be left out, and its results then become arguments. That is how a failure is reduced.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from tensor_flows import Flows, call, function, mentioned
from tensor_sources import Number, dense, static
from tensors import Range, Tensor, Unfit

Maker = Callable[[Flows], "Tensor | list[Tensor]"]
WEIGHTS: dict[Maker, float] = {
    Flows.binary: 8, Flows.choice: 1.5, Flows.comparison: 1, Flows.conversion: 2,
    Flows.two_results: 1, Flows.activation: 2,
    Flows.collapse: 3, Flows.expand: 3, Flows.reshape: 1, Flows.cast_sizes: 0.5,
    Flows.extract_slice: 3, Flows.insert_slice: 2.5, Flows.insert: 0.5, Flows.transpose: 3,
    Flows.broadcast: 1.5, Flows.remap: 1, Flows.pad: 2, Flows.concat: 2, Flows.gather: 1.5,
    Flows.shift: 1, Flows.pack: 0.7, Flows.digest: 0.7, Flows.recentred: 2,
    Flows.contraction: 9, Flows.convolution: 5, Flows.reduction: 5, Flows.several_reductions: 1.5,
    Flows.argmax: 1.5, Flows.softmax: 2, Flows.normalization: 2, Flows.attention: 2,
    Flows.for_loop: 1, Flows.tile_loop: 0.7, Flows.while_loop: 0.4, Flows.branch: 0.8,
    Flows.plain_call: 0.4, Flows.unstructured_loop: 0.3, Flows.recursion: 0.3, Flows.state: 0.8,
    Flows.on_memrefs: 1,
}  # fmt: skip


@dataclass(frozen=True)
class Step:
    lines: list[str]
    declarations: list[str]
    results: list[Tensor]
    is_returned: bool  # even if a later step uses it


@dataclass(frozen=True)
class Function:
    seed: int
    text: str
    arguments: list[Tensor | Number]
    results: list[Tensor]

    @property
    def name(self) -> str:
        return f"@seed_{self.seed}"


class Program(Flows):
    def __init__(self, seed: int, may_overlap: bool = True) -> None:
        super().__init__(seed)
        self.may_overlap = may_overlap
        self.steps: list[Step] = []
        length = self.random.choice([1, 2, 3, 3, 4, 4, 5, 7])
        while len(self.steps) < length:
            self.try_step(self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0])

    def try_step(self, make: Maker) -> None:
        self.lines, self.declarations, self.depth, self.takes_tensors = [], [], 0, True
        self.tensors = [x for step in self.steps for x in step.results]
        try:
            made = make(self)
        except Unfit:
            return
        results = made if isinstance(made, list) else [made]
        self.lines.insert(0, f"    // {make.__name__}")
        self.steps.append(Step(self.lines, self.declarations, results, self.chance(0.15)))

    def function(self, left_out: Collection[int] = ()) -> Function:
        steps = [step for i, step in enumerate(self.steps) if i not in left_out]
        results = []
        for i, step in enumerate(steps):
            used = mentioned([line for later in steps[i + 1 :] for line in later.lines])
            results += [x for x in step.results if step.is_returned or x.name not in used]
        lines = [line for step in steps for line in step.lines]
        made = [x for i in left_out for x in self.steps[i].results]
        candidates = [*self.arguments, *(replace(x, range=Range(int(x.range.bound))) for x in made)]
        used = mentioned(lines)
        arguments = [x for x in candidates if x.name in used]
        text = function(f"private @seed_{self.seed}", arguments, lines, results)
        declarations = [each for step in steps for each in step.declarations]
        return Function(self.seed, "\n".join([*declarations, text]), arguments, results)


def renamed(functions: Sequence[Function]) -> list[Function]:
    """With names for arguments and results that differ between the functions."""
    return [
        replace(
            f,
            arguments=[replace(x, name=f"{x.name}_{f.seed}") for x in f.arguments],
            results=[replace(x, name=f"{x.name}_{f.seed}_{i}") for i, x in enumerate(f.results)],
        )
        for f in functions
    ]


def with_arguments(functions: Sequence[Function]) -> str:
    """A program whose main takes all the functions' arguments, and returns all their results."""
    functions = renamed(functions)
    lines = [f"    {call(f.name, f.arguments, f.results)}" for f in functions]
    arguments = [x for f in functions for x in f.arguments]
    main = function("@main", arguments, lines, [x for f in functions for x in f.results])
    return "\n".join([*(f.text for f in functions), main, ""])


def printing(x: Tensor) -> list[str]:
    """Upstream's helpers print few types, so it is widened to one of those."""
    scalar = "f32" if x.is_float else "i64"
    wide = replace(x, name=f"{x}_wide" if x.scalar != scalar else x.name, scalar=scalar)
    op = "extf" if x.is_float else "extui" if x.scalar == "i1" else "extsi"
    return [
        *([f"{wide} = arith.{op} {x.typed} to {wide.type}"] if wide != x else []),
        f"{x}_any = tensor.cast {wide.typed} to tensor<*x{scalar}>",
        f"func.call @printMemref{scalar.upper()}({x}_any) : (tensor<*x{scalar}>) -> ()",
    ]


def standing_alone(functions: Sequence[Function]) -> str:
    """A program with constants for arguments, which prints the results."""
    lines = []
    for given, f in zip(functions, renamed(functions)):
        for original, x in zip(given.arguments, f.arguments):
            if isinstance(x, Number):
                number = f"{x.number}.0" if "f" in x.type else x.number
                lines.append(f"{x.name} = arith.constant {number} : {x.type}")
            elif isinstance(original, Tensor):
                lines.append(f"{x}_data = arith.constant {dense(original, f.seed)}")
                lines.append(f"{x} = tensor.cast {x}_data : {static(x).type} to {x.type}")
        lines.append(call(f.name, f.arguments, f.results))
        lines += [line for x in f.results for line in printing(x)]
    helpers = [f"func.func private @printMemref{s.upper()}(tensor<*x{s}>)" for s in ("f32", "i64")]
    main = function("@main", [], [f"    {line}" for line in lines], [])
    return "\n".join([*(f.text for f in functions), *helpers, main, ""])
