"""How ops outside the table of lowerings become ops inside it. Nearly all are PyTorch's own."""

import math
from typing import Any

import torch
from torch._decomp import core_aten_decompositions, get_decompositions

aten = torch.ops.aten

# PyTorch decomposes these only if asked.
EXTRA = """_adaptive_avg_pool2d _log_softmax _native_batch_norm_legit
           _native_batch_norm_legit_functional _softmax elu gelu hardsigmoid hardswish leaky_relu
           linalg_vector_norm native_dropout native_group_norm native_layer_norm reflection_pad1d
           reflection_pad2d reflection_pad3d replication_pad2d replication_pad3d silu
           upsample_bilinear2d upsample_nearest2d"""


def attention(
    q: Any,
    k: Any,
    v: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """Two products around a softmax, which the compiler fuses. PyTorch's form widens the inputs."""
    if enable_gqa:
        k, v = (t.repeat_interleave(q.shape[-3] // t.shape[-3], -3) for t in (k, v))
    scores = (q @ k.transpose(-1, -2)) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        rows, columns = (torch.arange(t.shape[-2], device=q.device) for t in (q, k))
        scores = torch.where(columns <= rows[:, None], scores, -math.inf)
    if attn_mask is not None:
        if attn_mask.dtype == torch.bool:
            scores = torch.where(attn_mask, scores, -math.inf)
        else:
            scores, attn_mask = scores + attn_mask, attn_mask != -math.inf
    result = torch.dropout(scores.softmax(-1).to(v.dtype), dropout_p, True) @ v
    # A row that attends to nothing is zero, and not NaN.
    return result if attn_mask is None else torch.where(attn_mask.any(-1, True), result, 0)


def cpu_attention(
    q: Any, k: Any, v: Any, dropout_p: float = 0, is_causal: bool = False, **options: Any
) -> tuple[Any, Any]:
    """The second result is only for the backward pass."""
    is_grouped = q.shape[-3] != k.shape[-3]
    y = attention(
        q, k, v, dropout_p=dropout_p, is_causal=is_causal, enable_gqa=is_grouped, **options
    )
    # Later views were traced for the strides that the op gives.
    return aten.copy(torch.empty_like(q), y), q.new_empty(q.shape[:-1], dtype=torch.float32)


def batch_norm(
    x: Any, weight: Any, bias: Any, mean: Any, variance: Any, _: float, eps: float
) -> tuple[Any, Any, Any]:
    def per_channel(t: Any) -> Any:
        return t.to(torch.promote_types(t.dtype, torch.float32)).view(-1, *[1] * (x.dim() - 2))

    y = (x - per_channel(mean)) * (per_channel(variance) + eps).rsqrt()
    y = y if weight is None else y * per_channel(weight)
    y = y if bias is None else y + per_channel(bias)
    return y.to(x.dtype), x.new_empty(0), x.new_empty(0)


def as_strided(x: Any, shape: Any, strides: Any, offset: Any = None) -> Any:
    """Pooling to one pixel restates the strides of sizes of 1, which moves no element."""
    is_same = tuple(shape) == x.shape and offset in (None, x.storage_offset())
    if is_same and all(n == 1 or a == b for n, a, b in zip(shape, strides, x.stride())):
        return aten.alias(x)
    return NotImplemented


def decompositions(for_export: bool) -> Any:
    """Only torch.export keeps composite ops whole, and it has its own kind of table for them."""
    table = torch.export.default_decompositions() if for_export else core_aten_decompositions()
    table.update(get_decompositions([getattr(aten, name) for name in EXTRA.split()]))
    table[aten._native_batch_norm_legit_no_training.default] = batch_norm
    table[aten.as_strided.default] = as_strided
    if for_export:
        table[aten.scaled_dot_product_attention.default] = attention
    else:
        table[aten._scaled_dot_product_flash_attention_for_cpu.default] = cpu_attention
    for kept in aten.select_scatter.default, aten._unsafe_index.Tensor:
        table.pop(kept, None)
    return table
