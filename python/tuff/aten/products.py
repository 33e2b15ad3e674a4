"""Matrix products and attention."""

import math
from collections.abc import Sequence
from typing import Any

from ..builder import Builder, Subscripts, broadcast, dims, replaced
from ..values import Scalar, Size, Tensor, Unsupported, is_static, typed
from .pointwise import arithmetic
from .reductions import safe_softmax
from .sorting import bucketize
from .table import lowers, quotient, wide


def product_of(b: Builder, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    start = b.filled(out.shape, wide(out.scalar), 0)
    x, y = (b.convert(t, "i32") if t.scalar == "u8" else t for t in (x, y))
    name = "linalg.matmul" if x.rank == 2 else "linalg.batch_matmul"
    operands = f"ins({typed([x, y])}) outs({typed([start])})"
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


def multiply_add(x: Scalar, y: Scalar, total: Scalar) -> Scalar:
    return total + x.to(total.scalar) * y


@lowers("_grouped_mm transformers.grouped_mm_fallback")
def grouped_matmul(
    b: Builder, out: Tensor, x: Tensor, w: Tensor, ends: Tensor | None = None
) -> Tensor:
    """Each run of rows has its own matrix, as experts do. Rows after the last run give zeros."""
    if not ends or (x.rank, w.rank) != (2, 3):
        raise Unsupported("but for runs of rows")
    rows = b.map(x.shape[:1], ends.scalar, lambda: b.position(0))
    runs = bucketize(b, rows, rows, ends, right=True)

    def body(v: Scalar, run: Scalar, total: Scalar) -> Scalar:
        _, column, depth = b.positions(3)
        u = b.extract(w, [run.to("index").minimum(w.shape[0] - 1), depth, column])
        return multiply_add(v, run.compare("lt", w.shape[0]).select(u, 0), total)

    inputs, start = [(x, ["d0", "d2"]), (runs, ["d0"])], b.filled(out.shape, wide(x.scalar), 0)
    return b.convert(b.generic(inputs, [start], dims(2), 3, body, "grouped_mm")[0], out.scalar)


def broadcast_product(b: Builder, shape: Sequence[Size], x: Tensor, y: Tensor) -> Tensor:
    """Of matrices whose batch dimensions are broadcast to those of `shape`."""
    *batch, row, column, depth = dims(len(shape) + 1)

    def batch_of(t: Tensor) -> Subscripts:
        return broadcast(Tensor("", t.shape[:-2], ""), shape, len(batch))

    inputs = [(x, [*batch_of(x), row, depth]), (y, [*batch_of(y), depth, column])]
    start = b.filled(shape, wide(x.scalar), 0)
    subscripts = [*batch, row, column]
    return b.generic(inputs, [start], subscripts, len(shape) + 1, multiply_add, "batch_matmul")[0]


@lowers("scaled_dot_product_attention")
def attention(
    b: Builder,
    out: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    *,
    scale: Any = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Two products around a softmax, which the compiler fuses. The scores are never rounded."""
    if dropout_p:
        raise Unsupported("with dropout")
    shape = out.shape
    if enable_gqa and k.shape[-3] != q.shape[-3]:
        if k.shape[-3] != v.shape[-3]:
            raise Unsupported("with more heads of keys than of values, or fewer")

        def grouped(sizes: Sequence[Size]) -> tuple[Size, ...]:
            *batch, heads, rows, columns = (1, 1, 1, *sizes)[-max(len(sizes), 3) :]
            groups = 1 if heads == 1 else key_heads
            return *batch, groups, quotient(heads, groups), rows, columns

        key_heads = k.shape[-3]
        shape, attn_mask = (
            grouped(shape),
            attn_mask and b.reshape(attn_mask, grouped(attn_mask.shape)),
        )
        q, k, v = (b.reshape(t, grouped(t.shape)) for t in (q, k, v))

    def score(dot: Scalar, mask: Scalar | None = None) -> Scalar:
        if scale is not None or is_static(q.shape[-1]):
            dot *= max(int(q.shape[-1]), 1) ** -0.5 if scale is None else scale
        else:
            dot *= b.scalar(q.shape[-1], dot.scalar).math("rsqrt")
        if is_causal:
            *_, query, key = b.positions(len(shape))
            dot = key.compare("le", query).select(dot, -math.inf)
        if mask:
            dot = mask.select(dot, -math.inf) if mask.scalar == "i1" else dot + mask
        return dot

    turned = b.permute(k, [*range(k.rank - 2), k.rank - 1, k.rank - 2])
    dots = broadcast_product(b, replaced(shape, -1, k.shape[-2]), q, turned)
    scores = b.map(dots.shape, dots.scalar, score, dots, *filter(None, [attn_mask]))
    total = broadcast_product(b, shape, safe_softmax(b, v, scores, -1), v)
    return b.reshape(b.convert(total, out.scalar), out.shape)


@lowers("_scaled_dot_product_flash_attention_for_cpu")
def cpu_attention(
    b: Builder,
    out: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    *options: Any,
    attn_mask: Tensor | None = None,
    scale: Any = None,
) -> list[Tensor | None]:
    """The second result is for the backward pass."""
    return [attention(b, out, q, k, v, attn_mask, *options, scale=scale, enable_gqa=True), None]
