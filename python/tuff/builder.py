"""Writes a function of linalg ops on tensors, as text."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from .values import (
    Scalar,
    Size,
    Tensor,
    Unsupported,
    bits,
    float_literal,
    is_float,
    is_static,
    listed,
    names,
    quoted,
    spelled,
    typed,
    types,
)

Subscripts: TypeAlias = Sequence[str | int]


def dims(rank: int) -> list[str]:
    return [f"d{i}" for i in range(rank)]


def python_mod(x: Scalar, y: Scalar) -> Scalar:
    return x - x.apply(None, "arith.floordivsi", y) * y


def to_size(rounding: str, x: Scalar) -> Scalar:
    return x.to("f64").math(rounding).to("index")


# By the name of the SymPy class. PyTorch has some of its own. The operands have one type.
SIZE_OPS: dict[str, Callable[..., Scalar]] = {
    "Add": Scalar.__add__,
    "Mul": Scalar.__mul__,
    "Max": Scalar.maximum,
    "Min": Scalar.minimum,
    "And": Scalar.__and__,
    "Or": Scalar.__or__,
    "Not": Scalar.__invert__,
    "ToFloat": lambda x: x.to("f64"),
    "OpaqueUnaryFn_sqrt": lambda x: x.to("f64").math("sqrt"),
    "FloatPow": lambda x, y: x.to("f64").math("powf", y),
    **dict.fromkeys(["Mod", "PythonMod"], python_mod),
    **dict.fromkeys(["FloorDiv", "CleanDiv"], lambda x, y: x.apply(None, "arith.floordivsi", y)),
    **dict.fromkeys(["IntTrueDiv", "FloatTrueDiv"], lambda x, y: x.to("f64") / y),
    **{f"{r}ToInt": functools.partial(to_size, r.lower()) for r in ("Ceil", "Floor", "Trunc")},
    "RoundToInt": functools.partial(to_size, "roundeven"),
}
RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Builder:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.prologue: list[str] = []  # computes sizes, on the host
        self.sizes: dict[Size, Scalar] = {}  # the symbols, and what has been made of them
        self.numbers = itertools.count()
        self.depth = 1

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def fresh(self) -> str:
        return f"%{next(self.numbers)}"

    def op(self, text: str) -> str:
        name = self.fresh()
        self.line(f"{name} = {text}")
        return name

    def like(self, values: Sequence[Any]) -> list[Any]:
        """New names, for values of the same types."""
        return [dataclasses.replace(x, name=self.fresh()) for x in values]

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    @contextlib.contextmanager
    def in_prologue(self) -> Iterator[None]:
        lines, depth = self.lines, self.depth
        self.lines, self.depth = self.prologue, 1
        yield
        self.lines, self.depth = lines, depth

    def require(self, condition: Scalar, message: str) -> None:
        self.line(f"cf.assert {condition.name}, {quoted(message)}")

    # Scalars

    def scalar(self, value: Any, scalar: str) -> Scalar:
        """Converts a number, a size or a Scalar."""
        if isinstance(value, Scalar):
            return value.to(scalar)
        if not isinstance(value, int | float):
            size = self.size(value)
            # A device may lack f64.
            with self.in_prologue() if size.scalar == "f64" else contextlib.nullcontext():
                return size.to(scalar)
        if scalar == "i1":
            text = "true" if value else "false"
        elif is_float(scalar):
            text = f"{float_literal(value, scalar)} : {scalar}"
        else:
            half = 1 << bits(scalar) - 1
            if not math.isfinite(value):
                raise Unsupported(f"with {value} as an {scalar}")
            text = f"{(int(value) + half) % (2 * half) - half} : {spelled(scalar)}"
        return Scalar(self, self.op(f"arith.constant {text}"), scalar)

    def size(self, size: Size) -> Scalar:
        """The value of a size, or of a condition or a float that follows from sizes."""
        if not isinstance(size, int) and not hasattr(size, "free_symbols"):
            raise Unsupported(f"with {size!r}")
        if is_static(size):
            return self.scalar(int(size), "index")
        if size not in self.sizes:
            with self.in_prologue():
                self.sizes[size] = self.computed(size)
        return self.sizes[size]

    def computed(self, size: Size) -> Scalar:
        kind = type(size).__name__
        if size.is_Number:
            return self.scalar(float(size), "f64")
        if kind in ("BooleanTrue", "BooleanFalse"):
            return self.scalar(bool(size), "i1")
        if kind == "Pow" and size.exp.is_Integer and size.exp > 0:
            return self.size(size.base) * self.size(size.base ** (size.exp - 1))
        if kind not in SIZE_OPS and not size.is_Relational:
            raise Unsupported(f"with the size {size}")
        operands = [self.size(x) for x in size.args]
        if any(x.scalar == "f64" for x in operands):
            operands = [x.to("f64") for x in operands]
        if size.is_Relational:
            return operands[0].compare(RELATIONS[size.rel_op], operands[1])
        op = SIZE_OPS[kind]
        return op(*operands) if len(operands) == 1 else functools.reduce(op, operands)

    def mixed(self, sizes: Iterable[Size | Scalar]) -> str:
        """A list in which what is static is written as a number."""
        return "[{}]".format(
            listed(
                n.name if isinstance(n, Scalar) else n if is_static(n) else self.size(n).name
                for n in sizes
            )
        )

    def position(self, loop: int) -> Scalar:
        return Scalar(self, self.op(f"linalg.index {loop} : index"), "index")

    def positions(self, rank: int) -> list[Scalar]:
        return [self.position(d) for d in range(rank)]

    def element_of(self, x: Tensor) -> Scalar:
        return Scalar(self, self.fresh(), x.scalar)

    def extract(self, x: Tensor, at: Sequence[Scalar]) -> Scalar:
        text = f"tensor.extract {x.name}[{listed(i.name for i in at)}] : {x.type}"
        return Scalar(self, self.op(text), x.scalar)

    # Tensors

    def tensor(self, shape: Iterable[Size], scalar: str, text: str) -> Tensor:
        """`text` is the op, up to its result's type."""
        t = Tensor(self.fresh(), tuple(shape), scalar)
        self.line(f"{t.name} = {text} {t.type}")
        return t

    def empty(self, shape: Sequence[Size], scalar: str) -> Tensor:
        sizes = [self.size(n).name for n in shape if not is_static(n)]
        return self.tensor(shape, scalar, f"tensor.empty({listed(sizes)}) :")

    def filled(self, shape: Sequence[Size], scalar: str, value: Any) -> Tensor:
        c, e = self.scalar(value, scalar), self.empty(shape, scalar)
        text = f"linalg.fill ins({c.name} : {c.type}) outs({e.name} : {e.type}) ->"
        return self.tensor(shape, scalar, text)

    def generic(
        self,
        inputs: Sequence[tuple[Tensor, Subscripts]],
        outputs: Sequence[Tensor],
        subscripts: Subscripts,
        loops: int,
        body: Callable[..., Any],
        label: str = "generic",
    ) -> list[Tensor]:
        """A loop that the outputs' subscripts do not name is a reduction.

        `body` takes an element of each input and output. `label` names the kernel in a profile.
        """
        every = [*inputs, *((out, subscripts) for out in outputs)]
        maps = (f"affine_map<({listed(dims(loops))}) -> ({listed(s)})>" for _, s in every)
        kinds = ('"parallel"' if d in subscripts else '"reduction"' for d in dims(loops))
        ins = f"ins({typed([t for t, _ in inputs])}) " if inputs else ""
        attrs = f'attrs = {{tuff.op = "{label}"}} ' if label != "generic" else ""
        results, elements = self.like(outputs), [self.element_of(t) for t, _ in every]
        self.line(
            f"{names(results)} = linalg.generic {{indexing_maps = [{listed(maps)}], "
            f"iterator_types = [{listed(kinds)}]}} {ins}outs({typed(outputs)}) {attrs}{{"
        )
        self.line(f"^bb0({listed(f'{e.name}: {e.type}' for e in elements)}):")
        with self.nested():
            yielded = zip(several(body(*elements)), outputs)
            self.line(f"linalg.yield {typed([v.to(out.scalar) for v, out in yielded])}")
        self.line(f"}} -> ({types(results)})")
        return results

    def loop(self, start: Any, end: Any, body: Callable[..., Any], *carried: Any) -> list[Any]:
        """`body` takes the counter and the tensors or scalars that are carried, and gives those."""
        start, end, step = (self.scalar(n, "index") for n in (start, end, 1))
        [counter], inner, results = self.like([step]), self.like(carried), self.like(carried)
        head = f"scf.for {counter.name} = {start.name} to {end.name} step {step.name}"
        if carried:
            pairs = listed(f"{x.name} = {first.name}" for x, first in zip(inner, carried))
            head = f"{names(results)} = {head} iter_args({pairs}) -> ({types(carried)})"
        self.line(head + " {")
        with self.nested():
            yielded = several(body(counter, *inner))
            self.line(f"scf.yield {typed(yielded)}" if carried else "scf.yield")
        self.line("}")
        return results

    @contextlib.contextmanager
    def launch(self, count: Size, workgroup_size: int) -> Iterator[Scalar]:
        """What is written inside is a kernel, which `count` threads run. Gives each its number."""
        total, width, one = (self.size(n) for n in (count, workgroup_size, 1))
        groups = (total + (workgroup_size - 1)) // width
        ids = []
        for size in groups, width:
            numbers, sizes = self.like([one] * 3), self.like([one] * 3)
            pairs = listed(f"{n.name} = {v.name}" for n, v in zip(sizes, [size, one, one]))
            ids.append((numbers[0], f"({names(numbers)}) in ({pairs})"))
        (group, grid), (thread, block) = ids
        self.line(f"gpu.launch blocks{grid} threads{block} {{")
        with self.nested():
            number = group * workgroup_size + thread
            self.line(f"scf.if {number.compare('lt', total).name} {{")
            with self.nested():
                yield number
            self.line("}")
            self.line("gpu.terminator")
        self.line("}")

    def map(
        self, shape: Sequence[Size], scalar: str, body: Callable[..., Scalar], *operands: Tensor
    ) -> Tensor:
        """Computes each element from those of the operands, which are broadcast."""
        inputs = [(x, broadcast(x, shape, len(shape))) for x in operands]
        out, rank = self.empty(shape, scalar), len(shape)
        return self.generic(inputs, [out], dims(rank), rank, lambda *xs: body(*xs[:-1]))[0]

    def expand(self, x: Tensor, shape: Sequence[Size]) -> Tensor:
        return x if x.shape == tuple(shape) else self.map(shape, x.scalar, lambda v: v, x)

    def permute(self, x: Tensor, order: list[int]) -> Tensor:
        if order == sorted(order):
            return x
        e = self.empty([x.shape[d] for d in order], x.scalar)
        text = f"linalg.transpose ins({typed([x])}) outs({typed([e])}) permutation = {order}"
        return Tensor(self.op(text), e.shape, e.scalar)

    def convert(self, x: Tensor, scalar: str) -> Tensor:
        return x if x.scalar == scalar else self.map(x.shape, scalar, lambda v: v, x)

    def cast(self, x: Tensor, shape: Sequence[Size]) -> Tensor:
        """The same tensor, with its sizes written in another way."""
        t = Tensor(x.name, tuple(shape), x.scalar)
        differs = (is_static(m) and is_static(n) and m != n for m, n in zip(x.shape, shape))
        if x.rank != t.rank or any(differs):
            raise Unsupported(f"where {x.type} is not {t.type}")
        if t.type == x.type:
            return t
        return self.tensor(shape, x.scalar, f"tensor.cast {x.name} : {x.type} to")

    def reshape(self, x: Tensor, shape: Sequence[Size]) -> Tensor:
        """Collapses to the dimensions that both shapes divide into, and expands those."""
        if x.shape == tuple(shape):
            return x
        if 0 in shape:
            return self.empty(shape, x.scalar)
        old, new = matching_groups(x.shape, shape)
        if len(old) != x.rank:
            middle = [math.prod(x.shape[d] for d in group) for group in old]
            x = self.tensor(
                middle, x.scalar, f"tensor.collapse_shape {x.name} {old} : {x.type} into"
            )
        x = self.cast(x, [math.prod(shape[d] for d in group) for group in new])
        if len(new) == len(shape):
            return x
        text = (
            f"tensor.expand_shape {x.name} {new} output_shape {self.mixed(shape)} : {x.type} into"
        )
        return self.tensor(shape, x.scalar, text)

    def region(self, shape: Sequence[Size], axis: int, start: Size | Scalar, step: Size) -> str:
        offsets, strides = [0] * len(shape), [1] * len(shape)
        offsets[axis], strides[axis] = start, step  # type: ignore[assignment]
        return f"{self.mixed(offsets)} {self.mixed(shape)} {self.mixed(strides)}"

    def slice(self, x: Tensor, axis: int, start: Size, count: Size, step: Size = 1) -> Tensor:
        shape = replaced(x.shape, axis, count)
        if count == 0:
            return self.empty(shape, x.scalar)
        if shape == x.shape:
            return x
        region = self.region(shape, axis, start, step)
        return self.tensor(shape, x.scalar, f"tensor.extract_slice {x.name}{region} : {x.type} to")

    def insert(self, part: Tensor, x: Tensor, axis: int, start: Size, step: Size = 1) -> Tensor:
        if 0 in part.shape:
            return x
        part = self.convert(part, x.scalar)
        region = self.region(part.shape, axis, start, step)
        text = f"tensor.insert_slice {part.name} into {x.name}{region} : {part.type} into"
        return self.tensor(x.shape, x.scalar, text)

    def pad(self, x: Tensor, low: Sequence[Size], high: Sequence[Size], value: Any) -> Tensor:
        if all(n == 0 for n in [*low, *high]):
            return x
        c = self.scalar(value, x.scalar)
        indices = listed(f"{self.fresh()}: index" for _ in low)
        text = (
            f"tensor.pad {x.name} low{self.mixed(low)} high{self.mixed(high)} "
            f"{{ ^bb0({indices}): tensor.yield {c.name} : {c.type} }} : {x.type} to"
        )
        return self.tensor(map(sum, zip(x.shape, low, high)), x.scalar, text)


def several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, Sequence) else [given]


def replaced(items: Sequence[Any], at: int, item: Any) -> tuple[Any, ...]:
    return tuple(item if i == at % len(items) else old for i, old in enumerate(items))


def broadcast(x: Tensor, shape: Sequence[Size], end: int) -> Subscripts:
    """The subscripts that line x up with the dimensions of `shape` that come before `end`."""
    pairs = enumerate(x.shape, end - x.rank)
    return [0 if n == 1 and shape[i] != 1 else f"d{i}" for i, n in pairs]


def matching_groups(
    old: Sequence[Size], new: Sequence[Size]
) -> tuple[list[list[int]], list[list[int]]]:
    """Splits both shapes into the most runs of dimensions whose products are equal."""

    def ends(shape: Sequence[Size]) -> dict[Size, int]:
        return {math.prod(shape[:i]): i for i in range(1, len(shape)) if math.prod(shape[i:]) != 1}

    def groups(shape: Sequence[Size]) -> list[list[int]]:
        bounds = [0, *(ends(shape)[cut] for cut in cuts), len(shape)]
        return [list(range(a, b)) for a, b in itertools.pairwise(bounds)]

    cuts = [product for product in ends(old) if product != 1 and product in ends(new)]
    return (groups(old), groups(new)) if old and new else ([], [])
