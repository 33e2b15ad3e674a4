"""Reductions and scans."""

import functools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import torch

from ..builder import Builder, dims, replaced
from ..values import Scalar, Size, Tensor, bits, is_float, is_static, is_unsigned
from .table import DTYPES, Lowering, lowers, wide

Axes: TypeAlias = int | Sequence[int] | None


def reduced_axes(x: Tensor, axes: Axes) -> list[int]:
    """None, or an empty list, means all."""
    given = [axes] if isinstance(axes, int) else axes or range(x.rank)
    return sorted(d % x.rank for d in given if x.rank)


def reduce_several(
    b: Builder, x: Tensor, axes: Axes, body: Lowering, *starts: tuple[str, Any]
) -> list[Tensor]:
    """Drops the axes. A start is a type and a number. `body` takes an element, and the results."""
    kept = [d for d in range(x.rank) if d not in reduced_axes(x, axes)]
    outputs = [b.filled([x.shape[d] for d in kept], *start) for start in starts]
    return b.generic([(x, dims(x.rank))], outputs, [f"d{d}" for d in kept], x.rank, body)


def reduce(b: Builder, x: Tensor, axes: Axes, scalar: str, start: Any, combine: Lowering) -> Tensor:
    return reduce_several(b, x, axes, lambda v, so_far: combine(so_far, v), (scalar, start))[0]


def fold(
    start: Any, combine: Lowering, b: Builder, out: Tensor, x: Tensor, axes: Axes = None, *_: Any
) -> Tensor:
    scalar = wide(out.scalar)
    total = reduce(b, x, axes, scalar, start, lambda so_far, v: combine(so_far, v.to(out.scalar)))
    return b.reshape(b.convert(total, out.scalar), out.shape)


@lowers("sum sum.dim_IntList prims.sum")
def sum_(b: Builder, out: Tensor, *arguments: Any, **_: Any) -> Tensor:
    return fold(0, Scalar.__add__, b, out, *arguments)


@lowers("prod prod.dim_int")
def product(b: Builder, out: Tensor, *arguments: Any, **_: Any) -> Tensor:
    return fold(1, Scalar.__mul__, b, out, *arguments)


@lowers("any any.dim any.dims")
def any_(b: Builder, out: Tensor, x: Tensor, axes: Axes = None, *_: Any) -> Tensor:
    x = b.convert(x, "i1")
    return b.convert(x, out.scalar) if axes == [] else fold(0, Scalar.maximum, b, out, x, axes)


def average(b: Builder, x: Tensor, axes: Axes, scalar: str, lost: float = 0) -> Tensor:
    total = reduce(b, x, axes, scalar, 0, Scalar.__add__)
    count = math.prod(x.shape[d] for d in reduced_axes(x, axes))

    def body(v: Scalar) -> Scalar:
        return v / ((b.scalar(count, scalar) - lost).maximum(0) if lost else count)

    return b.map(total.shape, scalar, body, total)


@lowers("mean mean.dim")
def mean(b: Builder, out: Tensor, x: Tensor, axes: Axes = None, *_: Any, **__: Any) -> Tensor:
    return b.reshape(b.convert(average(b, x, axes, wide(out.scalar)), out.scalar), out.shape)


@lowers("var_mean.correction")
def variance_and_mean(
    b: Builder,
    out: Tensor,
    x: Tensor,
    axes: Axes = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> list[Tensor]:
    scalar = wide(out.scalar)
    centre = average(b, x, axes, scalar)
    kept = [1 if d in reduced_axes(x, axes) else n for d, n in enumerate(x.shape)]
    centred = b.map(x.shape, scalar, lambda v, c: v.to(scalar) - c, x, b.reshape(centre, kept))
    squares = b.map(x.shape, scalar, lambda v: v * v, centred)
    spread = average(b, squares, axes, scalar, 1 if correction is None else correction)
    return [b.reshape(b.convert(t, out.scalar), out.shape) for t in (spread, centre)]


@lowers("var.correction")
def variance(*arguments: Any, **options: Any) -> Any:
    return variance_and_mean(*arguments, **options)[0]


def limit(sign: int, scalar: str) -> Any:
    """The greatest value of the type if `sign` is 1, and the least if it is -1."""
    if is_float(scalar):
        return sign * math.inf
    least = 0 if is_unsigned(scalar) else -1 << bits(scalar) - 1
    return least if sign < 0 else least + (1 << bits(scalar)) - 1


def is_beyond(sign: int, x: Scalar, y: Scalar) -> Scalar:
    """Greater, or less for a `sign` of -1. A NaN is beyond every number."""
    relation = "gt" if sign > 0 else "lt"
    if not is_float(x.scalar):
        return x.compare(relation, y)
    return x.apply(f"arith.cmpf u{relation},", None, y) & y.compare("eq", y)


def extreme(sign: int, b: Builder, out: Tensor, x: Tensor, axes: Axes = None, *_: Any) -> Tensor:
    combine = Scalar.maximum if sign > 0 else Scalar.minimum
    return fold(limit(-sign, x.scalar), combine, b, out, x, axes)


def extreme_and_place(
    sign: int, b: Builder, out: Tensor, x: Tensor, axis: int | None = None, *_: Any
) -> list[Tensor]:
    """The place is that of the first NaN, or else of the first extreme."""
    if axis is None or not x.rank:
        x, axis = b.reshape(x, [math.prod(x.shape)]), 0
    axis %= x.rank

    def body(v: Scalar, best: Scalar, place: Scalar) -> list[Scalar]:
        is_better = is_beyond(sign, v, best)
        return [is_better.select(v, best), is_better.select(b.position(axis).to("i64"), place)]

    found = reduce_several(b, x, axis, body, (x.scalar, limit(-sign, x.scalar)), ("i64", 0))
    return [b.reshape(t, out.shape) for t in found]


def place_of_extreme(*arguments: Any) -> Tensor:
    return extreme_and_place(*arguments)[1]


for name, sign in ("max", 1), ("min", -1):
    lowers(f"{name} a{name}")(functools.partial(extreme, sign))
    lowers(f"{name}.dim")(functools.partial(extreme_and_place, sign))
    lowers(f"arg{name}")(functools.partial(place_of_extreme, sign))


def doublings(b: Builder, size: Size) -> Any:
    """How often 1 must be doubled to reach the size."""
    if is_static(size):
        return (int(size) - 1).bit_length()
    return b.scalar(64, "i64") - b.scalar(size - 1, "i64").maximum(0).apply(None, "math.ctlz")


def scan(combine: Lowering, b: Builder, out: Tensor, x: Tensor, axis: int, **_: Any) -> Tensor:
    """Hillis and Steele's, three doublings a pass: each takes in seven elements that lie behind."""

    def step(number: Scalar, x: Tensor) -> Tensor:
        distance = b.size(1) << number * 3

        def body(v: Scalar) -> Scalar:
            at = b.positions(x.rank)
            for i in (at[axis] - distance * count for count in range(1, 8)):
                behind = b.extract(x, replaced(at, axis, i.maximum(0)))
                v = i.compare("lt", 0).select(v, combine(behind, v))
            return v

        return b.map(x.shape, x.scalar, body, x)

    x = b.convert(b.convert(x, out.scalar), wide(out.scalar))
    if x.rank:
        [x] = b.loop(0, (doublings(b, x.shape[axis]) + 2) // 3, step, x)
    return b.convert(x, out.scalar)


lowers("cumsum")(functools.partial(scan, Scalar.__add__))
lowers("cumprod")(functools.partial(scan, Scalar.__mul__))


@lowers("_safe_softmax")
def safe_softmax(b: Builder, out: Tensor, x: Tensor, axis: int, *_: Any) -> Tensor:
    """A row of minus infinity gives zeros, since its maximum and its sum start just short of that.

    Any other row's sum is at least 1, so the start is lost in it.
    """
    scalar = wide(out.scalar)
    x, kept = b.convert(x, scalar), x.shape and replaced(x.shape, axis, 1)
    top = reduce(b, x, axis, scalar, torch.finfo(DTYPES[scalar]).min, Scalar.maximum)
    powers = b.map(x.shape, scalar, lambda v, m: (v - m).math("exp"), x, b.reshape(top, kept))
    total = reduce(b, powers, axis, scalar, 2.0**-64, Scalar.__add__)
    return b.map(x.shape, out.scalar, Scalar.__truediv__, powers, b.reshape(total, kept))
