"""Convolutions and pooling."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import sympy

from ..builder import Builder, dims, replaced
from ..values import Scalar, Size, Tensor, Unsupported, is_float
from .products import multiply_add
from .reductions import limit
from .table import Lowering, lowers, quotient, wide


def per_axis(count: int, *options: int | Sequence[int]) -> list[list[int]]:
    lists = [list(o) if isinstance(o, Sequence) else [o] for o in options]
    if not all(isinstance(n, int) for values in lists for n in values):
        raise Unsupported("with a dynamic window")
    return [values * (count // len(values)) for values in lists]


def sliding(outer: list[str], inner: list[str], strides: list[int], gaps: list[int]) -> list[str]:
    return [f"{o} * {s} + {i} * {g}" for o, s, i, g in zip(outer, strides, inner, gaps)]


def convolve(
    b: Builder,
    start: Tensor,
    x: Tensor,
    w: Tensor,
    strides: list[int],
    gaps: list[int],
    groups: int,
) -> Tensor:
    """Adds to `start`, with no padding."""
    n, shape = x.rank - 2, start.shape
    # A group's loop is left out if there is one group, and its channels' if it has one of each.
    is_depthwise = 1 < groups == x.shape[1] == shape[1]
    counts = [1, groups > 1, not is_depthwise, n, not is_depthwise, n]
    loops = iter(dims(sum(counts)))
    batch, group, filter_, outer, channel, inner = (
        list(itertools.islice(loops, c)) for c in counts
    )
    if is_depthwise:
        w = b.reshape(w, [groups, *w.shape[2:]])
    elif groups > 1:
        w = b.reshape(w, [groups, quotient(w.shape[0], groups), *w.shape[1:]])
        x, start = (
            b.reshape(t, [t.shape[0], groups, quotient(t.shape[1], groups), *t.shape[2:]])
            for t in (x, start)
        )
    inputs = [
        (x, batch + group + channel + sliding(outer, inner, strides, gaps)),
        (w, group + filter_ + channel + inner),
    ]
    subscripts = batch + group + filter_ + outer
    [total] = b.generic(inputs, [start], subscripts, sum(counts), multiply_add, "convolution")
    return b.reshape(total, shape)


def convolve_transposed(
    b: Builder, shape: Sequence[Size], x: Tensor, w: Tensor, groups: int, *window: list[int]
) -> Tensor:
    """Each phase of the stride meets only some of the filter's taps, and becomes a channel of a
    plain convolution. Those channels are then interleaved, and the padding is cut off."""
    strides, padding, gaps, extra = window
    n, inputs, outputs = x.rank - 2, quotient(w.shape[0], groups), w.shape[1]
    reaches = [(size - 1) * gap + 1 for size, gap in zip(per_axis(n, w.shape[2:])[0], gaps)]
    taps = [-(-reach // stride) for reach, stride in zip(reaches, strides)]

    def tap() -> Scalar:
        group, output, *rest = b.positions(2 * n + 3)
        at, exists = [group * inputs + rest[n], output], b.scalar(True, "i1")
        for d, (stride, gap) in enumerate(zip(strides, gaps)):
            offset = (b.size(taps[d] - 1) - rest[n + 1 + d]) * stride + rest[d]
            at.append((offset // gap).minimum(w.shape[2 + d] - 1))
            exists &= offset.compare("eq", at[-1] * gap)
        return exists.select(b.extract(w, at), 0)

    channels = shape[1] * math.prod(strides)
    filters = b.map([groups, outputs, *strides, inputs, *taps], w.scalar, tap)
    filters = b.reshape(filters, [channels, inputs, *taps])
    high = [max((r - p + e - 1) // s, 0) for r, p, e, s in zip(reaches, padding, extra, strides)]
    steps = [size + more for size, more in zip(x.shape[2:], high)]
    x = b.pad(x, [0, 0, *(count - 1 for count in taps)], [0, 0, *high], 0)
    start = b.filled([shape[0], channels, *steps], wide(x.scalar), 0)
    y = convolve(b, start, x, filters, [1] * n, [1] * n, groups)

    y = b.reshape(y, [*shape[:2], *strides, *steps])
    y = b.permute(y, [0, 1, *(axis for d in range(n) for axis in (2 + n + d, 2 + d))])
    y = b.reshape(y, [*shape[:2], *(count * stride for count, stride in zip(steps, strides))])
    for axis, margin in enumerate(padding, 2):
        y = b.slice(y, axis, margin, shape[axis])
    return y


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
    output_padding: list[int],
    groups: int,
) -> Tensor:
    n, scalar = x.rank - 2, wide(out.scalar)
    window = per_axis(n, strides, padding, dilations, output_padding)
    strides, padding, dilations, _ = window
    bias = bias and b.reshape(bias, [*bias.shape, *[1] * n])
    if transposed:
        total = convolve_transposed(b, out.shape, x, w, groups, *window)
        if bias:
            return b.map(out.shape, out.scalar, Scalar.__add__, total, bias)
    else:
        x = b.pad(x, [0, 0, *padding], [0, 0, *padding], 0)
        start = (
            b.expand(b.convert(bias, scalar), out.shape) if bias else b.filled(out.shape, scalar, 0)
        )
        total = convolve(b, start, x, w, strides, dilations, groups)
    return b.convert(total, out.scalar)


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
        [total] = b.loop(
            first,
            end,
            lambda i, so_far: so_far + b.extract(x, replaced(at, axis, i)),
            b.scalar(0, wide(x.scalar)),
        )
        mean: Scalar = total / (end - first)
        return mean

    return x if size == count else b.map(replaced(x.shape, axis, count), wide(x.scalar), body)


def adaptive_pool(n: int, b: Builder, out: Tensor, x: Tensor, _: Any) -> Tensor:
    for axis in range(-n, 0):
        x = adaptive_average(b, x, axis, out.shape[axis])
    return b.convert(x, out.scalar)


for rank in 2, 3:
    lowers(f"_adaptive_avg_pool{rank}d")(functools.partial(adaptive_pool, rank))
    lowers(f"max_pool{rank}d_with_indices")(functools.partial(max_pool, rank))
    lowers(f"avg_pool{rank}d")(functools.partial(average_pool, rank))
