"""Convolutions and pooling."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import sympy

from ..builder import (
    Builder,
    Scalar,
    Size,
    Tensor,
    Unsupported,
    dims,
    is_float,
    replaced,
)
from .products import multiply_add
from .reductions import limit
from .table import Lowering, lowers, wide
from .views import flip, pad


def per_axis(count: int, *options: int | Sequence[int]) -> list[list[int]]:
    lists = [list(o) if isinstance(o, Sequence) else [o] for o in options]
    if not all(isinstance(n, int) for values in lists for n in values):
        raise Unsupported("with a dynamic window")
    return [values * (count // len(values)) for values in lists]


def sliding(outer: list[str], inner: list[str], strides: list[int], gaps: list[int]) -> list[str]:
    return [f"{o} * {s} + {i} * {g}" for o, s, i, g in zip(outer, strides, inner, gaps)]


def spread_out(b: Builder, out: Tensor, x: Tensor, w: Tensor, *window: list[int]) -> Any:
    """A transposed convolution is a plain one, on an input with zeros between its elements."""
    amounts: list[Size] = []
    for axis, (stride, margin, gap) in enumerate(zip(*window), 2):
        size, reach = (x.shape[axis] - 1) * stride + 1, (w.shape[axis] - 1) * gap
        if stride > 1:
            x = b.insert(x, b.filled(replaced(x.shape, axis, size), x.scalar, 0), axis, 0, stride)
        amounts = [reach - margin, out.shape[axis] + margin - size, *amounts]
    sizes = (size + sum(amounts[::-1][2 * i : 2 * i + 2]) for i, size in enumerate(x.shape[2:]))
    return pad(b, Tensor("", (*x.shape[:2], *sizes), x.scalar), x, amounts)


def turned(b: Builder, w: Tensor, groups: int) -> Tensor:
    """Its filter is flipped, and in each group the inputs and outputs change places."""
    inputs, outputs, window = w.shape[0] // groups, w.shape[1], w.shape[2:]
    w = b.reshape(flip(b, w, w, range(2, w.rank)), [groups, inputs, outputs, *window])
    w = b.permute(w, [0, 2, 1, *range(3, w.rank)])
    return b.reshape(w, [groups * outputs, inputs, *window])


@lowers("convolution")
def convolution(
    b: Builder,
    out: Tensor,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    strides: list[int],
    padding: list[int],
    dilations: list[int],
    transposed: bool,
    _: list[int],
    groups: int,
) -> Tensor:
    n, scalar = x.rank - 2, wide(out.scalar)
    strides, padding, dilations = per_axis(n, strides, padding, dilations)
    if transposed:
        x, w = spread_out(b, out, x, w, strides, padding, dilations), turned(b, w, groups)
        strides = [1] * n
    else:
        x = b.pad(x, [0, 0, *padding], [0, 0, *padding], 0)
    if bias:
        start = b.map(out.shape, scalar, lambda v: v, b.reshape(bias, [*bias.shape, *[1] * n]))
    else:
        start = b.filled(out.shape, scalar, 0)

    # A group's loop is left out if there is one group, and its channels' if it has one of each.
    is_depthwise = 1 < groups == x.shape[1] == out.shape[1]
    counts = [1, groups > 1, not is_depthwise, n, not is_depthwise, n]
    loops = iter(dims(sum(counts)))
    batch, group, filter_, outer, channel, inner = (
        list(itertools.islice(loops, c)) for c in counts
    )
    if is_depthwise:
        w = b.reshape(w, [groups, *w.shape[2:]])
    elif groups > 1:
        w = b.reshape(w, [groups, w.shape[0] // groups, *w.shape[1:]])
        x, start = (
            b.reshape(t, [t.shape[0], groups, t.shape[1] // groups, *t.shape[2:]])
            for t in (x, start)
        )
    inputs = [
        (x, batch + group + channel + sliding(outer, inner, strides, dilations)),
        (w, group + filter_ + channel + inner),
    ]
    subscripts = batch + group + filter_ + outer
    [total] = b.generic(inputs, [start], subscripts, sum(counts), multiply_add, "convolution")
    return b.convert(b.reshape(total, out.shape), out.scalar)


def pool(
    b: Builder, starts: list[Tensor], x: Tensor, fill: Any, body: Lowering, *window: list[int]
) -> list[Tensor]:
    """`body` takes an element and the results. x is padded as far as the last window reaches."""
    sizes, strides, padding, dilations = window
    n, start = len(sizes), starts[0]
    high = [
        sympy.Max((count - 1) * s + (k - 1) * g + 1 - size - p, p)
        for count, size, k, s, p, g in zip(start.shape[-n:], x.shape[-n:], *window)
    ]
    none, loops = [0] * (x.rank - n), dims(x.rank + n)
    x = b.pad(x, none + padding, none + high, fill)
    outer, inner = loops[: x.rank], loops[x.rank :]
    inputs = [
        (x, outer[:-n] + sliding(outer[-n:], inner, strides, dilations)),
        (b.empty(sizes, x.scalar), inner),
    ]
    return b.generic(
        inputs, starts, outer, len(loops), lambda v, _, *rest: body(v, *rest), "pooling"
    )


def max_pool(
    n: int,
    b: Builder,
    out: Tensor,
    x: Tensor,
    sizes: list[int],
    strides: Sequence[int] = (),
    padding: Any = 0,
    dilations: Any = 1,
    ceil_mode: bool = False,
) -> list[Tensor]:
    """The places are found apart from the values, so that they cost nothing when unused."""
    window = per_axis(n, sizes, strides or sizes, padding, dilations)
    least = limit(-1, x.scalar)
    start = b.filled(out.shape, x.scalar, least)

    def greatest(v: Scalar, best: Scalar) -> Scalar:
        return best.maximum(v) if is_float(x.scalar) else best.to(wide(x.scalar)).maximum(v)

    def first_greatest(v: Scalar, best: Scalar, place: Scalar) -> list[Scalar]:
        flat, is_inside = b.size(0), b.scalar(True, "i1")
        for axis, _, stride, margin, gap in zip(range(x.rank)[-n:], *window):
            i = b.position(axis) * stride + b.position(axis + n) * gap - margin
            flat = flat * x.shape[axis] + i
            is_inside &= i.apply(None, "arith.cmpi ult,", x.shape[axis])
        is_better = is_inside & (v.compare("gt", best) | v.is_nan() | place.compare("lt", 0))
        return [is_better.select(v, best), is_better.select(flat.to("i64"), place)]

    places = pool(b, [start, b.filled(out.shape, "i64", -1)], x, least, first_greatest, *window)[1]
    return [*pool(b, [start], x, least, greatest, *window), places]


def average_pool(
    n: int,
    b: Builder,
    out: Tensor,
    x: Tensor,
    sizes: list[int],
    strides: Sequence[int] = (),
    padding: Any = 0,
    ceil_mode: bool = False,
    counts_padding: bool = True,
    divisor: int | None = None,
) -> Tensor:
    window = per_axis(n, sizes, strides or sizes, padding, 1)
    start = b.filled(out.shape, wide(x.scalar), 0)
    [total] = pool(b, [start], x, 0, lambda v, so_far: so_far + v, *window)

    def covered(axis: int, size: int, stride: int, margin: int, _: int) -> Scalar:
        first, reach = b.position(axis) * stride - margin, margin * counts_padding
        return (first + size).minimum(x.shape[axis] + reach) - first.maximum(-reach)

    def body(v: Scalar) -> Scalar:
        if divisor or (not ceil_mode and (counts_padding or not any(window[2]))):
            count: Any = divisor or math.prod(window[0])
        else:
            count = functools.reduce(Scalar.__mul__, map(covered, range(x.rank)[-n:], *window))
        return v.apply("arith.divf", "arith.divsi", count)

    return b.map(out.shape, out.scalar, body, total)


def adaptive_average(b: Builder, x: Tensor, axis: int, count: Size) -> Tensor:
    """Along one axis, over windows whose sizes differ."""
    size = x.shape[axis]

    def body() -> Scalar:
        at = b.positions(x.rank)
        first, end = at[axis] * size // count, (at[axis] * size + (size + count - 1)) // count
        total: Scalar
        [total] = b.loop(
            first,
            end,
            lambda i, so_far: so_far + b.extract(x, replaced(at, axis, i)),
            b.scalar(0, wide(x.scalar)),
        )
        return total / (end - first)

    return x if size == count else b.map(replaced(x.shape, axis, count), wide(x.scalar), body)


def adaptive_pool(n: int, b: Builder, out: Tensor, x: Tensor, _: Any) -> Tensor:
    for axis in range(-n, 0):
        x = adaptive_average(b, x, axis, out.shape[axis])
    return b.convert(x, out.scalar)


for rank in 2, 3:
    lowers(f"_adaptive_avg_pool{rank}d")(functools.partial(adaptive_pool, rank))
    lowers(f"max_pool{rank}d_with_indices")(functools.partial(max_pool, rank))
    lowers(f"avg_pool{rank}d")(functools.partial(average_pool, rank))
