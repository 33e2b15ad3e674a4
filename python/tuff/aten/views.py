"""Ops that make, convert or rearrange elements, at places that the sizes decide."""

import itertools
from typing import Any

import sympy
from torch.utils._sympy.functions import FloorDiv

from ..builder import Builder, replaced, several
from ..values import Scalar, Size, Tensor, Unsupported, is_static, names, types
from .table import lowers, wide


@lowers("_to_copy clone alias detach lift_fresh_copy prims.convert_element_type")
def convert(b: Builder, out: Tensor, x: Tensor, *_: Any, **__: Any) -> Tensor:
    return b.convert(x, out.scalar)


@lowers("expand")
def expand(b: Builder, out: Tensor, x: Tensor, *_: Any, **__: Any) -> Tensor:
    return b.expand(b.convert(x, out.scalar), out.shape)


@lowers("copy")
def copy(b: Builder, out: Tensor, _: Tensor, source: Tensor, non_blocking: bool = False) -> Any:
    return expand(b, out, source)


@lowers("prims.broadcast_in_dim")
def broadcast_in_dim(b: Builder, out: Tensor, x: Tensor, _: Any, places: list[int]) -> Any:
    sizes = dict(zip(places, x.shape))
    return expand(b, out, b.reshape(x, [sizes.get(d, 1) for d in range(out.rank)]))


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


@lowers("view _unsafe_view unsqueeze prims.split_dim")
def view(b: Builder, out: Tensor, x: Tensor, *_: Any) -> Tensor:
    return b.reshape(x, out.shape)


@lowers("squeeze squeeze.dim squeeze.dims")
def squeeze(b: Builder, out: Tensor, x: Tensor, axes: Any = None) -> Tensor:
    """Where tracing keeps a dynamic axis, it records no guard that the size is not 1."""
    for axis in range(x.rank) if axes is None or not x.rank else several(axes):
        size = x.shape[axis]
        if not is_static(size) and out.shape.count(size) == x.shape.count(size):
            with b.in_prologue():
                b.require(b.size(size).compare("ne", 1), "a squeezed size must not be 1")
    return b.reshape(x, out.shape)


@lowers("permute")
def permute(b: Builder, out: Tensor, x: Tensor, order: list[int]) -> Tensor:
    return b.permute(x, [d % x.rank for d in order])


def from_start(i: Size, size: Size) -> Size:
    """An index that may count from the end."""
    known = sympy.sympify(i).replace(FloorDiv, lambda x, y: sympy.floor(x / y))  # which has a sign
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
    text = f"tensor.concat dim({axis % out.rank}) {names(parts)} : ({types(parts)}) ->"
    return b.tensor(out.shape, out.scalar, text)


@lowers("constant_pad_nd")
def pad(b: Builder, out: Tensor, x: Tensor, amounts: list[Size], value: Any = 0) -> Tensor:
    amounts = [*amounts, *[0] * (2 * x.rank - len(amounts))]
    low, high = ([sympy.Max(n, 0) for n in side] for side in (amounts[-2::-2], amounts[::-2]))
    x = b.pad(x, low, high, value)
    for axis, n in enumerate(amounts[-2::-2]):  # a negative amount crops
        x = b.slice(x, axis, sympy.Max(-n, 0), out.shape[axis])
    return x


@lowers("flip prims.rev")
def flip(b: Builder, out: Tensor, x: Tensor, axes: list[int]) -> Tensor:
    def body() -> Scalar:
        at = b.positions(x.rank)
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


@lowers("diagonal")
def diagonal(
    b: Builder, out: Tensor, x: Tensor, offset: Size = 0, row: int = 0, column: int = 1
) -> Tensor:
    starts = {row % x.rank: sympy.Max(-offset, 0), column % x.rank: sympy.Max(offset, 0)}

    def body() -> Scalar:
        *at, along = b.positions(out.rank)
        for axis in sorted(starts):
            at.insert(axis, along + starts[axis])
        return b.extract(x, at)

    return b.map(out.shape, out.scalar, body)


@lowers("unfold")
def unfold(b: Builder, out: Tensor, x: Tensor, axis: int, _: Size, step: Size) -> Tensor:
    def body() -> Scalar:
        *at, along = b.positions(out.rank)
        return b.extract(x, at and replaced(at, axis, at[axis] * step + along))

    return b.map(out.shape, out.scalar, body)
