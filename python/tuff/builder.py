"""Writes a function of linalg ops on tensors, as text. A size is an int or a SymPy expression."""

from __future__ import annotations

import functools
import itertools
import math
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Size: TypeAlias = Any
Subscripts: TypeAlias = Sequence[str | int]


class Unsupported(Exception):
    """An op, or a case of one, that has no lowering."""


def is_float(scalar: str) -> bool:
    return scalar[0] != "i"


def bits(scalar: str) -> int:
    return int(scalar.lstrip("bfi"))


def dims(rank: int) -> list[str]:
    return [f"d{i}" for i in range(rank)]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def quoted(text: str) -> str:
    plain = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in text.encode())
    return '"' + "".join(plain) + '"'


def is_static(size: Size) -> bool:
    return isinstance(size, int) or bool(size.is_Integer)


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[Size, ...]
    scalar: str

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> str:
        sizes = "".join(f"{n}x" if is_static(n) else "?x" for n in self.shape)
        return f"tensor<{sizes}{self.scalar}>"


@dataclass(frozen=True)
class Scalar:
    """A value in a linalg op's body, or a size. Its operators write ops."""

    b: Builder
    name: str
    type: str

    def apply(self, on_floats: str | None, on_ints: str | None, *others: Any) -> Scalar:
        name = on_floats if is_float(self.type) else on_ints
        if not name:
            raise Unsupported(f"on {self.type}")
        operands = [self.name, *(self.b.scalar(x, self.type).name for x in others)]
        result = self.b.op(f"{name} {listed(operands)} : {self.type}")
        return Scalar(self.b, result, "i1" if name.startswith("arith.cmp") else self.type)

    def compare(self, relation: str, other: Any) -> Scalar:
        sign = "" if relation in ("eq", "ne") else "u" if self.type == "i1" else "s"
        order = "u" if relation == "ne" else "o"
        return self.apply(f"arith.cmpf {order}{relation},", f"arith.cmpi {sign}{relation},", other)

    def math(self, name: str, *others: Any) -> Scalar:
        return self.apply(f"math.{name}", None, *others)

    def maximum(self, other: Any) -> Scalar:
        return self.apply("arith.maximumf", "arith.maxsi", other)

    def minimum(self, other: Any) -> Scalar:
        return self.apply("arith.minimumf", "arith.minsi", other)

    def select(self, x: Any, y: Any) -> Scalar:
        scalar = (x if isinstance(x, Scalar) else y).type
        operands = [self.name, self.b.scalar(x, scalar).name, self.b.scalar(y, scalar).name]
        return Scalar(self.b, self.b.op(f"arith.select {listed(operands)} : {scalar}"), scalar)

    def to(self, new: str) -> Scalar:
        old = self.type
        if old == new:
            return self
        if new == "i1":
            return self.compare("ne", 0)
        if "index" in (old, new):
            if "i64" not in (old, new):
                return self.to("i64").to(new)
            name = "index_cast"
        elif is_float(old) and is_float(new):
            if bits(old) == bits(new):
                return self.to("f32").to(new)
            name = "extf" if bits(new) > bits(old) else "truncf"
        elif is_float(old):
            name = "fptosi"
        else:
            sign = "u" if old == "i1" else "s"
            widen = f"{sign}itofp" if is_float(new) else f"ext{sign}i"
            name = widen if is_float(new) or bits(new) > bits(old) else "trunci"
        return Scalar(self.b, self.b.op(f"arith.{name} {self.name} : {old} to {new}"), new)

    def __add__(self, other: Any) -> Scalar:
        return self.apply("arith.addf", "arith.addi", other)

    def __sub__(self, other: Any) -> Scalar:
        return self.apply("arith.subf", "arith.subi", other)

    def __mul__(self, other: Any) -> Scalar:
        return self.apply("arith.mulf", "arith.muli", other)

    def __truediv__(self, other: Any) -> Scalar:
        return self.apply("arith.divf", None, other)

    def __rtruediv__(self, other: Any) -> Scalar:
        return self.b.scalar(other, self.type) / self

    def __neg__(self) -> Scalar:
        return self.apply("arith.negf", None) if is_float(self.type) else self * -1

    def __and__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.andi", other)

    def __or__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.ori", other)

    def __xor__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.xori", other)

    def __invert__(self) -> Scalar:
        return self ^ -1


# By the name of the SymPy class. PyTorch has some of its own.
SIZE_OPS = {
    "Add": "arith.addi",
    "Mul": "arith.muli",
    "FloorDiv": "arith.floordivsi",
    "CleanDiv": "arith.divsi",
    "Mod": "arith.remsi",  # PyTorch's takes no negative operand
    "Max": "arith.maxsi",
    "Min": "arith.minsi",
    "And": "arith.andi",
    "Or": "arith.ori",
}
RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Builder:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.sizes: dict[Size, Scalar] = {}  # the symbols, and what the top level made of them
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

    def require(self, condition: Scalar, message: str) -> None:
        self.line(f"cf.assert {condition.name}, {quoted(message)}")

    # Scalars

    def scalar(self, value: Any, scalar: str) -> Scalar:
        """Converts a number, a size or a Scalar."""
        if isinstance(value, Scalar):
            return value.to(scalar)
        if not isinstance(value, int | float):
            return self.size(value).to(scalar)
        if scalar == "i1":
            text = "true" if value else "false"
        elif is_float(scalar):
            text = f"{float_literal(value, scalar)} : {scalar}"
        else:
            half = 1 << (63 if scalar == "index" else bits(scalar) - 1)
            if not -half <= value < half:
                raise Unsupported(f"with {value} as an {scalar}")
            text = f"{int(value)} : {scalar}"
        return Scalar(self, self.op(f"arith.constant {text}"), scalar)

    def size(self, size: Size) -> Scalar:
        """The value of a size, or of a condition on sizes."""
        if not isinstance(size, int) and not hasattr(size, "free_symbols"):
            raise Unsupported(f"with {size!r}")
        if is_static(size):
            return self.scalar(int(size), "index")
        if size in self.sizes:
            return self.sizes[size]
        kind = type(size).__name__
        if kind in SIZE_OPS:
            operands = map(self.size, size.args)
            value = functools.reduce(lambda x, y: x.apply(None, SIZE_OPS[kind], y), operands)
        elif kind == "Pow" and size.exp.is_Integer and size.exp > 0:
            value = self.size(size.base) * self.size(size.base ** (size.exp - 1))
        elif kind == "PythonMod":
            x, y = map(self.size, size.args)
            value = x - x.apply(None, "arith.floordivsi", y) * y
        elif size.is_Relational:
            value = self.size(size.lhs).compare(RELATIONS[size.rel_op], self.size(size.rhs))
        elif kind in ("BooleanTrue", "BooleanFalse"):
            value = self.scalar(bool(size), "i1")
        else:
            raise Unsupported(f"with the size {size}")
        if self.depth == 1:
            self.sizes[size] = value
        return value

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
        text = f"linalg.fill ins({c.name} : {scalar}) outs({e.name} : {e.type}) ->"
        return self.tensor(shape, scalar, text)

    def generic(
        self,
        inputs: Sequence[tuple[Tensor, Subscripts]],
        output: tuple[Tensor, Subscripts],
        loops: int,
        body: Callable[..., Scalar],
    ) -> Tensor:
        """A loop that the output does not name is a reduction. `body` takes an element of each."""
        out, every = output[0], [*inputs, output]
        maps = (f"affine_map<({listed(dims(loops))}) -> ({listed(s)})>" for _, s in every)
        kinds = ('"parallel"' if d in output[1] else '"reduction"' for d in dims(loops))
        names, types = listed(t.name for t, _ in inputs), listed(t.type for t, _ in inputs)
        ins = f"ins({names} : {types}) " if inputs else ""
        result = self.op(
            f"linalg.generic {{indexing_maps = [{listed(maps)}], "
            f"iterator_types = [{listed(kinds)}]}} {ins}outs({out.name} : {out.type}) {{"
        )
        elements = [Scalar(self, self.fresh(), t.scalar) for t, _ in every]
        self.line(f"^bb0({listed(f'{e.name}: {e.type}' for e in elements)}):")
        self.depth += 1
        self.line(f"linalg.yield {body(*elements).to(out.scalar).name} : {out.scalar}")
        self.depth -= 1
        self.line(f"}} -> {out.type}")
        return Tensor(result, out.shape, out.scalar)

    def map(
        self, shape: Sequence[Size], scalar: str, body: Callable[..., Scalar], *operands: Tensor
    ) -> Tensor:
        """Computes each element from those of the operands, which are broadcast."""
        inputs = [(x, broadcast(x, shape, len(shape))) for x in operands]
        output = self.empty(shape, scalar), dims(len(shape))
        return self.generic(inputs, output, len(shape), lambda *xs: body(*xs[:-1]))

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


def float_literal(value: float, scalar: str) -> str:
    """Rounded to the type, and as bits where it has no digits."""
    with np.errstate(over="ignore"):
        rounded = float(np.array(value, {"f16": "f2", "f64": "f8"}.get(scalar, "f4")))
    if math.isfinite(rounded):
        return f"{rounded:.{16 if scalar == 'f64' else 8}e}"
    word = struct.pack({"f16": ">e", "f64": ">d"}.get(scalar, ">f"), rounded)
    return "0x" + word[: bits(scalar) // 8].hex().upper()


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
