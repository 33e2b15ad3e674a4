"""The table that lowers ATen's ops. Those that it lacks are decomposed first, or left to PyTorch.

A lowering takes the builder, the first result's shape and type, and the op's own arguments. It
raises Unsupported for a case that it lacks, and gives None for a result that it cannot compute.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import sympy
import torch

from . import pointwise
from .builder import (
    Builder,
    Scalar,
    Size,
    Tensor,
    Unsupported,
    bits,
    broadcast,
    dims,
    is_float,
    is_static,
    listed,
    replaced,
)

Lowering: TypeAlias = Callable[..., Any]
Axes: TypeAlias = int | Sequence[int] | None

# By overload, without ".default". A name that ends in ".*" stands for each overload of an op.
LOWERINGS: dict[str, Lowering] = {}
SCALARS = {
    torch.bool: "i1",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
DTYPES = {scalar: dtype for dtype, scalar in SCALARS.items()}


def lowers(names: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(names.split(), lowering))
        return lowering

    return register


def wide(scalar: str) -> str:
    """The type that PyTorch computes in."""
    return {"f16": "f32", "bf16": "f32", "i1": "i32"}.get(scalar, scalar)


# Pointwise ops


def each(
    b: Builder, out: Tensor, scalar: str, body: Callable[..., Scalar], *operands: Any
) -> Tensor:
    """The operands are tensors, numbers or None. `body` gets them as elements of one type."""

    def converted(*elements: Scalar) -> Scalar:
        rest = iter(elements)
        values = (next(rest) if isinstance(x, Tensor) else x for x in operands)
        return body(*(None if v is None else b.scalar(v, scalar) for v in values))

    return b.map(out.shape, out.scalar, converted, *(x for x in operands if isinstance(x, Tensor)))


def arithmetic(body: Lowering, b: Builder, out: Tensor, *operands: Any, **options: Any) -> Tensor:
    return each(b, out, wide(out.scalar), functools.partial(body, **options), *operands)


def promoted(body: Lowering, b: Builder, out: Tensor, *operands: Any) -> Tensor:
    def example(x: Any) -> Any:
        if isinstance(x, Tensor):
            return torch.empty([1] * x.rank, dtype=DTYPES[x.scalar], device="meta")
        return x if isinstance(x, int | float) else 1

    dtype = torch.result_type(example(operands[0]), example(operands[-1]))
    if dtype not in SCALARS:
        raise Unsupported(f"on {dtype}")
    return each(b, out, SCALARS[dtype], body, *operands)


for table, lower in (pointwise.ARITHMETIC, arithmetic), (pointwise.PROMOTED, promoted):
    LOWERINGS |= {f"{name}.*": functools.partial(lower, body) for name, body in table.items()}


@lowers("where.self")
def where(b: Builder, out: Tensor, *operands: Tensor) -> Tensor:
    return b.map(out.shape, out.scalar, lambda c, x, y: c.select(x.to(out.scalar), y), *operands)


@lowers("pow.*")
def power(b: Builder, out: Tensor, x: Any, y: Any) -> Tensor:
    if isinstance(y, int | float) and y in (1, 2, 3):
        return arithmetic(lambda v: functools.reduce(Scalar.__mul__, [v] * int(y)), b, out, x)
    if isinstance(y, float) and abs(y) == 0.5:
        return arithmetic(pointwise.function("sqrt" if y > 0 else "rsqrt"), b, out, x)
    return arithmetic(pointwise.function("powf"), b, out, x, y)


@lowers("_to_copy clone alias detach lift_fresh_copy prims.convert_element_type")
def convert(b: Builder, out: Tensor, x: Tensor, *_: Any, **__: Any) -> Tensor:
    return b.convert(x, out.scalar)


@lowers("expand")
def expand(b: Builder, out: Tensor, x: Tensor, *_: Any, **__: Any) -> Tensor:
    if x.shape == out.shape:
        return b.convert(x, out.scalar)
    return b.map(out.shape, out.scalar, lambda v: v, x)


@lowers("copy")
def copy(b: Builder, out: Tensor, _: Tensor, source: Tensor, non_blocking: bool = False) -> Any:
    return expand(b, out, source)


@lowers("prims.broadcast_in_dim")
def broadcast_in_dim(b: Builder, out: Tensor, x: Tensor, _: Any, places: list[int]) -> Any:
    sizes = dict(zip(places, x.shape))
    return expand(b, out, b.reshape(x, [sizes.get(d, 1) for d in range(out.rank)]))


# New tensors


@lowers("full full_like fill.Scalar")
def full(b: Builder, out: Tensor, _: Any, value: Any, **__: Any) -> Tensor:
    return b.filled(out.shape, out.scalar, value)


@lowers("scalar_tensor")
def scalar_tensor(b: Builder, out: Tensor, value: Any, **_: Any) -> Tensor:
    return b.filled((), out.scalar, value)


@lowers("empty.memory_format empty_strided empty_permuted")
def empty(b: Builder, out: Tensor, *_: Any, **__: Any) -> Tensor:
    return b.filled(out.shape, out.scalar, 0)


@lowers("arange.start_step")
def arange(b: Builder, out: Tensor, start: Any, _: Any, step: Any = 1, **__: Any) -> Tensor:
    return b.map(out.shape, out.scalar, lambda: b.position(0).to(wide(out.scalar)) * step + start)


@lowers("prims.iota")
def iota(b: Builder, out: Tensor, _: Any, *, start: Any, step: Any, **__: Any) -> Any:
    return arange(b, out, start, None, step)


# Views


@lowers("view _unsafe_view squeeze squeeze.dim squeeze.dims unsqueeze prims.split_dim")
def view(b: Builder, out: Tensor, x: Tensor, *_: Any) -> Tensor:
    return b.reshape(x, out.shape)


@lowers("permute")
def permute(b: Builder, out: Tensor, x: Tensor, order: list[int]) -> Tensor:
    order = [d % x.rank for d in order]
    if order == sorted(order):
        return x
    e = b.empty(out.shape, x.scalar)
    text = f"linalg.transpose ins({x.name} : {x.type}) outs({e.name} : {e.type})"
    return Tensor(b.op(f"{text} permutation = {order}"), e.shape, e.scalar)


def from_start(i: Size, size: Size) -> Size:
    """An index that may count from the end."""
    known = sympy.sympify(i)
    if known.is_negative is None:
        raise Unsupported(f"with the index {i}, which may be negative")
    return i + size if known.is_negative else i


def slice_start(start: Size | None, size: Size) -> Size:
    return sympy.Min(sympy.Max(from_start(start or 0, size), 0), size)


@lowers("slice.Tensor")
def slice_(
    b: Builder,
    out: Tensor,
    x: Tensor,
    axis: int = 0,
    start: Size = 0,
    _: Size = None,
    step: Size = 1,
) -> Tensor:
    return b.slice(x, axis, slice_start(start, x.shape[axis]), out.shape[axis], step)


@lowers("select.int")
def select(b: Builder, out: Tensor, x: Tensor, axis: int, i: Size) -> Tensor:
    return b.reshape(b.slice(x, axis, from_start(i, x.shape[axis]), 1), out.shape)


@lowers("split_with_sizes")
def split(b: Builder, _: Tensor, x: Tensor, sizes: list[Size], axis: int = 0) -> list[Tensor]:
    starts = itertools.accumulate([0, *sizes])
    return [b.slice(x, axis, start, count) for start, count in zip(starts, sizes)]


@lowers("slice_scatter")
def slice_scatter(
    b: Builder,
    out: Tensor,
    x: Tensor,
    part: Tensor,
    axis: int = 0,
    start: Size = 0,
    _: Size = None,
    step: Size = 1,
) -> Tensor:
    return b.insert(part, x, axis, slice_start(start, x.shape[axis]), step)


@lowers("select_scatter")
def select_scatter(b: Builder, out: Tensor, x: Tensor, part: Tensor, axis: int, i: Size) -> Tensor:
    part = b.reshape(part, replaced(x.shape, axis, 1))
    return b.insert(part, x, axis, from_start(i, x.shape[axis]))


@lowers("cat")
def cat(b: Builder, out: Tensor, parts: list[Tensor], axis: int = 0) -> Tensor:
    parts = [b.convert(x, out.scalar) for x in parts if 0 not in x.shape]
    if len(parts) == 1:
        return parts[0]
    names, types = listed(x.name for x in parts), listed(x.type for x in parts)
    text = f"tensor.concat dim({axis % out.rank}) {names} : ({types}) ->"
    return b.tensor(out.shape, out.scalar, text)


@lowers("constant_pad_nd")
def pad(b: Builder, out: Tensor, x: Tensor, amounts: list[Size], value: Any = 0) -> Tensor:
    amounts = [*amounts, *[0] * (2 * x.rank - len(amounts))]
    low, high = ([sympy.Max(n, 0) for n in side] for side in (amounts[-2::-2], amounts[::-2]))
    x = b.pad(x, low, high, value)
    for axis, n in enumerate(amounts[-2::-2]):  # a negative amount crops
        x = b.slice(x, axis, sympy.Max(-n, 0), out.shape[axis])
    return x


# Indexing


def positions(b: Builder, rank: int) -> list[Scalar]:
    return [b.position(d) for d in range(rank)]


def checked(i: Scalar, size: Size, from_end: bool = False) -> Scalar:
    i = i.to("i64")
    if from_end:
        i = i.compare("lt", 0).select(i + size, i)
    i.b.require(i.apply(None, "arith.cmpi ult,", size), "index out of range")
    return i.to("index")


@lowers("flip prims.rev")
def flip(b: Builder, out: Tensor, x: Tensor, axes: list[int]) -> Tensor:
    def body() -> Scalar:
        at = positions(b, x.rank)
        for d in axes if x.rank else ():
            at[d] = b.size(x.shape[d] - 1) - at[d]
        return b.extract(x, at)

    return b.map(out.shape, out.scalar, body)


@lowers("repeat")
def repeat(b: Builder, out: Tensor, x: Tensor, counts: list[Size]) -> Any:
    shape = [1] * (out.rank - x.rank) + list(x.shape)
    x = b.reshape(x, [n for size in shape for n in (1, size)])
    tiles = [n for pair in zip(counts, shape) for n in pair]
    return b.reshape(b.map(tiles, x.scalar, lambda v: v, x), out.shape)


@lowers("index.Tensor _unsafe_index.Tensor")
def index(
    b: Builder, out: Tensor, x: Tensor, subscripts: list[Tensor | None], from_end: bool = True
) -> Tensor:
    given = {d: i for d, i in enumerate(subscripts) if i}
    if any(i.scalar == "i1" for i in given.values()):
        raise Unsupported("with a mask")
    # The subscripts' dimensions take their place if they are neighbours, and else come first.
    first = min(given) if max(given) - min(given) < len(given) else 0
    end = first + max(i.rank for i in given.values())

    def body(*elements: Scalar) -> Scalar:
        at = [b.position(d) for d in range(out.rank) if not first <= d < end]
        for d, i in zip(given, elements):
            at.insert(d, checked(i, x.shape[d], from_end))
        return b.extract(x, at)

    inputs = [(i, broadcast(i, out.shape, end)) for i in given.values()]
    return b.generic(inputs, (b.empty(out.shape, x.scalar), dims(out.rank)), out.rank, body)


@lowers("embedding")
def embedding(b: Builder, out: Tensor, table: Tensor, rows: Tensor, *_: Any) -> Any:
    return index(b, out, table, [rows], from_end=False)


@lowers("index_select")
def index_select(b: Builder, out: Tensor, x: Tensor, axis: int, rows: Tensor) -> Any:
    if not x.rank:
        return x
    subscripts = [*[None] * (axis % x.rank), b.reshape(rows, [out.shape[axis]])]
    return index(b, out, x, subscripts, from_end=False)


@lowers("gather")
def gather(b: Builder, out: Tensor, x: Tensor, axis: int, places: Tensor, **_: Any) -> Tensor:
    x, places = (b.reshape(t, t.shape or [1]) for t in (x, places))

    def body(i: Scalar) -> Scalar:
        return b.extract(x, replaced(positions(b, x.rank), axis, checked(i, x.shape[axis])))

    return b.reshape(b.map(places.shape, x.scalar, body, places), out.shape)


@lowers("index_put")
def index_put(
    b: Builder,
    out: Tensor,
    x: Tensor,
    subscripts: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
) -> Tensor:
    *others, at = subscripts
    if accumulate or any(others) or not at or at.shape != (1,) or at.scalar == "i1":
        raise Unsupported("at more than one position")
    axis = len(others)
    part = expand(b, Tensor("", replaced(x.shape, axis, 1), x.scalar), values)
    at = b.map(at.shape, "i64", lambda i: checked(i, x.shape[axis], True), at)
    return b.insert(part, x, axis, b.extract(at, [b.size(0)]).to("index"))


# Reductions


def reduced_axes(x: Tensor, axes: Axes) -> list[int]:
    """None, or an empty list, means all."""
    given = [axes] if isinstance(axes, int) else axes or range(x.rank)
    return sorted(d % x.rank for d in given if x.rank)


def reduce(
    b: Builder, x: Tensor, axes: Axes, scalar: str, start: Any, body: Lowering, *others: Tensor
) -> Tensor:
    """Drops the axes. `body` takes the result so far, x's element, and those of `others`."""
    kept = [d for d in range(x.rank) if d not in reduced_axes(x, axes)]
    subscripts = [f"d{d}" for d in kept]
    inputs = [(x, dims(x.rank)), *((t, subscripts) for t in others)]
    output = b.filled([x.shape[d] for d in kept], scalar, start), subscripts
    return b.generic(inputs, output, x.rank, lambda *xs: body(xs[-1], *xs[:-1]))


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
    return b.convert(x, "i1") if axes == [] else fold(0, Scalar.maximum, b, out, x, axes)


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


def extreme(sign: int, b: Builder, out: Tensor, x: Tensor, axes: Axes = None, *_: Any) -> Tensor:
    """The greatest element if `sign` is 1, and the least if it is -1."""
    scalar = wide(x.scalar)
    limit = math.inf if is_float(scalar) else 1 << bits(scalar) - 1
    start, combine = (-limit, Scalar.maximum) if sign > 0 else (limit - 1, Scalar.minimum)
    return b.reshape(b.convert(reduce(b, x, axes, scalar, start, combine), x.scalar), out.shape)


def extreme_and_place(
    sign: int, b: Builder, out: Tensor, x: Tensor, axis: int | None = None, *_: Any
) -> list[Tensor]:
    """The place is that of the first NaN, or else of the first extreme."""
    if axis is None or not x.rank:
        x, axis = b.reshape(x, [math.prod(x.shape)]), 0
    axis %= x.rank
    best = extreme(sign, b, Tensor("", x.shape[:axis] + x.shape[axis + 1 :], ""), x, axis)
    last = 2**63 - 1

    def body(so_far: Scalar, v: Scalar, wanted: Scalar) -> Scalar:
        is_it = v.compare("eq", wanted) | pointwise.is_nan(v)
        return so_far.minimum(is_it.select(b.position(axis).to("i64"), last))

    return [b.reshape(t, out.shape) for t in (best, reduce(b, x, axis, "i64", last, body, best))]


def place_of_extreme(*arguments: Any) -> Tensor:
    return extreme_and_place(*arguments)[1]


for name, sign in ("max", 1), ("min", -1):
    lowers(f"{name} a{name}")(functools.partial(extreme, sign))
    lowers(f"{name}.dim")(functools.partial(extreme_and_place, sign))
    lowers(f"arg{name}")(functools.partial(place_of_extreme, sign))


@lowers("cumsum")
def cumulative_sum(b: Builder, out: Tensor, x: Tensor, axis: int, **_: Any) -> Tensor:
    """Hillis and Steele's scan: each step adds what lies twice as far back as the one before."""
    x = b.convert(b.convert(x, out.scalar), wide(out.scalar))
    size = x.shape[axis] if x.rank else 1
    if not is_static(size):
        raise Unsupported("along a dynamic size")
    none = [0] * x.rank
    for distance in (1 << step for step in range((int(size) - 1).bit_length())):
        behind = b.slice(x, axis, 0, size - distance)
        behind = b.pad(behind, replaced(none, axis, distance), none, 0)
        x = b.map(x.shape, x.scalar, Scalar.__add__, x, behind)
    return b.convert(x, out.scalar)


# Products and windows


def product_of(b: Builder, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    start = b.filled(out.shape, wide(out.scalar), 0)
    name = "linalg.matmul" if x.rank == 2 else "linalg.batch_matmul"
    operands = f"ins({x.name}, {y.name} : {x.type}, {y.type}) outs({start.name} : {start.type})"
    return b.tensor(out.shape, start.scalar, f"{name} {operands} ->")


@lowers("mm bmm")
def matmul(b: Builder, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return b.convert(product_of(b, out, x, y), out.scalar)


@lowers("addmm")
def add_matmul(
    b: Builder, out: Tensor, bias: Tensor, x: Tensor, y: Tensor, *, beta: Any = 1, alpha: Any = 1
) -> Tensor:
    def body(total: Scalar, v: Scalar) -> Scalar:
        total = total if alpha == 1 else total * alpha
        return total if beta == 0 else total + (v if beta == 1 else v * beta)

    return arithmetic(body, b, out, product_of(b, out, x, y), bias)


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
    swapped = Tensor("", (groups, outputs, inputs, *window), w.scalar)
    w = permute(b, swapped, w, [0, 2, 1, *range(3, w.rank)])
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
    output = start, batch + group + filter_ + outer
    total = b.generic(inputs, output, sum(counts), lambda v, u, so_far: so_far + v.to(scalar) * u)
    return b.convert(b.reshape(total, out.shape), out.scalar)


def pool(
    b: Builder, start: Tensor, x: Tensor, fill: Any, combine: Lowering, *window: list[int]
) -> Tensor:
    """The input is padded as far as the last window reaches."""
    sizes, strides, padding, dilations = window
    n = len(sizes)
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
    return b.generic(inputs, (start, outer), len(loops), lambda v, _, so_far: combine(so_far, v))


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
) -> list[Tensor | None]:
    window = per_axis(n, sizes, strides or sizes, padding, dilations)
    start = b.filled(out.shape, x.scalar, -math.inf)
    return [pool(b, start, x, -math.inf, Scalar.maximum, *window), None]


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
    total = pool(b, b.filled(out.shape, wide(x.scalar), 0), x, 0, Scalar.__add__, *window)

    def covered(axis: int, size: int, stride: int, margin: int, _: int) -> Scalar:
        first, reach = b.position(axis) * stride - margin, margin * counts_padding
        return (first + size).minimum(x.shape[axis] + reach) - first.maximum(-reach)

    def body(v: Scalar) -> Scalar:
        if divisor or (not ceil_mode and (counts_padding or not any(window[2]))):
            return v / (divisor or math.prod(window[0]))
        return v / functools.reduce(Scalar.__mul__, map(covered, range(x.rank)[-n:], *window))

    return b.map(out.shape, out.scalar, body, total)


for rank in 2, 3:
    lowers(f"max_pool{rank}d_with_indices")(functools.partial(max_pool, rank))
    lowers(f"avg_pool{rank}d")(functools.partial(average_pool, rank))


# Assertions


@lowers("_assert_tensor_metadata sym_constrain_range_for_size")
def checked_by_tracing(*_: Any, **__: Any) -> None:
    pass


@lowers("_assert_scalar")
def assert_scalar(b: Builder, _: None, condition: Any, message: str) -> None:
    b.require(b.scalar(condition, "i1"), message)
