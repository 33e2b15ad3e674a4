"""Sorts and searches, in which each element of the result is found by bisection."""

from collections.abc import Sequence
from typing import Any

from ..builder import Builder, replaced
from ..values import Scalar, Size, Tensor, Unsupported
from .indexing import gather
from .reductions import doublings, is_beyond
from .table import Lowering, lowers


def bisect(b: Builder, low: Scalar, high: Scalar, rounds: Any, holds: Lowering) -> Scalar:
    """The first index from `low` for which a test holds, or else `high`.

    Each round halves the range. Once it is empty, the test is made at `high` and ignored.
    """

    def halve(_: Scalar, low: Scalar, high: Scalar) -> list[Scalar]:
        middle = (low + high) // 2
        is_above = ~holds(middle) & low.compare("lt", high)
        return [is_above.select(middle + 1, low), is_above.select(high, middle)]

    found: Scalar = b.loop(0, rounds, halve, low, high)[0]
    return found


def along(b: Builder, x: Tensor, axis: int, i: Scalar, at: Sequence[Scalar]) -> Scalar:
    """The element in the line through `at` that is nearest to index i."""
    return b.extract(x, replaced(at, axis, i.minimum(x.shape[axis] - 1).maximum(0)))


def merged(
    b: Builder, x: Tensor, order: Tensor, axis: int, descending: bool, level: Any, keeps_half: bool
) -> Tensor:
    """Merges each pair of sorted runs of 2**level indices. A tie goes to the left one."""
    width, size = b.size(1) << level, order.shape[axis]

    def body() -> Scalar:
        at = b.positions(x.rank)
        place = at[axis] + (at[axis] & -width) if keeps_half else at[axis]
        left = place & -(width + width)
        right = (left + width).minimum(size)
        end = (right + width).minimum(size)
        both = place + right  # the sum of the places in the two runs

        def takes_right(i: Scalar, j: Scalar) -> Scalar:
            u, v = (along(b, x, axis, along(b, order, axis, k, at).to("index"), at) for k in (i, j))
            return is_beyond(1, v, u) if descending else is_beyond(1, u, v)

        low, high = (both - end).maximum(left), place.minimum(right)
        i = bisect(b, low, high, level + 1, lambda i: takes_right(i, both - i - 1))
        j = both - i
        is_right = i.compare("eq", right) | (j.compare("lt", end) & takes_right(i, j))
        return along(b, order, axis, is_right.select(j, i), at)

    count = size
    if keeps_half:
        pairs, rest = divmod(size, 2 << level)
        count = (pairs << level) + min(rest, 1 << level)
    return b.map(replaced(x.shape, axis, count), order.scalar, body)


def sorted_along(b: Builder, out: Tensor, x: Tensor, axis: int, descending: bool) -> list[Tensor]:
    """A stable merge sort. Gives as many values and indices as `out` has room for.

    Once runs are that long, and if the sizes are static, a merge keeps only the better half.
    """
    if not x.rank:
        return [x, b.filled((), "i64", 0)]
    is_pruned = isinstance(x.shape[axis] + out.shape[axis], int)
    levels = doublings(b, (out if is_pruned else x).shape[axis])
    [order] = b.loop(
        0,
        levels,
        lambda level, order: merged(b, x, order, axis, descending, level, keeps_half=False),
        b.map(x.shape, "i32", lambda: b.position(axis % x.rank)),
    )
    while is_pruned and order.shape[axis] > 1 << levels:
        order = merged(b, x, order, axis, descending, levels, keeps_half=True)
    order = b.convert(b.slice(order, axis, 0, out.shape[axis]), "i64")

    def value_at(i: Scalar) -> Scalar:
        return along(b, x, axis, i.to("index"), b.positions(x.rank))

    return [b.map(order.shape, x.scalar, value_at, order), order]


@lowers("sort sort.stable")
def sort(
    b: Builder, out: Tensor, x: Tensor, dim: int = -1, descending: bool = False, **_: Any
) -> list[Tensor]:
    return sorted_along(b, out, x, dim, descending)


@lowers("topk")
def top(
    b: Builder, out: Tensor, x: Tensor, _: Size, axis: int = -1, largest: bool = True, *__: Any
) -> list[Tensor]:
    return sorted_along(b, out, x, axis, largest)


@lowers("searchsorted.Tensor")
def search(
    b: Builder,
    out: Tensor,
    bounds: Tensor,
    x: Tensor,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    if bounds.scalar != x.scalar:
        raise Unsupported("on two types")
    bounds = gather(b, bounds, bounds, -1, sorter) if sorter else bounds
    size = bounds.shape[-1]
    if size == 0:
        return b.filled(out.shape, out.scalar, 0)

    def body(v: Scalar) -> Scalar:
        at = [*b.positions(bounds.rank - 1), b.size(0)]

        def is_past(i: Scalar) -> Scalar:
            relation = "gt" if right or side == "right" else "ge"
            return along(b, bounds, -1, i, at).compare(relation, v)

        return bisect(b, b.size(0), b.size(size), doublings(b, size + 1), is_past)

    return b.map(out.shape, out.scalar, body, x)


@lowers("bucketize.Tensor")
def bucketize(b: Builder, out: Tensor, x: Tensor, bounds: Tensor, **options: Any) -> Any:
    return search(b, out, bounds, x, **options)
