"""Ops that read elements at places which a tensor gives."""

from collections.abc import Callable
from typing import Any

from ..builder import (
    Builder,
    Scalar,
    Size,
    Tensor,
    Unsupported,
    broadcast,
    dims,
    is_unsigned,
    replaced,
)
from .table import lowers


def checked(i: Scalar, size: Size, from_end: bool = False) -> Scalar:
    i = i.to("i64")
    if from_end:
        i = i.compare("lt", 0).select(i + size, i)
    i.b.require(i.apply(None, "arith.cmpi ult,", size), "index out of range")
    return i.to("index")


def subscripted(subscripts: list[Tensor | None]) -> tuple[dict[int, Tensor], range]:
    """The subscripts by axis, and the dimensions that they give to what they pick."""
    given = {d: i for d, i in enumerate(subscripts) if i}
    if any(is_unsigned(i.scalar) for i in given.values()):
        raise Unsupported("with a mask")
    # Those take the subscripts' place if they are neighbours, and else come first.
    first = min(given) if max(given) - min(given) < len(given) else 0
    return given, range(first, first + max(i.rank for i in given.values()))


def pick(
    b: Builder,
    out: Tensor,
    x: Tensor,
    subscripts: list[Tensor | None],
    take: Callable[[list[Scalar]], Scalar],
    from_end: bool = True,
) -> Tensor:
    """`take` gets the place in x of each element of x[subscripts]."""
    given, span = subscripted(subscripts)

    def body(*elements: Scalar) -> Scalar:
        at = [b.position(d) for d in range(out.rank) if d not in span]
        for d, i in zip(given, elements):
            at.insert(d, checked(i, x.shape[d], from_end))
        return take(at)

    inputs = [(i, broadcast(i, out.shape, span.stop)) for i in given.values()]
    return b.generic(inputs, [b.empty(out.shape, out.scalar)], dims(out.rank), out.rank, body)[0]


@lowers("index.Tensor _unsafe_index.Tensor")
def index(
    b: Builder, out: Tensor, x: Tensor, subscripts: list[Tensor | None], from_end: bool = True
) -> Tensor:
    return pick(b, out, x, subscripts, lambda at: b.extract(x, at), from_end)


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
        return b.extract(x, replaced(b.positions(x.rank), axis, checked(i, x.shape[axis])))

    return b.reshape(b.map(places.shape, x.scalar, body, places), out.shape)
