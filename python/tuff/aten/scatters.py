"""Ops that write elements at places which a tensor gives."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from ..builder import Builder, replaced
from ..values import Scalar, Tensor, is_float, is_static, is_unsigned
from .indexing import checked, index_select, pick, subscripted, wrapped
from .pointwise import divide
from .reductions import limit, scan
from .table import Lowering, lowers, wide

THREADS = 64
# How an element takes in a value, and what it starts from if its own does not count.
COMBINERS: dict[str, tuple[Lowering, Callable[[str], Any]]] = {
    **dict.fromkeys(["sum", "add", "mean"], (Scalar.__add__, lambda _: 0)),
    **dict.fromkeys(["prod", "multiply"], (Scalar.__mul__, lambda _: 1)),
    "amax": (Scalar.maximum, functools.partial(limit, -1)),
    "amin": (Scalar.minimum, functools.partial(limit, 1)),
}


def address(b: Builder, x: Tensor, at: Sequence[Scalar]) -> Scalar:
    """In row-major order. A thread goes on after a failed check, so it is kept inside x."""
    flat = b.size(0)
    for i, size in zip(at, x.shape):
        flat = flat * size + i
    return flat.apply(None, "arith.minui", math.prod(x.shape) - 1)


def update(
    b: Builder,
    x: Tensor,
    addresses: Tensor,
    values: Any,
    serial: Sequence[int],
    combine: Lowering | None = None,
) -> Tensor:
    """Writes values, or one number, at addresses that can repeat only along the `serial` axes.

    A linalg op cannot choose where it writes, so this is a kernel. One thread walks those axes, so
    that it needs no atomics and adds in PyTorch's order.
    """
    if 0 in addresses.shape:
        return x
    if not isinstance(values, Tensor):
        values = b.filled((), x.scalar, values)
    others = [d for d in range(addresses.rank) if d not in serial]
    steps, threads = (math.prod(addresses.shape[d] for d in axes) for axes in (serial, others))

    def in_memory(t: Tensor) -> tuple[str, str]:
        t = b.reshape(t, [math.prod(t.shape)])
        kind = t.type.replace("tensor", "memref")
        size = "" if is_static(t.shape[0]) else b.size(t.shape[0]).name
        name = b.op(f"memref.alloc({size}) : {kind}")
        b.line(
            f"bufferization.materialize_in_destination {t.name} in writable {name}"
            f" : ({t.type}, {kind}) -> ()"
        )
        return name, kind

    def load(memref: tuple[str, str], i: Scalar, scalar: str) -> Scalar:
        return Scalar(b, b.op(f"memref.load {memref[0]}[{i.name}] : {memref[1]}"), scalar)

    values = b.expand(b.convert(values, x.scalar), addresses.shape)
    places, given = (in_memory(b.permute(t, [*serial, *others])) for t in (addresses, values))
    target = in_memory(x)

    def write(i: Scalar) -> None:
        at, v = load(places, i, "i64").to("index"), load(given, i, x.scalar)
        if combine:
            v = combine(load(target, at, x.scalar).to(wide(x.scalar)), v).to(x.scalar)
        b.line(f"memref.store {v.name}, {target[0]}[{at.name}] : {target[1]}")

    with b.launch(threads, THREADS) as thread:
        b.loop(0, steps, lambda step: write(step * threads + thread))
    text = f"bufferization.to_tensor {target[0]} restrict : {target[1]} to"
    result = b.reshape(b.tensor([math.prod(x.shape)], x.scalar, text), x.shape)
    result = b.map(x.shape, x.scalar, lambda v: v, result)  # before its memory is freed
    for name, kind in places, given, target:
        b.line(f"memref.dealloc {name} : {kind}")
    return result


def put_where(
    b: Builder, x: Tensor, axis: int, mask: Tensor, values: Tensor, accumulate: bool
) -> Tensor:
    """x[..., mask] = values. Each element that the mask picks counts those before it."""
    shape, after = x.shape, x.shape[axis + mask.rank :]
    mask = b.reshape(mask, [math.prod(mask.shape), *[1] * len(after)])
    x = b.reshape(x, [*shape[:axis], mask.shape[0], *after])
    values = b.reshape(values, (*[1] * x.rank, *values.shape)[-x.rank :])
    if values.shape[axis] == 0:
        return b.reshape(x, shape)
    if values.shape[axis] != 1:
        counts = scan(Scalar.__add__, b, Tensor("", mask.shape, "i64"), mask, 0)
        rows = b.map(mask.shape, "i64", lambda n: (n - 1).maximum(0), counts)
        out = Tensor("", replaced(values.shape, axis, mask.shape[0]), values.scalar)
        values = index_select(b, out, values, axis, rows)

    def body(is_set: Scalar, old: Scalar, v: Scalar) -> Scalar:
        return is_set.select((old.to(wide(x.scalar)) + v if accumulate else v).to(x.scalar), old)

    return b.reshape(b.map(x.shape, x.scalar, body, mask, x, values), shape)


@lowers("index_put")
def index_put(
    b: Builder,
    out: Tensor,
    x: Tensor,
    subscripts: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
) -> Tensor:
    *others, last = subscripts
    if last and not any(others) and is_unsigned(last.scalar):
        return put_where(b, x, len(others), b.convert(last, "i1"), values, accumulate)
    given, span = subscripted(subscripts)
    shape = [n for d, n in enumerate(x.shape) if d not in given]
    for d in span:
        sizes = [i.shape[d - span.stop] for i in given.values() if i.rank >= span.stop - d]
        shape.insert(d, next((n for n in sizes if n != 1), 1))
    values = b.reshape(values, values.shape[max(values.rank - len(shape), 0) :])

    # One position is a slice, which is written in place, as a cache of keys needs.
    if last and not any(others) and last.shape == (1,) and not accumulate:
        axis = len(others)
        at = b.map(last.shape, "i64", lambda i: wrapped(i, x.shape[axis]), last)
        return b.insert(b.expand(values, shape), x, axis, b.extract(at, [b.size(0)]).to("index"))
    picked = Tensor("", tuple(shape), "i64")
    addresses = pick(b, picked, x, subscripts, lambda at: address(b, x, at))
    return update(b, x, addresses, values, span, Scalar.__add__ if accumulate else None)


@lowers("scatter.* scatter_reduce.two")
def scatter(
    b: Builder,
    out: Tensor,
    x: Tensor,
    axis: int,
    places: Tensor,
    values: Any,
    reduce: str | None = None,
    *,
    include_self: bool = True,
) -> Tensor:
    if 0 in places.shape:
        return x
    x, places = (b.reshape(t, t.shape or [1]) for t in (x, places))
    if isinstance(values, Tensor):
        values = b.reshape(values, values.shape or [1])
        for d, size in enumerate(places.shape):
            values = b.slice(values, d, 0, size)

    def body(i: Scalar) -> Scalar:
        return address(b, x, replaced(b.positions(x.rank), axis, checked(i, x.shape[axis])))

    addresses, serial = b.map(places.shape, "i64", body, places), [axis % x.rank]
    combine, start = COMBINERS[reduce] if reduce else (None, None)
    if start and not include_self:
        x = update(b, x, addresses, start(x.scalar), serial)
    x = update(b, x, addresses, values, serial, combine)
    if reduce == "mean":
        counts = b.filled(x.shape, "i32", int(include_self))
        counts = update(b, counts, addresses, 1, serial, Scalar.__add__)
        rounding = None if is_float(x.scalar) else "floor"

        def mean(total: Scalar, count: Scalar) -> Scalar:
            total, count = (v.to(wide(x.scalar)) for v in (total, count.maximum(1)))
            return divide(total, count, rounding_mode=rounding)

        x = b.map(x.shape, x.scalar, mean, x, counts)
    return b.reshape(x, out.shape)


@lowers("scatter_add")
def scatter_add(*arguments: Any) -> Any:
    return scatter(*arguments, "sum")
