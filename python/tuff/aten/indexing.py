"""Ops that read elements at places which a tensor gives."""

from collections.abc import Callable
from typing import Any

from ..builder import Builder, broadcast, dims, replaced
from ..values import Scalar, Size, Tensor, Unsupported, is_unsigned
from .table import Lowering, lowers


def checked(i: Scalar, size: Size) -> Scalar:
    i.b.require(i.to("i64").apply(None, "arith.cmpi ult,", size), "index out of range")
    return i.to("index")


def wrapped(i: Scalar, size: Size) -> Scalar:
    """A negative index counts from the end."""
    i = i.to("i64")
    return checked(i.compare("lt", 0).select(i + size, i), size)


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
    read: Lowering = wrapped,
) -> Tensor:
    """`take` gets the place in x of each element of x[subscripts]. `read` makes an index."""
    given, span = subscripted(subscripts)

    def body(*elements: Scalar) -> Scalar:
        at = [b.position(d) for d in range(out.rank) if d not in span]
        for d, i in zip(given, elements):
            at.insert(d, read(i, x.shape[d]))
        return take(at)

    inputs = [(i, broadcast(i, out.shape, span.stop)) for i in given.values()]
    return b.generic(inputs, [b.empty(out.shape, out.scalar)], dims(out.rank), out.rank, body)[0]


@lowers("index.Tensor")
def index(
    b: Builder, out: Tensor, x: Tensor, subscripts: list[Tensor | None], read: Lowering = wrapped
) -> Tensor:
    return pick(b, out, x, subscripts, lambda at: b.extract(x, at), read)


@lowers("_unsafe_index.Tensor")
def unchecked_index(b: Builder, out: Tensor, x: Tensor, subscripts: list[Tensor | None]) -> Any:
    """Decompositions use it, with indices that they have clamped."""
    return index(b, out, x, subscripts, lambda i, _: i.to("index"))


@lowers("embedding")
def embedding(b: Builder, out: Tensor, table: Tensor, rows: Tensor, *_: Any) -> Any:
    return index(b, out, table, [rows], checked)


@lowers("index_select")
def index_select(b: Builder, out: Tensor, x: Tensor, axis: int, rows: Tensor) -> Any:
    if not x.rank:
        return x
    subscripts = [*[None] * (axis % x.rank), b.reshape(rows, [out.shape[axis]])]
    return index(b, out, x, subscripts, checked)


@lowers("gather")
def gather(b: Builder, out: Tensor, x: Tensor, axis: int, places: Tensor, **_: Any) -> Tensor:
    x, places = (b.reshape(t, t.shape or [1]) for t in (x, places))

    def body(i: Scalar) -> Scalar:
        return b.extract(x, replaced(b.positions(x.rank), axis, checked(i, x.shape[axis])))

    return b.reshape(b.map(places.shape, x.scalar, body, places), out.shape)
