"""Writes ops on tensors, and keeps track of what is known of their sizes and numbers.

The order of a reduction is open, and a sum may be wider than its type. So most floats here are
whole numbers, small enough for every order and width to give the same result. The others carry a
bound on their error.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from emitter import I32, INDEX, Emitter, Type, Value, declared, names, typed

# Up to here a format has every whole number. One rounding errs by at most the inverse.
WHOLE = {"f32": 2**24, "f16": 2**11, "bf16": 2**8}
LARGEST_F16 = 65504
MOST_ERROR = 0.25
MOST_ELEMENTS = 40_000
AXES = "abcdefgh"


class Unfit(Exception):
    """What was tried does not suit the tensors at hand."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


@dataclass(frozen=True)
class Range:
    """No magnitude exceeds the bound. With no error, the numbers are whole and exact."""

    bound: float
    error: float = 0

    def __add__(self, other: Range) -> Range:
        return Range(self.bound + other.bound, self.error + other.error)

    def __mul__(self, other: Range) -> Range:
        bound = self.bound * other.bound
        return Range(bound, self.bound * other.error + other.bound * self.error)

    def __or__(self, other: Range) -> Range:
        return Range(max(self.bound, other.bound), max(self.error, other.error))

    def rounded(self, scalar: str, times: int = 1) -> Range:
        """After that many roundings to the type. Integers wrap."""
        if scalar not in WHOLE:
            return Range(min(self.bound, 2 ** (Type(scalar).bits - 1)))
        require(self.bound <= WHOLE[scalar])
        if not self.error:
            return self
        return Range(self.bound, self.error + times * max(self.bound, 0.25) / WHOLE[scalar])


@dataclass(frozen=True)
class Size:
    count: int
    value: Value | None = None  # if the program knows it only when it runs

    def __str__(self) -> str:
        return str(self.value or self.count)


@dataclass(frozen=True)
class Tensor:
    name: str
    scalar: str
    shape: tuple[int, ...]
    is_dynamic: tuple[bool, ...]
    range: Range
    layout: str | None = None  # of a memref

    def __str__(self) -> str:
        return self.name

    @property
    def type(self) -> str:
        sizes = "".join("?x" if d else f"{n}x" for n, d in zip(self.shape, self.is_dynamic))
        if self.layout is None:
            return f"tensor<{sizes}{self.scalar}>"
        return f"memref<{sizes}{self.scalar}{self.layout}>"

    @property
    def typed(self) -> str:
        return f"{self.name} : {self.type}"

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def axes(self) -> str:
        return AXES[: self.rank]

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.scalar in WHOLE


# An operand of a structured op, and its subscripts: a string has a letter for each.
Access = tuple[Tensor, Sequence[str]]
Body = Callable[[list[Value]], list[Value]]


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def types_of(tensors: Sequence[Tensor]) -> str:
    return listed([tensor.type for tensor in tensors])


def all_typed(tensors: Sequence[Tensor]) -> str:
    return f"{listed(tensors)} : {types_of(tensors)}"


def indexing_maps(loops: str, accesses: Sequence[Access]) -> str:
    maps = [f"affine_map<({listed(loops)}) -> ({listed(each)})>" for _, each in accesses]
    return f"indexing_maps = [{listed(maps)}]"


def arith(name: str, scalar: str) -> str:
    """The op that adds, subtracts, multiplies or takes a maximum or minimum."""
    if name in ("max", "min"):
        return f"arith.{name}imumf" if scalar in WHOLE else f"arith.{name}si"
    return f"arith.{name}{'f' if scalar in WHOLE else 'i'}"


class TensorEmitter(Emitter):
    def new(self, scalar: str, sizes: Sequence[Size], range_: Range) -> Tensor:
        require(math.prod(max(size.count, 1) for size in sizes) <= MOST_ELEMENTS)
        require(len(sizes) <= 6 and range_.error <= MOST_ERROR)
        shape = tuple(size.count for size in sizes)
        is_dynamic = tuple(size.value is not None for size in sizes)
        return Tensor(self.fresh(INDEX).name, scalar, shape, is_dynamic, range_)

    def like(self, x: Tensor, range_: Range | None = None, scalar: str | None = None) -> Tensor:
        require(not range_ or range_.error <= MOST_ERROR)
        name = self.fresh(INDEX).name
        return replace(x, name=name, range=range_ or x.range, scalar=scalar or x.scalar)

    def define(self, result: Tensor, text: str) -> Tensor:
        """The result's type follows the text."""
        self.line(f"{result} = {text} {result.type}")
        return result

    def value_of(self, size: Size) -> Value:
        return size.value or self.index(size.count)

    def sizes(self, x: Tensor) -> list[Size]:
        dialect = "tensor" if x.layout is None else "memref"
        return [
            Size(n, self.op(f"{dialect}.dim {x}, {self.index(i)} : {x.type}", INDEX) if d else None)
            for i, (n, d) in enumerate(zip(x.shape, x.is_dynamic))
        ]

    def computed(self, count: int, expression: str, *sizes: Size) -> Size:
        """A size that is an affine expression of others, which it calls s0, s1 and so on."""
        if not any(size.value for size in sizes):
            return Size(count)
        symbols = listed([f"s{i}" for i in range(len(sizes))])
        values = names([self.value_of(size) for size in sizes])
        text = f"affine.apply affine_map<()[{symbols}] -> ({expression})>()[{values}]"
        return Size(count, self.op(text, INDEX))

    def minus_infinity(self, scalar: str) -> Value:
        bits = {"f32": "0xFF800000", "f16": "0xFC00", "bf16": "0xFF80"}[scalar]
        return self.op(f"arith.constant {bits} : {scalar}", Type(scalar))

    def empty(self, scalar: str, sizes: Sequence[Size]) -> Tensor:
        values = names([size.value for size in sizes if size.value])
        return self.define(self.new(scalar, sizes, Range(0)), f"tensor.empty({values}) :")

    def filled(self, value: Value, sizes: Sequence[Size], bound: float) -> Tensor:
        empty = self.empty(value.type.scalar, sizes)
        text = f"linalg.fill ins({typed([value])}) outs({empty.typed}) ->"
        return self.define(self.like(empty, Range(bound)), text)

    def zeros(self, scalar: str, sizes: Sequence[Size]) -> Tensor:
        return self.filled(self.constant(0, Type(scalar)), sizes, 0)

    def retyped(self, x: Tensor, is_dynamic: Sequence[bool]) -> Tensor:
        if x.is_dynamic == tuple(is_dynamic):
            return x
        result = replace(self.like(x), is_dynamic=tuple(is_dynamic))
        return self.define(result, f"tensor.cast {x.typed} to")

    def extract(self, x: Tensor, subscripts: Sequence[Value]) -> Value:
        return self.op(f"tensor.extract {x}[{names(subscripts)}] : {x.type}", Type(x.scalar))

    def loop_index(self, loop: int) -> Value:
        return self.op(f"linalg.index {loop} : index", INDEX)

    def region(self, parameters: Sequence[Type], body: Body, dialect: str, opening: str) -> None:
        """The opening line has {} where the block's arguments go. The caller closes the region."""
        arguments = [self.fresh(type_) for type_ in parameters]
        self.line(opening.replace("{}", declared(arguments)))
        with self.scope():
            self.line(f"{dialect}.yield {typed(body(arguments))}")

    def generic(
        self, loops: str, ins: Sequence[Access], outs: Sequence[Access], body: Body, *ranges: Range
    ) -> list[Tensor]:
        """It reduces along the loops that the first output leaves out."""
        kinds = [f'"{"parallel" if loop in outs[0][1] else "reduction"}"' for loop in loops]
        results = [self.like(x, each) for (x, _), each in zip(outs, ranges) if x.layout is None]
        text = f"{listed(results)} = " if results else ""
        text += f"linalg.generic {{{indexing_maps(loops, [*ins, *outs])}"
        text += f", iterator_types = [{listed(kinds)}]}}"
        text += f" ins({all_typed([x for x, _ in ins])})" if ins else ""
        text += f" outs({all_typed([x for x, _ in outs])}) {{ ^bb0({{}}):"
        self.region([Type(x.scalar) for x, _ in [*ins, *outs]], body, "linalg", text)
        self.line(f"}} -> ({types_of(results)})" if results else "}")
        return results

    def mapped(
        self, x: Tensor, others: Sequence[Access], scalar: str, range_: Range,
        function: Callable[..., Value],
    ) -> Tensor:  # fmt: skip
        """A function of each element of x, and of the others' elements."""
        out = self.empty(scalar, self.sizes(x))
        ins = [(x, x.axes), *others]
        return self.generic(x.axes, ins, [(out, x.axes)], lambda v: [function(*v[:-1])], range_)[0]

    def convert(self, x: Value, scalar: str) -> Value:
        """An i1 is 0 or 1, and all else has a sign."""
        to = Type(scalar)
        if x.type == to:
            return x
        if scalar == "i1":
            return self.compare("ogt" if x.type.is_float else "sgt", x, self.constant(0, x.type))
        if x.type.is_float and to.is_float:
            return self.cast("arith.truncf", self.cast("arith.extf", x, Type("f32")), to)
        if x.type.is_float:
            return self.convert(self.cast("arith.fptosi", x, I32), scalar)
        sign = "u" if x.type.scalar == "i1" else "s"
        if to.is_float:
            return self.cast(f"arith.{sign}itofp", x, to)
        return self.cast("arith.trunci" if to.bits < x.type.bits else f"arith.ext{sign}i", x, to)

    def converted(self, x: Tensor, scalar: str) -> Tensor:
        if x.scalar == scalar:
            return x
        require(scalar in WHOLE or not x.range.error)
        if x.is_float and scalar == "f16" and not x.range.error and x.range.bound < LARGEST_F16 / 2:
            range_ = Range(x.range.bound * 1.001)  # it rounds one way only, to a whole number
        else:
            x = self.bounded(x, WHOLE.get(scalar, math.inf))
            range_ = x.range.rounded(scalar)
        return self.mapped(x, [], scalar, range_, lambda v: self.convert(v, scalar))

    def bounded(self, x: Tensor, limit: float) -> Tensor:
        """x, or else remainders of its elements that do not pass the limit."""
        if x.range.bound <= limit:
            return x
        require(limit >= 1 and not x.range.error)
        divisor = int(min(limit + 1, self.random.choice([3, 5, 7, 13])))

        def remainder(element: Value) -> Value:
            whole = self.convert(element, "i32") if x.is_float else element
            return self.convert(self.apply("arith.remsi", whole, divisor), x.scalar)

        return self.mapped(x, [], x.scalar, Range(divisor - 1), remainder)
